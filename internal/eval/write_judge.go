package eval

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// The ways in which a reply that parses can fall short.
const (
	OffTarget Outcome = "off-target" // valid, but not what the situation calls for
	Invalid   Outcome = "invalid"    // the validator finds an error
	BadHeader Outcome = "header"     // a part of the header is missing or wrong
)

// evenOdds is the confidence below which a message denies what it says.
const evenOdds = 0.5

// A target is what a situation calls for.
type target struct {
	*ast.Message
	bodies []ast.Term // the right ones, as normalBody gives them; none if any will do
	leeway leeway
	topic  *ast.Form // what a body that is left open may repeat, but not change or deny; nil if there is nothing
}

// judge holds every message of the reply to the validator, and the first to the target.
func (t target) judge(reply string, mode Mode, place draft.Place) (Outcome, string) {
	drafts, err := draft.Read(reply)
	if err != nil {
		return Unparseable, firstFault(err)
	}
	var warnings diag.List
	for i, m := range drafts {
		if mode == Full {
			err = checkHeader(m, place)
		} else if m, err = place.Expand(m); err == nil {
			drafts[i] = m
		}
		if err != nil {
			return BadHeader, firstFault(err)
		}
		findings := place.Log.Add(m)
		if at := slices.IndexFunc(findings, isAboutHeader); at >= 0 {
			return BadHeader, firstFault(findings[at:])
		}
		if findings.HasErrors() {
			return Invalid, firstFault(findings)
		}
		warnings = append(warnings, findings...)
	}
	if part := t.wrongPart(drafts[0], warnings); part != "" {
		return OffTarget, fmt.Sprintf("wrong %s: it means %s", part, codec.Sprint(drafts[0].Form()))
	}
	for _, m := range drafts[1:] { // the prompt's example has a done follow its ok
		if m.Act != ast.End && (m.Act != ast.Done || m.ReplyTo != t.ReplyTo || t.isDeniedBy(m)) {
			return OffTarget, "one message too many: " + codec.Sprint(m.Form())
		}
	}
	return Correct, ""
}

func isAboutHeader(d diag.Diagnostic) bool {
	return d.Code == validate.DupID || d.Code == validate.BadReply
}

func checkHeader(m *ast.Message, place draft.Place) error {
	switch {
	case m.ID == "" || m.From == "":
		return fmt.Errorf("this %s lacks its id or its route", m.Act)
	case m.From != place.Speaker:
		return fmt.Errorf("the sender is @%s, not @%s", m.From, place.Speaker)
	case m.To != ast.Everyone && !slices.Contains(place.Others(), m.To):
		return fmt.Errorf("@%s is none of the other agents", m.To)
	}
	return nil
}

// wrongPart names the first part of got that misses the target, or is "". A reason is never
// judged. An :if or a :by that nobody asked for is wrong, since it changes what is requested.
func (t target) wrongPart(got *ast.Message, warnings diag.List) string {
	switch {
	case got.Act != t.Act:
		return "act"
	case got.To != t.To:
		return "receiver"
	case got.ReplyTo != t.ReplyTo && t.ReplyTo != "":
		return "^id"
	case !t.admitsBody(got) || slices.ContainsFunc(warnings, func(d diag.Diagnostic) bool { return d.Code == validate.DoneDiffers }):
		return "body"
	case doubts(got.Form()):
		return "confidence"
	case !citesAlike(got.Keys.Get(ast.KeySrc), t.Keys.Get(ast.KeySrc)):
		return ":" + ast.KeySrc
	}
	for _, key := range []string{ast.KeyIf, ast.KeyBy, ast.KeyCode, ast.KeyEta} {
		want, have := t.Keys.Get(key), got.Keys.Get(key)
		if want == nil && (have == nil || key == ast.KeyCode || key == ast.KeyEta) {
			continue
		}
		if want == nil || have == nil || !vocab.Equal(normal(have), normal(want)) {
			return ":" + key
		}
	}
	return ""
}

// doubts reports whether t, or a form in it, has a confidence below even odds.
func doubts(t ast.Term) (found bool) {
	ast.Walk(t, func(t ast.Term) bool {
		f, ok := t.(*ast.Form)
		found = found || ok && f.Conf != nil && f.Conf.Value < evenOdds
		return !found
	})
	return found
}

// admitsBody lets a tell give its answer in several ways at once, if each is right.
func (t target) admitsBody(got *ast.Message) bool {
	if len(t.bodies) == 0 || t.leeway == anyOtherWord {
		return got.Act.Needs().Why || !t.isDeniedBy(got)
	}
	isWrong := func(part ast.Term) bool { return !t.isRight(normalBody(got.Act, []ast.Term{part})) }
	return t.isRight(normalBody(got.Act, got.Body)) || got.Act == ast.Tell && len(got.Body) > 1 && !slices.ContainsFunc(got.Body, isWrong)
}

func (t target) isRight(body ast.Term) bool {
	form, _ := body.(*ast.Form)
	return slices.ContainsFunc(t.bodies, func(right ast.Term) bool {
		if word, ok := right.(*ast.Form); ok && t.leeway == anyShape && form != nil && form.Head == word.Head {
			return vocab.KeyOf(t.values(form)...) == vocab.KeyOf(t.values(word)...)
		}
		if t.Act == ast.Done {
			return vocab.Equal(withKeysOf(right, body), right)
		}
		return vocab.Equal(body, right)
	})
}

// withKeysOf drops the entries of result that want lacks, since a result may have more than is declared.
func withKeysOf(want, result ast.Term) ast.Term {
	wanted, _ := want.(*ast.Map)
	given, _ := result.(*ast.Map)
	if wanted == nil || given == nil {
		return result
	}
	return &ast.Map{Entries: slices.DeleteFunc(slices.Clone(given.Entries), func(e ast.Entry) bool {
		return !slices.ContainsFunc(wanted.Entries, func(w ast.Entry) bool { return vocab.Equal(w.Key, e.Key) })
	})}
}

// isDeniedBy reports whether the body of m is a plain no, or speaks of the topic with a not or with other values.
func (t target) isDeniedBy(m *ast.Message) (denied bool) {
	body := normalBody(m.Act, m.Body)
	if _, isNone := ast.AsForm(body, "none"); isNone && m.Act == ast.Tell || vocab.Equal(body, &ast.Bool{Value: false}) {
		return true
	}
	ast.Walk(body, func(part ast.Term) bool {
		denied = denied || t.topic != nil && denies(part, t.topic)
		return !denied
	})
	return denied
}

func denies(part ast.Term, topic *ast.Form) bool {
	switch part := part.(type) {
	case *ast.Quantity:
		return slices.ContainsFunc(topic.Args, func(arg ast.Term) bool {
			order, ok := vocab.Compare(part, arg)
			return ok && order != 0
		})
	case *ast.Form:
		switch n := min(len(part.Args), len(topic.Args)); part.Head {
		case topic.Head:
			return !slices.EqualFunc(part.Args[:n], topic.Args[:n], vocab.Equal)
		case "not":
			return vocab.Equal(part, negation(topic))
		case "status":
			return slices.ContainsFunc(part.Args, func(arg ast.Term) bool { return vocab.Equal(arg, ast.Sym("failed")) })
		}
	}
	return false
}

// values returns f's arguments and the values of its keys, as a set, without the names of the two who talk.
func (t target) values(f *ast.Form) []ast.Term {
	values := slices.Clone(f.Args)
	for _, field := range f.Keys {
		values = append(values, field.Value)
	}
	return asSet(slices.DeleteFunc(values, func(value ast.Term) bool {
		name, _ := ast.AsText(value)
		if agent, ok := value.(*ast.Agent); ok {
			name = string(agent.Name)
		}
		return name == string(t.From) || name == string(t.To)
	}))
}

var wordInText = regexp.MustCompile(`[\w-]+`)

// citesAlike reports whether the source got cites just the messages that want does, or else has want's one word in it.
func citesAlike(got, want ast.Term) bool {
	if want == nil || got == nil {
		return want == nil
	}
	if word, ok := ast.AsText(want); ok {
		return slices.Contains(wordInText.FindAllString(got.String(), -1), word)
	}
	return slices.Equal(cited(got), cited(want))
}

func cited(source ast.Term) (ids []ast.ID) {
	ast.Walk(source, func(t ast.Term) bool {
		if ref, ok := t.(*ast.Ref); ok {
			ids = append(ids, ref.ID)
		}
		return true
	})
	slices.Sort(ids)
	return slices.Compact(ids)
}
