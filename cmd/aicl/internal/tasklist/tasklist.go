// Package tasklist shows the progress of a goal's tasks: as rows that are redrawn
// on a terminal, and elsewhere as a line for each change.
package tasklist

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
)

// A List shows tasks. Its methods may be called from several goroutines.
type List struct {
	out  io.Writer
	size func() (columns, rows int) // nil unless out is a terminal
	now  func() time.Time

	mu     sync.Mutex
	tasks  []coop.TaskStatus
	told   map[coop.TaskID]string // the word last printed for each task
	height int                    // how many rows are on the screen
	closed bool

	holding   bool
	held      []heldWrite
	heldBytes int
}

// mostHeldBytes bounds the output that waits for the end of a hold; more is written at once.
const mostHeldBytes = 16 << 20

type heldWrite struct {
	to   io.Writer
	data []byte
}

// Plain returns a list that writes a line when a task starts or ends.
func Plain(out io.Writer) *List {
	return &List{out: out, now: time.Now, told: map[coop.TaskID]string{}}
}

// Live returns a list that keeps its rows at the foot of a terminal of that size.
func Live(terminal io.Writer, size func() (columns, rows int)) *List {
	return &List{out: terminal, size: size, now: time.Now}
}

// Show takes the tasks' latest state. A live list draws it at the next [List.Tick].
func (l *List) Show(tasks []coop.TaskStatus) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tasks = tasks; l.size != nil {
		return
	}
	for _, task := range tasks {
		if word := wordFor(task); task.Stage != coop.StageWaiting && l.told[task.ID] != word {
			l.told[task.ID] = word
			_, _ = fmt.Fprintf(l.out, "%s %s%s: %s\n", task.ID, task.Skill, agentOf(task), l.state(task))
		}
	}
}

// Tick redraws a live list.
func (l *List) Tick() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size != nil && !l.closed && !l.holding {
		l.draw()
	}
}

// Close leaves the last state on the screen.
func (l *List) Close() {
	l.Tick()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.height, l.closed = 0, true
}

// Output returns the writer that the list is shown on.
func (l *List) Output() io.Writer { return above{List: l, w: l.out} }

// OnTerminal reports whether that is a terminal.
func (l *List) OnTerminal() bool { return isTerminal(l.out) }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Hold leaves [List.Output] to the caller until release is called: it takes
// the rows off the screen, and keeps back what is written through [List.Above].
func (l *List) Hold() (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = io.WriteString(l.out, l.erase())
	l.holding = true
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.flush()
		l.holding = false
	}
}

func (l *List) flush() {
	for _, w := range l.held {
		_, _ = w.to.Write(w.data) // the next write tells of a fault
	}
	l.held, l.heldBytes = nil, 0
}

// Above returns w such that what is written to it, on the same terminal, does not mix with the rows.
func (l *List) Above(w io.Writer) io.Writer { return above{l, w, isTerminal(w)} }

type above struct {
	*List
	w     io.Writer
	heeds bool // a hold; a file or a pipe is never kept waiting
}

func (a above) Write(p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.holding && a.heldBytes+len(p) <= mostHeldBytes && a.heeds {
		a.held, a.heldBytes = append(a.held, heldWrite{a.w, slices.Clone(p)}), a.heldBytes+len(p)
		return len(p), nil
	}
	if a.heeds {
		a.flush()
	}
	if a.height > 0 {
		_, _ = io.WriteString(a.out, a.erase())
	}
	return a.w.Write(p)
}

// erase returns what takes the rows off the screen.
func (l *List) erase() string {
	if l.height == 0 {
		return ""
	}
	up := l.height
	l.height = 0
	return fmt.Sprintf("\r\x1b[%dA\x1b[J", up)
}

func (l *List) draw() {
	columns, rows := l.size()
	lines := l.rows(max(rows-2, 2))
	for i, line := range lines {
		lines[i] = runewidth.Truncate(line, max(columns-1, 1), "…") + "\n" // a row that wrapped could not be erased
	}
	_, _ = io.WriteString(l.out, l.erase()+strings.Join(lines, ""))
	l.height = len(lines)
}

// rows returns at most so many lines. If the tasks are more, those under way or failed come first.
func (l *List) rows(most int) []string {
	tasks, summary := l.tasks, ""
	if len(tasks) > most {
		quiet := func(t coop.TaskStatus) bool {
			return t.Stage == coop.StageWaiting || t.Stage == coop.StageSkipped || t.Artifact != nil
		}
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
		lines = append(lines, fmt.Sprintf("%s %-*s  %-*s %-*s  %s", l.mark(task), id, task.ID, skill, task.Skill, agent, agentOf(task), l.state(task)))
	}
	if summary != "" {
		lines = append(lines, summary)
	}
	return lines
}

func (l *List) mark(task coop.TaskStatus) string {
	switch {
	case task.Artifact != nil:
		return "✓"
	case task.Failure != nil:
		return "✗"
	case task.Stage == coop.StageWaiting:
		return "·"
	case task.Stage == coop.StageSkipped:
		return "-"
	}
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[l.now().UnixMilli()/100%int64(len(frames))])
}

func agentOf(task coop.TaskStatus) string {
	if task.Agent == "" {
		return ""
	}
	return " @" + string(task.Agent)
}

// wordFor counts a task as started from its do on, so that plain lines do not depend on when its ok is seen.
func wordFor(task coop.TaskStatus) string {
	switch {
	case task.Stage != coop.StageSent && task.Stage != coop.StageWorking:
		return string(task.Stage)
	case task.Failed > 0:
		return fmt.Sprintf("started, try %d", task.Failed+1)
	case task.Items > 0:
		return fmt.Sprintf("started for %d items", task.Items)
	}
	return "started"
}

func (l *List) state(task coop.TaskStatus) string {
	switch {
	case task.Failure != nil:
		return string(task.Stage) + ", " + diag.Printable(strings.Join(strings.Fields(task.Failure.Error()), " "))
	case task.Stage == coop.StageDone:
		return "done in " + span(task.Ended.Sub(task.Began))
	case l.size == nil || task.Began.IsZero():
		return wordFor(task)
	case task.Items > 0:
		return fmt.Sprintf("%d of %d items, %s", task.ItemsDone, task.Items, span(l.now().Sub(task.Began)))
	}
	return string(task.Stage) + " " + span(l.now().Sub(task.Began))
}

func span(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	}
	return d.Round(time.Second).String()
}
