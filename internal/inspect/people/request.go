package people

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/vocab"
)

// mostEvidence bounds the cited messages that are retold.
const mostEvidence = 20

// The heads that are put into words here.
const (
	headQuestion = "coop:question"
	headApproval = "coop:approval"
)

// A Kind says which answers a request takes.
type Kind string

// The kinds.
const (
	Proposal     Kind = "proposal" // yes or no
	YesNo        Kind = "yes-no"   // a question that takes yes or no
	OpenQuestion Kind = "question" // a text
	Task         Kind = "task"     // yes, its result as a text, or no
)

// A Request is something that waits for a person. All its words are safe to
// print. Subject and Details are the request itself, and are never cut.
type Request struct {
	Conv   bus.Conv  `json:"conv"`
	N      int       `json:"n"`
	ID     ast.ID    `json:"id"`
	Act    string    `json:"act"`
	From   ast.Name  `json:"from"`
	To     ast.Name  `json:"to"`
	Text   string    `json:"text"`   // canonical, but for the escapes of invisible characters
	Digest string    `json:"digest"` // for [Answer.Digest]
	Kind   Kind      `json:"kind"`
	Due    time.Time `json:"due,omitzero"`

	Headline string     `json:"headline"` // who wants what kind of answer
	Subject  string     `json:"subject"`
	Details  []Detail   `json:"details,omitempty"`
	Meaning  string     `json:"meaning,omitempty"` // of its word, from the vocabulary
	Cause    *Evidence  `json:"cause,omitempty"`   // the request that it was made for
	Rules    []string   `json:"rules,omitempty"`
	Evidence []Evidence `json:"evidence,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
}

// A Detail is a key of a request or of its form.
type Detail struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Evidence is an earlier message in English, cut after [inspect.MaxLine] code points.
type Evidence struct {
	ID      ast.ID `json:"id"`
	English string `json:"english"`
	n       int
}

func kindOf(m *ast.Message) Kind {
	switch {
	case m.Act == ast.Do:
		return Task
	case m.Act == ast.Why, m.Act == ast.Ask && (len(english.Variables(m.Body)) > 0 || questionText(m) != nil):
		return OpenQuestion
	case m.Act == ast.Ask:
		return YesNo
	}
	return Proposal
}

// soleForm returns the body of m if that is one form, and else nil.
func soleForm(m *ast.Message) (f *ast.Form) {
	if len(m.Body) == 1 {
		f, _ = m.Body[0].(*ast.Form)
	}
	return f
}

// questionText returns the free text that an ask consists of, or nil.
func questionText(m *ast.Message) ast.Term {
	switch f := soleForm(m); {
	case f == nil || m.Act != ast.Ask || len(f.Keys) > 0:
	case f.Head == headQuestion && len(f.Args) == 2:
		return f.Args[0]
	case f.Head == "nl":
		return f
	}
	return nil
}

func headline(m *ast.Message) string {
	wish := map[ast.Act]string{
		ast.Prop: "asks for your approval of", ast.Do: "asks you to carry out", ast.Ask: "asks you whether it is so that",
		ast.Def: "asks you to accept the word", ast.Sub: "asks you for news of", ast.Unsub: "cancels", ast.Why: "asks for your reasons for",
	}[m.Act]
	if questionText(m) != nil {
		wish = "asks you"
	} else if wanted := english.Variables(m.Body); m.Act == ast.Ask && len(wanted) > 0 {
		wish = "asks you for " + wording.Series(wanted, "and") + " in"
	}
	return english.Agent(m.From) + " " + wish
}

// describe returns r as it stands now.
func (c *Conversation) describe(ctx context.Context, r *openRequest, forged bool) (Request, error) {
	if r.shown == nil {
		shown, err := c.compose(ctx, r)
		if err != nil {
			return Request{}, err
		}
		r.shown = &shown
	}
	shown := *r.shown
	warn := func(format string, args ...any) {
		shown.Warnings = append(shown.Warnings, fmt.Sprintf(format, args...))
	}
	if forged {
		warn("it does not carry the signature of @%s", shown.From)
	}
	if !shown.Due.IsZero() && c.client.Now().After(shown.Due) {
		warn("its time has passed")
	}
	if ok := c.log.OutcomeFor(r.N, c.client.Name).TakenBy; ok != 0 {
		warn("@%s has taken it on in #%s, and may be at work on it", c.client.Name, c.at(ok).ID)
	}
	for _, e := range shown.Evidence {
		if c.at(e.n).Retracted {
			warn("#%s was withdrawn", e.ID)
		}
	}
	if more := len(r.evidence) - len(shown.Evidence); more > 0 {
		warn("it cites %s", wording.Count(more, "more message"))
	}
	return shown, nil
}

// compose says what does not change while r waits.
func (c *Conversation) compose(ctx context.Context, r *openRequest) (Request, error) {
	m := r.Message
	digest, err := sign.DigestOf(m)
	if err != nil {
		return Request{}, err
	}
	shown := Request{
		Conv: c.name, N: r.N, ID: m.ID, Act: m.Act.String(), From: m.From, To: m.To, Text: english.Visible(r.Text), Digest: digest.String(),
		Kind: kindOf(m), Headline: headline(m), Rules: c.rules(m),
	}
	shown.Due, _ = m.Deadline()
	word := c.wordOf(m)
	shown.sayBody(m, word)
	for _, field := range m.Keys {
		if !isToldElsewhere(field, r) {
			shown.add(cmp.Or(map[string]string{ast.KeyIf: "only if", ast.KeyWhy: "because"}[field.Key], ":"+field.Key), field.Value)
		}
	}
	if m.Conf != nil {
		shown.Details = append(shown.Details, Detail{"confidence", fmt.Sprint(m.Conf.Value)})
	}
	if word != nil {
		shown.Meaning = inspect.Clip(word.Gloss, inspect.MaxLine)
	}
	if cause := cmp.Or(r.cause, c.at(r.N).ReplyTo); cause != 0 {
		told, err := c.retell(ctx, cause)
		if err != nil {
			return Request{}, err
		}
		shown.Cause = &told
	}
	for _, n := range r.evidence[:min(len(r.evidence), mostEvidence)] {
		told, err := c.retell(ctx, n)
		if err != nil {
			return Request{}, err
		}
		shown.Evidence = append(shown.Evidence, told)
	}
	return shown, nil
}

// say spells out all that could mislead in what is approved. What is only answered stays legible in any script.
func (r *Request) say(t ast.Term) string {
	if r.Kind == Proposal {
		return english.Exact(t)
	}
	return english.Legible(t)
}

// sayBody gives each key of a form a line, and each argument too if word names them.
func (r *Request) sayBody(m *ast.Message, word *vocab.Word) {
	switch f := soleForm(m); {
	case questionText(m) != nil:
		r.Subject = r.say(questionText(m))
	case f != nil:
		bare := *f
		if bare.Keys = nil; word != nil && word.Kind == vocab.Action && len(f.Args) <= len(word.Args) {
			bare.Args = nil
			for i, arg := range f.Args {
				r.add(word.Args[i].Name, arg)
			}
		}
		r.saySubject(&bare)
		for _, field := range f.Keys {
			r.add(field.Key, field.Value)
		}
	case len(m.Body) == 0:
		r.Subject = "#" + string(m.ReplyTo)
	case len(m.Body) == 1:
		r.saySubject(m.Body[0])
	default:
		r.saySubject(ast.NewList(m.Body...))
	}
}

func (r *Request) saySubject(t ast.Term) {
	r.Subject = r.say(t)
	r.addReading("it", t)
}

func (r *Request) add(name string, value ast.Term) {
	r.Details = append(r.Details, Detail{name, r.say(value)})
	r.addReading(name, value)
}

// addReading repeats a value whose letters were spelt out, for those who read their script.
func (r *Request) addReading(name string, value ast.Term) {
	if legible := english.Legible(value); legible != r.say(value) {
		r.Details = append(r.Details, Detail{name + " reads, perhaps in another order", legible})
	}
}

// isToldElsewhere reports whether a key of r is no part of what is asked, or has a place of its own in a [Request].
func isToldElsewhere(field ast.Field, r *openRequest) bool {
	switch field.Key {
	case ast.KeyAt, ast.KeyConv, ast.KeySig, take.KeyNonce, "human":
		return true
	case client.KeyUsage, client.KeyCalls, keyStep: // a model's, unless they could say more than a count
		return isCount(field.Value)
	case ast.KeyBy:
		_, isTime := r.Message.Deadline()
		return isTime
	case take.KeyFor, keyGoal:
		return r.cause != 0
	case ast.KeySrc:
		return len(items(field.Value)) == len(r.evidence)
	case ast.KeyWhy:
		return len(statedRules(r.Message)) == len(items(field.Value))
	}
	return false
}

// keyStep numbers the step of a model's work that made a request.
const keyStep = "step"

// isCount reports whether t is a number, or {in N out N}.
func isCount(t ast.Term) bool {
	if m, ok := t.(*ast.Map); ok {
		return !slices.ContainsFunc(m.Entries, func(e ast.Entry) bool {
			name, _ := ast.AsText(e.Key)
			_, isNumber := e.Value.(*ast.Number)
			return !isNumber || name != "in" && name != "out"
		})
	}
	_, isNumber := t.(*ast.Number)
	return isNumber
}

func items(t ast.Term) []ast.Term {
	if list, ok := t.(*ast.List); ok {
		return list.Items
	}
	return []ast.Term{t}
}

// statedRules returns the (coop:approval NAME [GLOSS]) forms under the :why of m.
func statedRules(m *ast.Message) (rules []*ast.Form) {
	for _, t := range items(m.Keys.Get(ast.KeyWhy)) {
		if f, ok := ast.AsForm(t, headApproval); ok && len(f.Args) > 0 {
			rules = append(rules, f)
		}
	}
	return rules
}

// rules says which rules want the person's approval of m: by the vocabulary, and else by its sender's word.
func (c *Conversation) rules(m *ast.Message) (said []string) {
	var known []string
	if f := soleForm(m); f != nil && m.Act == ast.Prop {
		for _, rule := range c.client.Vocabulary.RulesOn(f.Head) {
			isStated := slices.ContainsFunc(statedRules(m), func(f *ast.Form) bool { return f.Args[0].String() == rule.Name })
			_, matches := rule.Match(f)
			if matches && slices.Contains(rule.Approvers, m.To) && (isStated || len(statedRules(m)) == 0) {
				known = append(known, rule.Name)
				said = append(said, inspect.Clip(rule.Name+": "+cmp.Or(rule.Gloss, rule.Summary()), inspect.MaxLine))
			}
		}
	}
	for _, f := range statedRules(m) {
		if name := english.Exact(f.Args[0]); !slices.Contains(known, name) && len(said) < mostEvidence {
			if name += ", says " + english.Agent(m.From); len(f.Args) > 1 {
				name += ": " + english.Legible(f.Args[1])
			}
			said = append(said, inspect.Clip(name, inspect.MaxLine))
		}
	}
	return said
}

// retell says the message at position n, without its envelope.
func (c *Conversation) retell(ctx context.Context, n int) (Evidence, error) {
	m, err := c.message(ctx, n)
	if err != nil {
		return Evidence{}, err
	}
	var answered english.Answered
	var sentence string
	if parent := c.at(n).ReplyTo; parent != 0 {
		request, err := c.message(ctx, parent)
		if err != nil {
			return Evidence{}, err
		}
		answered = english.Answered{Act: request.Act, From: request.From}
		if f := soleForm(request); f != nil {
			answered.About = inspect.Clip(strings.TrimSuffix(strings.TrimPrefix(f.String(), "("), ")"), inspect.MaxLine/4)
			sentence = statedValue(f, m)
		}
	}
	if sentence == "" {
		bare := *m
		for _, key := range []string{ast.KeyAt, ast.KeyBy, ast.KeyConv, ast.KeySig, take.KeyFor, take.KeyNonce, keyGoal, keyStep, client.KeyUsage, client.KeyCalls} {
			bare.Keys = bare.Keys.Without(key)
		}
		sentence = english.Sentence(&bare, answered)
	}
	return Evidence{ID: m.ID, English: inspect.Clip(sentence, inspect.MaxLine), n: n}, nil
}

// statedValue says an answer that only binds the last argument of the form that was asked for, or returns "".
func statedValue(asked *ast.Form, m *ast.Message) string {
	if m.Act != ast.Tell || len(m.Body) != 1 || len(asked.Args) == 0 || m.Conf != nil || m.Keys.Get(ast.KeyIf) != nil {
		return ""
	}
	last := len(asked.Args) - 1
	bound, ok := m.Body[0].(*ast.Map)
	if !ok || len(bound.Entries) != 1 || bound.Entries[0].Key.String() != asked.Args[last].String() {
		return ""
	}
	subject := &ast.Form{Head: asked.Head, Args: asked.Args[:last], Keys: asked.Keys}
	return fmt.Sprintf("%s says that %s is %s.", english.Agent(m.From), english.Exact(subject), english.Exact(bound.Entries[0].Value))
}

// Choices returns the answers that r takes, as a command's usage writes them.
func (r Request) Choices() string {
	return map[Kind]string{Proposal: "yes|no", YesNo: "yes|no", OpenQuestion: "TEXT", Task: "yes|no|TEXT"}[r.Kind]
}

// String returns r as lines for a terminal.
func (r Request) String() string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	line("#%s in %s: %s", r.ID, inspect.Clip(string(r.Conv), bus.MaxNameBytes), r.Headline)
	line("    %s", r.Subject)
	for _, detail := range r.Details {
		line("      %s: %s", detail.Name, detail.Value)
	}
	if r.Meaning != "" {
		line("  meaning   %s", r.Meaning)
	}
	if r.Cause != nil {
		line("  made for  #%s: %s", r.Cause.ID, r.Cause.English)
	}
	for _, rule := range r.Rules {
		line("  rule      %s", rule)
	}
	for _, e := range r.Evidence {
		line("  evidence  #%s: %s", e.ID, e.English)
	}
	if !r.Due.IsZero() {
		line("  due by    %s", english.Instant(r.Due.Truncate(time.Second)))
	}
	for _, warning := range r.Warnings {
		line("  warning   %s", warning)
	}
	return out.String()
}
