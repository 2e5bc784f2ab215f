// Package eval measures how well a model reads and writes AICL, for aicl eval.
package eval

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/coop/grammar"
	"github.com/aicl-go/aicl/coop/model"
)

// A Task is what a model is asked to do.
type Task string

// The tasks.
const (
	Read  Task = "read"  // give a message back in canonical text
	Write Task = "write" // write the message that a situation calls for
)

// A Mode is the encoding that a model reads, or the way in which it writes.
type Mode string

// An Outcome is the verdict on a reply.
type Outcome string

// The outcomes that both tasks have.
const (
	Correct     Outcome = "correct"
	Unparseable Outcome = "unparseable"
	CutOff      Outcome = "cut-off" // the reply hit its token limit
	Refused     Outcome = "refused"
)

// Outcomes returns those that the task can have, in the order in which they are shown.
func (t Task) Outcomes() []Outcome {
	if t == Write {
		return []Outcome{Correct, OffTarget, Invalid, BadHeader, Unparseable, CutOff, Refused}
	}
	return []Outcome{Correct, WrongAct, WrongVocabulary, WrongStructure, Unparseable, CutOff, Refused}
}

// A Question is one case in one mode.
type Question struct {
	name         string
	mode         Mode
	system, text string
	grammar      model.Grammar
	turn         *grammar.Grammar // what grammar was written from
	want         string           // a correct reply
	judge        func(reply string) (outcome Outcome, detail string)
}

func (q Question) digest() string {
	sum := sha256.Sum256([]byte(strings.Join([]string{q.name, string(q.mode), q.system, q.text, q.grammar.GBNF}, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// InModes returns the questions of those modes, or all if there are none.
func InModes(questions []Question, modes []string) ([]Question, error) {
	var known []string
	for _, q := range questions {
		known = append(known, string(q.mode))
	}
	for _, mode := range modes {
		if !slices.Contains(known, mode) {
			return nil, fmt.Errorf("this run has no mode %q, but %s", mode, strings.Join(slices.Compact(known), ", "))
		}
	}
	return slices.DeleteFunc(questions, func(q Question) bool { return len(modes) > 0 && !slices.Contains(modes, string(q.mode)) }), nil
}

// Settings are what a reply depends on, besides its question.
type Settings struct {
	Task        Task     `json:"task"`
	Model       string   `json:"model,omitempty"`
	MaxTokens   int      `json:"max_tokens"`
	Temperature *float64 `json:"temperature,omitempty"`
}

// A Run puts questions to a model.
type Run struct {
	Settings
	Questions []Question
	Tokenizer codebook.Tokenizer
	Answerer  model.Model // nil for a dry run
	// File, unless empty, is rewritten after each reply. The replies in it are judged anew and not asked for again.
	File     string
	Progress func(done, total int, trial Trial) // told of each new reply
	Warn     func(text string)
}

// Do asks the questions in order. Those under a grammar stay unanswered if the model takes none.
func (r Run) Do(ctx context.Context) (*Result, error) {
	result, err := r.resume()
	if err != nil {
		return nil, err
	}
	if err := result.save(r.File); err != nil {
		return nil, err
	}
	if result.MaxTokens != model.MaxTokens(r.Answerer) { // else zero may stay, which lets an older model lower it
		r.MaxTokens = result.MaxTokens
	}
	for i, q := range r.Questions {
		trial := &result.Trials[i]
		if trial.Reply != nil || !r.canAsk(q) {
			continue
		}
		reply, err := r.Answerer.Generate(ctx, model.Request{
			System: q.system, Turns: []model.Turn{{Role: model.User, Text: q.text}},
			MaxTokens: r.MaxTokens, Temperature: r.Temperature, Grammar: q.grammar,
		})
		if err != nil {
			return nil, r.stopped(q, err)
		}
		if !r.canAsk(q) {
			continue // the server turned the grammar down, and answered without it
		}
		trial.record(q, replyOf(reply))
		if err := result.save(r.File); err != nil {
			return nil, err
		}
		r.Progress(i+1, len(r.Questions), *trial)
	}
	result.summarize()
	return result, nil
}

func (r Run) canAsk(q Question) bool {
	return r.Answerer != nil && (q.grammar == model.Grammar{} || r.Answerer.GrammarFormat() != model.NoGrammar)
}

func (r Run) stopped(q Question, err error) error {
	if r.File == "" {
		return fmt.Errorf("case %s, %s: %w", q.name, q.mode, err)
	}
	return fmt.Errorf("case %s, %s: %w\nThe replies so far are in %s; the same command goes on from there", q.name, q.mode, err, r.File)
}
