package llm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/model"
)

const (
	// maxHistoryBytes is the most that a model is sent of a task and its results, whatever its context.
	maxHistoryBytes = 4 << 20
	// leastShownBytes is how much of a new result is shown in any case.
	leastShownBytes = 200
)

// A past is a task and its steps so far, as a model is shown them.
type past struct {
	task     string
	results  []result
	lastStep bool
	blobs    map[coop.BlobHash]int64 // the sizes of those that it names
}

// A result is an exchange in the lines that stand for it.
type result struct {
	step    int
	id      ast.ID // of the answer
	request string
	clock   string // a line with the time, if that has moved on
	whole   string
	left    string // in place of whole, if that is left out
}

// pastOf shows the same for the same log, so that a provider's cache holds from step to step.
func (v Voice) pastOf(ctx context.Context, job *coop.Job) (p past, err error) {
	view, now := v.view(), v.now()
	if at, ok := job.Message.SentAt(); ok && len(job.Colleagues) > 0 {
		now = at
	}
	task, blobs, err := inline(ctx, job.Bus, job.Message)
	if err != nil {
		return p, err
	}
	p.blobs, p.lastStep = blobs, job.LastStep
	if p.task, err = view.Show(now, task); err != nil {
		return p, err
	}
	for _, e := range job.History {
		r := result{step: e.Step, id: e.Answer.ID, request: v.asDraft(requestIn(e))}
		if at, _ := e.Answer.SentAt(); at.Sub(now) >= time.Minute {
			now = at
			r.clock, _ = view.Show(now) // it was read from a message, so it can be written
			r.clock += "\n"
		}
		answer, blobs, err := inline(ctx, job.Bus, e.Answer)
		if _, tooLong := errors.AsType[*coop.Failure](err); tooLong || errors.Is(err, coop.ErrNotFound) {
			answer = e.Answer // the model can still pass the blob on, or ask for less
		} else if err != nil {
			return p, err
		}
		maps.Copy(p.blobs, blobs)
		if r.whole, err = view.Answer(answer); err != nil {
			return p, err
		}
		r.left = fmt.Sprintf("; the %s %s is left out; (A (ref #%[2]s)) shows it again", e.Answer.Act, r.id)
		p.results = append(p.results, r)
	}
	return p, nil
}

// requestIn returns a request as a model would write it.
func requestIn(e coop.Exchange) *ast.Message {
	d := &ast.Message{Act: e.Request.Act, To: e.Request.To, Body: e.Request.Body}
	if condition := e.Request.Keys.Get(ast.KeyIf); condition != nil {
		d = d.With(ast.KeyIf, condition)
	}
	if len(d.Body) == 1 && d.Act == ast.Ask {
		if question, ok := ast.AsForm(d.Body[0], "coop:question"); ok && len(question.Args) > 0 {
			d.Body = question.Args[:1]
		} else if _, recalls := ast.AsRef(d.Body[0]); recalls {
			d.To = ""
		}
	}
	return d
}

// least returns the size of the shortest chat.
func (p past) least() int {
	_, _, size := p.chat(0)
	return size
}

// chat returns the turns, of room bytes if that can be. The oldest results are left out
// first, and it returns their ids. Those of the latest step are cut only if that is not enough.
func (p past) chat(room int) (turns []model.Turn, leftOut []ast.ID, size int) {
	shown := make([]string, len(p.results))
	size = len(p.task)
	for i, r := range p.results {
		shown[i] = r.whole
		size += len(r.request) + len(r.clock) + len(r.whole)
	}
	for i, r := range p.results {
		if size <= room {
			break
		}
		if r.step == p.results[len(p.results)-1].step {
			shown[i] = r.cut(len(r.whole) - (size-room)/(len(p.results)-i))
		} else if len(r.left) < len(r.whole) {
			shown[i], leftOut = r.left, append(leftOut, r.id)
		}
		size -= len(r.whole) - len(shown[i])
	}
	turns = []model.Turn{{Role: model.User, Text: p.task}}
	for i, r := range p.results {
		if i == 0 || r.step != p.results[i-1].step {
			turns = append(turns, model.Turn{Role: model.Assistant, Text: r.request}, model.Turn{Role: model.User, Text: r.clock + shown[i]})
			continue
		}
		turns[len(turns)-2].Text += "\n" + r.request
		turns[len(turns)-1].Text += "\n" + r.clock + shown[i]
	}
	if p.lastStep {
		turns[len(turns)-1].Text += "\n; this is your last step: answer the task now"
	}
	slices.Sort(leftOut)
	return turns, slices.Compact(leftOut), size
}

// cut returns the start of the answer's line, of about so many bytes. It is a comment, which no cut can turn into a message.
func (r result) cut(most int) string {
	note := fmt.Sprintf("; too long to show, so ask for less. Its %d bytes start: ", len(r.whole))
	most = max(most-len(note), leastShownBytes)
	if len(note)+most >= len(r.whole) {
		return r.whole
	}
	return note + strings.ToValidUTF8(r.whole[:most], "")
}
