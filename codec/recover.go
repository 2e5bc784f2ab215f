package codec

import (
	"bytes"
	"fmt"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/parser"
)

// This file explains the faults that the framer finds, and moves the input to where reading can go on.

// A brokenTerm is a fault in a term's brackets or strings. Words are those before
// it that are no atoms, for the reader to explain unless its codebook has them.
type brokenTerm struct {
	fault diag.Diagnostic
	words []placedWord
}

type placedWord struct {
	text  string
	place diag.Place
}

func (b *brokenTerm) Error() string { return b.fault.Error() }

// broken reports problem at t, with the words among the first n tokens.
func (f *framer) broken(problem *fault, t token, n int, notes ...diag.Note) *brokenTerm {
	b := &brokenTerm{fault: problem.at(t.pos)}
	b.fault.Place, b.fault.Related, b.fault.Unread = f.place(t), notes, f.header()
	for _, word := range f.tokens[:n] {
		if word.kind == parser.AICLLexerWORD && len(b.words) < MaxErrors {
			b.words = append(b.words, placedWord{string(f.text(word)), f.place(word)})
		}
	}
	return b
}

func (f *framer) skipToColumnOne() {
	f.skipUntil(func(c byte, startsLine bool) bool { return c == '(' && startsLine })
}

// unclosed reports the bracket that was open at the restart, and goes back there.
func (f *framer) unclosed(within string) error {
	opener, next := f.tokens[f.restart.innermost], f.tokens[f.restart.index]
	_, closer := opener.kind.closer()
	var notes []diag.Note
	if f.restart.innermost > 0 {
		notes = append(notes, diag.Note{Place: f.place(f.tokens[0]), Text: "this is still open too"})
	}
	notes = append(notes, diag.Note{Place: f.place(next), Text: "the next term starts here"})
	problem := &fault{CodeSyntax, fmt.Sprintf("this `%s` is not closed%s", f.text(opener), within),
		fmt.Sprintf("add the missing `%s` before line %d", closer, next.pos.Line)}
	err := f.broken(problem, opener, f.restart.index, notes...)
	f.offset, f.pos, f.eager = int(next.start), next.pos, true
	return err
}

func (f *framer) endedEarly(end token) error {
	if f.restart.found {
		return f.unclosed("")
	}
	missing := ""
	for _, b := range f.open {
		_, closer := f.tokens[b.index].kind.closer()
		missing = closer + missing
	}
	opener := f.tokens[f.open[len(f.open)-1].index]
	var notes []diag.Note
	if len(f.open) > 1 {
		notes = append(notes, diag.Note{Place: f.place(f.tokens[0]), Text: "the term starts here"})
	}
	words := len(f.tokens)
	if f.tokens[words-1].end == end.start {
		words-- // it may be the start of a good atom
	}
	return f.broken(&fault{CodeIncomplete, fmt.Sprintf("the input ends before this `%s` is closed", f.text(opener)),
		fmt.Sprintf("if it was cut off, get the rest; if it is whole, add `%s`", diag.Shorten(missing))}, opener, words, notes...)
}

func (f *framer) overLimit(limit *fault, t token) error {
	if f.restart.certain {
		return f.unclosed(" before a limit is reached (" + limit.text + ")")
	}
	err := f.broken(limit, t, 0)
	f.skipToColumnOne()
	return err
}

func (f *framer) strayCloser(t token) error {
	return f.broken(syntaxFault("remove it, or look for a bracket that closed the term too early",
		"this `%s` closes nothing", string(f.text(t))), t, 0)
}

func (f *framer) wrongCloser(opener, t token) error {
	if f.restart.certain {
		return f.unclosed("")
	}
	_, closer := opener.kind.closer()
	err := f.broken(syntaxFault("write `"+closer+"` first", "found `%s` where `%s` is still open", string(f.text(t)), string(f.text(opener))),
		t, len(f.tokens), diag.Note{Place: f.place(opener), Text: "opened here"})
	f.skipToColumnOne()
	return err
}

// badString leaves a string that has its closing quote to the visitor. One that
// has none makes the rest of its term unreadable.
func (f *framer) badString(t token) error {
	text := f.text(t)
	body, closed := bytes.CutSuffix(text[1:], []byte(`"`))
	if backslashes := len(body) - len(bytes.TrimRight(body, `\`)); closed && backslashes%2 == 0 {
		t.kind = parser.AICLLexerWORD
		f.tokens[len(f.tokens)-1] = t
		f.watchForDense(t)
		return nil
	}
	if f.restart.certain {
		return f.unclosed("")
	}
	problem := &fault{CodeSyntax, "this string is not closed on its line", "add the closing `\"`; inside a string, write a line break as \\n and a quote as \\\""}
	if len(f.held()) == int(t.end) {
		problem = &fault{CodeIncomplete, "the input ends inside this string", "if it was cut off, get the rest; if it is whole, add the closing `\"`"}
	}
	err := f.broken(problem, t, len(f.tokens)-1)
	f.skipToColumnOne()
	return err
}

// unreadableLine reports t alone, and skips the rest of its line and of its term.
func (f *framer) unreadableLine(t token) error {
	err := f.broken(explainWord(string(f.text(t))), t, 0)
	if f.skipLine(); len(f.open) > 0 {
		f.skipToColumnOne()
	}
	return err
}
