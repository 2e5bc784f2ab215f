// Package prompt is what a model is told: the system prompt that teaches it
// AICL, the messages that it receives, and what was wrong with its reply.
//
// The prompts are built from the tables in package ast, and their examples are
// written by the encoders. Their wording may change from release to release.
package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
)

// A Style is the way in which a model is taught to write.
type Style uint8

// The styles.
const (
	Readable Style = iota // full messages in readable text
	Dense                 // full messages in dense text
	Drafts                // dense text without id and route; see package draft
)

// System returns the system prompt for a style. Without a codebook it has at
// most 700 cl100k_base tokens; book, which may be nil, adds a line for each concept.
func System(style Style, book *codebook.Codebook) string {
	sections := []string{
		"You speak AICL, a message language for agents. Write only messages, one per line.",
		style.shape(),
		style.acts(),
		style.terms(),
		style.rules(),
		style.example(),
	}
	if concepts := book.Concepts(); len(concepts) > 0 {
		sections = slices.Insert(sections, len(sections)-1, words(book, concepts))
	}
	return strings.Join(sections, "\n\n") + "\n"
}

func (s Style) shape() string {
	switch s {
	case Drafts:
		return "You write (ACT ^id body :key value) to reply to message id, or (ACT >name body) to start; >* is everyone. " +
			"Never write your own id, sender or time.\nYou receive a.1>b: message a.1, from a to b."
	case Dense:
		return "A message is (ACT id>to ^reply body :key value). a.1>b is message a.1, from a to b; a.1>* goes to everyone. " +
			"Your ids are your name, a dot, and 1, 2, 3. A reply has ^id and goes to that id's sender."
	}
	return "A message is (act #id @from>@to ^reply body :key value). @a>* goes to everyone. " +
		"Your ids are your name, a dot, and 1, 2, 3. A reply has ^id and goes to that id's sender."
}

func (s Style) act(act ast.Act) string {
	if s == Readable {
		return act.String()
	}
	return string(act.Letter())
}

func (s Style) key(long string) string {
	if short, ok := ast.ShortKey(long); ok && s != Readable {
		return ":" + short
	}
	return ":" + long
}

func (s Style) acts() string {
	lines := []string{"Acts (^ needs ^id):"}
	for _, act := range ast.Acts() {
		parts, needs := []string{s.act(act)}, act.Needs()
		if s != Readable {
			parts = append(parts, act.String())
		}
		for _, need := range []struct {
			has  bool
			text string
		}{{needs.Reply, "^"}, {needs.Why, s.key(ast.KeyWhy)}, {needs.Code, s.key(ast.KeyCode)}, {needs.Meaning, s.key(ast.KeyGloss)}} {
			if need.has {
				parts = append(parts, need.text)
			}
		}
		lines = append(lines, strings.Join(parts, " ")+" - "+act.Meaning())
	}
	return strings.Join(lines, "\n")
}

func (s Style) terms() string {
	instant, keys := "2027-03-01T09:30+09:00", "Keys: :at now, :by deadline, :src evidence, :if condition"
	if s != Readable {
		instant, keys = "20270301T0930+9", "Keys:"
		for _, key := range ast.Abbreviations() {
			keys += " :" + key.Short + " " + key.Long
		}
	}
	codes := make([]string, 0, len(ast.FailCodes()))
	for _, code := range ast.FailCodes() {
		codes = append(codes, string(code))
	}
	return fmt.Sprintf("Terms: word (head arg :key value) [list] {key value} $var 18.5C PT5M %s ~0.9 (confidence). No commas. Free text only as (nl en \"text\"). "+
		"Quote URLs, paths and non-ASCII words as JSON strings.\n%s\n%s\nHeads: %s\n"+
		"Cite a message as (ref #a.1), and count as (count [a b] $n).\n"+
		"Any other head must be given to you, have a namespace as in shop:price, or be defined first: %s word %s (nl en \"meaning\").\nFail codes: %s",
		instant, keys, s.promise(), strings.Join(ast.CoreHeads(), " "), s.act(ast.Def), s.key(ast.KeyGloss), strings.Join(codes, " "))
}

// promise teaches :eta. It counts from :at, which the runtime adds to a draft.
func (s Style) promise() string {
	if s == Drafts {
		return fmt.Sprintf("%s may promise a time: %s PT5M.", s.act(ast.Ok), s.key(ast.KeyEta))
	}
	return fmt.Sprintf("%s may promise %s PT5M, only with %s and the time now.", s.act(ast.Ok), s.key(ast.KeyEta), s.key(ast.KeyAt))
}

func (s Style) rules() string {
	return fmt.Sprintf("Answer %s with %s: {$var value} for every $var, rows of these in a list, or (none); without a $var, true or false. "+
		"Answer %s with %s and then %s or %s, or with %s. Answer %s with %s, %s, or a counter %s that has ^id. "+
		"Answer %s, %s and %s with %s, and %s with a %s that has %s. Never guess a word: %s (unk word). Never send thanks.",
		s.act(ast.Ask), s.act(ast.Tell),
		s.act(ast.Do), s.act(ast.Ok), s.act(ast.Done), s.act(ast.Fail), s.act(ast.No),
		s.act(ast.Prop), s.act(ast.Acc), s.act(ast.Rej), s.act(ast.Prop),
		s.act(ast.Def), s.act(ast.Sub), s.act(ast.Unsub), s.act(ast.Ok), s.act(ast.Why), s.act(ast.Tell), s.key(ast.KeySrc),
		s.act(ast.Clar))
}

func words(book *codebook.Codebook, concepts []string) string {
	lines := []string{"Codebook. These words are known. Each spelling after = means the word before it:"}
	for _, concept := range concepts {
		if forms := book.Forms(concept); len(forms) > 0 {
			concept += " = " + strings.Join(forms, " ")
		}
		lines = append(lines, concept)
	}
	return strings.Join(lines, "\n")
}
