// Package board shows the progress of a goal's tasks: as rows that are redrawn
// on a terminal, and elsewhere as a line for each change.
package board

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
)

// A Board shows tasks. Its methods may be called from several goroutines.
type Board struct {
	out  io.Writer
	size func() (columns, rows int) // nil unless out is a terminal
	now  func() time.Time

	mu     sync.Mutex
	tasks  []coop.TaskStatus
	told   map[coop.TaskID]string // the word last printed for each task
	height int                    // how many rows are on the screen
	closed bool
}

// Plain returns a board that writes a line when a task starts or ends.
func Plain(out io.Writer) *Board {
	return &Board{out: out, now: time.Now, told: map[coop.TaskID]string{}}
}

// Live returns a board that keeps its rows at the foot of a terminal of that size.
func Live(terminal io.Writer, size func() (columns, rows int)) *Board {
	return &Board{out: terminal, size: size, now: time.Now}
}

// Show takes the tasks' latest state. A live board draws it at the next [Board.Tick].
func (b *Board) Show(tasks []coop.TaskStatus) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tasks = tasks; b.size != nil {
		return
	}
	for _, task := range tasks {
		if word := wordFor(task); task.Stage != coop.StageWaiting && b.told[task.ID] != word {
			b.told[task.ID] = word
			_, _ = fmt.Fprintf(b.out, "%s %s%s: %s\n", task.ID, task.Skill, agentOf(task), b.state(task))
		}
	}
}

// Tick redraws a live board.
func (b *Board) Tick() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.size != nil && !b.closed {
		b.draw()
	}
}

// Close leaves the last state on the screen.
func (b *Board) Close() {
	b.Tick()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.height, b.closed = 0, true
}

// Above returns w such that what is written to it, on the same terminal, does not mix with the rows.
func (b *Board) Above(w io.Writer) io.Writer { return above{b, w} }

type above struct {
	*Board
	w io.Writer
}

func (a above) Write(p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.height > 0 {
		_, _ = io.WriteString(a.out, a.erase())
	}
	return a.w.Write(p)
}

// erase returns what takes the rows off the screen.
func (b *Board) erase() string {
	if b.height == 0 {
		return ""
	}
	up := b.height
	b.height = 0
	return fmt.Sprintf("\r\x1b[%dA\x1b[J", up)
}

func (b *Board) draw() {
	columns, rows := b.size()
	lines := b.rows(max(rows-2, 2))
	for i, line := range lines {
		lines[i] = runewidth.Truncate(line, max(columns-1, 1), "…") + "\n" // a row that wrapped could not be erased
	}
	_, _ = io.WriteString(b.out, b.erase()+strings.Join(lines, ""))
	b.height = len(lines)
}

// rows returns at most so many lines. If the tasks are more, those under way or failed come first.
func (b *Board) rows(most int) []string {
	tasks, summary := b.tasks, ""
	if len(tasks) > most {
		quiet := func(t coop.TaskStatus) bool { return t.Stage == coop.StageWaiting || t.Artifact != nil }
		done := len(slices.DeleteFunc(slices.Clone(tasks), func(t coop.TaskStatus) bool { return t.Artifact == nil }))
		summary = fmt.Sprintf("%d of %d tasks done", done, len(tasks))
		tasks = slices.DeleteFunc(slices.Clone(tasks), quiet)
		tasks = tasks[:min(len(tasks), most-1)]
	}
	var id, skill, agent int
	for _, task := range tasks {
		id, skill, agent = max(id, len(task.ID)), max(skill, len(task.Skill)), max(agent, len(agentOf(task)))
	}
	var lines []string
	for _, task := range tasks {
		lines = append(lines, fmt.Sprintf("%s %-*s  %-*s %-*s  %s", b.mark(task), id, task.ID, skill, task.Skill, agent, agentOf(task), b.state(task)))
	}
	if summary != "" {
		lines = append(lines, summary)
	}
	return lines
}

func (b *Board) mark(task coop.TaskStatus) string {
	switch {
	case task.Artifact != nil:
		return "✓"
	case task.Failure != nil:
		return "✗"
	case task.Stage == coop.StageWaiting:
		return "·"
	}
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[b.now().UnixMilli()/100%int64(len(frames))])
}

func agentOf(task coop.TaskStatus) string {
	if task.Agent == "" {
		return ""
	}
	return " @" + string(task.Agent)
}

// wordFor counts a task as started from its do on, so that plain lines do not depend on when its ok is seen.
func wordFor(task coop.TaskStatus) string {
	if task.Stage == coop.StageSent || task.Stage == coop.StageWorking {
		return "started"
	}
	return string(task.Stage)
}

func (b *Board) state(task coop.TaskStatus) string {
	switch {
	case task.Failure != nil:
		return string(task.Stage) + ", " + diag.Printable(strings.Join(strings.Fields(task.Failure.Error()), " "))
	case task.Stage == coop.StageDone:
		return "done in " + span(task.Ended.Sub(task.Began))
	case b.size == nil || task.Began.IsZero():
		return wordFor(task)
	}
	return string(task.Stage) + " " + span(b.now().Sub(task.Began))
}

func span(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	}
	return d.Round(time.Second).String()
}
