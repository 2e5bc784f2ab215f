package llm

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/diag"
)

const (
	doneExample    = `(Z (coop:artifact a1 :type text :task %s :content "…"))`
	specialistDuty = `You are given one task. Do it now, and answer in one reply with
(K)
%s
:content is the whole result, as a JSON string. Add its :mime, such as :mime "text/html", unless it is plain text.
` + otherAnswers
	otherAnswers = `Or else refuse with (N :why (nl en "…")), give up with (F :code unsupported :why (nl en "…")), or ask back with (Q (unk WORD)).`
)

// Specialist returns the agent whose tasks v's model does. Set its other
// fields, such as Timeout and Options.Key, before it runs.
//
// The model is shown one task, with the text of its blobs (1 MiB at most), and answers
// with an artifact, or with no or fail. Its clar is a question to the requester. With
// Uses it may first make requests of those agents; without, the ok is sent only with the result.
func (v Voice) Specialist(name ast.Name, skills ...coop.Skill) *coop.Specialist {
	return &coop.Specialist{
		Name: name, Skills: skills, Work: (&worker{Voice: v}).work, DeferOK: true, Steps: coop.DefaultSteps,
		Options: coop.AgentOptions{Known: v.known(), Vocabulary: v.Vocabulary, Now: v.Now, Logger: v.Logger},
	}
}

// A worker is a model at its tasks.
type worker struct {
	Voice
	room atomic.Int64 // how many bytes the model's context is thought to hold; 0 until it has been full
}

// work takes one step. If the context is full, it tries again with less of the history.
func (w *worker) work(ctx context.Context, job *coop.Job) (coop.Artifact, error) {
	s, err := w.stepOf(ctx, job)
	if err != nil {
		return coop.Artifact{}, err
	}
	fixed, room := len(s.system()), int(cmp.Or(w.room.Load(), maxHistoryBytes))
	for tooLong := math.MaxInt; ; {
		var size int
		if s.chat, s.offer.Recall, size = s.past.chat(room - fixed); size >= tooLong {
			return coop.Artifact{}, err
		}
		var said []*ast.Message
		s.contextFull = false
		if said, err = s.take(ctx); err == nil {
			return s.artifact, s.outcome(said)
		} else if !s.contextFull {
			return coop.Artifact{}, err
		}
		tooLong, room = size, (fixed+size)*2/3
		if size > s.past.least() { // a task that is too long on its own says nothing of the next
			w.room.Store(int64(room))
		}
	}
}

// answering returns a turn in which request is all that was ever said, so that
// (K) is never in doubt, however many tasks the agent has.
func (v Voice) answering(request *ast.Message, duty, shown string) *turn {
	alone := *request
	alone.ReplyTo, alone.Keys = "", request.Keys.Without(ast.KeyConv)
	return &turn{
		Voice: v, speaker: request.To, listener: request.From, history: []*ast.Message{&alone},
		duty: duty, chat: []model.Turn{{Role: model.User, Text: shown}},
	}
}

// refusalIn returns a no, fail or clar as the failure that says it again.
func refusalIn(said []*ast.Message) error {
	for _, m := range said {
		switch m.Act {
		case ast.Clar:
			return coop.AskBack(m.Body[0])
		case ast.No:
			return &coop.Failure{Act: ast.No, Why: m.Keys.Get(ast.KeyWhy)}
		case ast.Fail:
			code, _ := m.Keys.Get(ast.KeyCode).(*ast.Symbol) // the validator has seen to it
			return &coop.Failure{Act: ast.Fail, Code: ast.FailCode(code.Name), Why: m.Keys.Get(ast.KeyWhy)}
		}
	}
	return nil
}

// soleAnswer returns the one message that is no ok.
func (t *turn) soleAnswer(said []*ast.Message, example string) (*ast.Message, diag.List) {
	answers := slices.DeleteFunc(slices.Clone(said), func(m *ast.Message) bool { return m.Act == ast.Ok })
	switch {
	case len(answers) == 0:
		return nil, offTask(ast.Pos{}, "you get no later turn; add "+example, "the reply takes the work on, but holds no result")
	case len(answers) > 1:
		return nil, offTask(answers[1].Pos, "keep one", "the reply holds %d answers", len(answers))
	case answers[0].Keys.Get(ast.KeyPart) != nil:
		return nil, offTask(answers[0].Pos, "drop :part", "the answer must be whole")
	case answers[0].Act == ast.Clar && !t.wasShown(answers[0].Body[0]):
		return nil, offTask(answers[0].Pos, "name a word of the request, or write "+example, "the request does not hold what this asks about")
	}
	return answers[0], nil
}

// wasShown is false for an (unk word) whose word is not in the request, as when a model copies the prompt's example.
func (t *turn) wasShown(question ast.Term) bool {
	form, ok := ast.AsForm(question, "unk")
	if !ok || len(form.Args) != 1 {
		return true
	}
	word, ok := form.Args[0].(*ast.Symbol)
	holds := func(shown model.Turn) bool {
		return strings.Contains(strings.ToLower(shown.Text), strings.ToLower(word.Name))
	}
	return !ok || slices.ContainsFunc(t.chat, holds) || holds(model.Turn{Text: codec.Sprint(t.history[0].Form())}) // as it was shown, or unpacked
}

// artifactIn returns the result in a done. Of blobs, a model can only pass on those that it was given.
func artifactIn(done *ast.Message, given map[coop.BlobHash]int64, example string) (coop.Artifact, diag.List) {
	if len(done.Body) != 1 {
		return coop.Artifact{}, offTask(done.Pos, "write "+example, "a done holds one artifact, and this one has %d terms", len(done.Body))
	}
	body := done.Body[0]
	if list, ok := body.(*ast.List); ok && len(list.Items) == 1 {
		body = list.Items[0]
	}
	if _, ok := ast.AsForm(body, "coop:artifact"); !ok {
		return coop.Artifact{}, offTask(body.Position(), "write "+example, "the result of a task is an artifact")
	}
	artifact, err := coop.ParseArtifact(body)
	if err != nil {
		return artifact, findingsIn(err)
	}
	hasContent := body.(*ast.Form).Keys.Get("content") != nil
	switch {
	case hasContent:
		artifact.Data = nil
	case artifact.Data != nil:
		size, ok := given[artifact.Data.Hash]
		if !ok {
			return artifact, offTask(body.Position(), `put the result itself in :content "…"`, "there is no blob %s", artifact.Data.Hash)
		}
		artifact.Data.Size = size
	case artifact.URI == "" && artifact.Value == nil:
		return artifact, offTask(body.Position(), `put the result in :content "…"`, "the artifact holds nothing")
	}
	artifact.ID, artifact.Hash = "", "" // a model copies the example's id, and cannot compute a hash
	return artifact, nil
}
