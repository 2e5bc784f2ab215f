package codec

import (
	"bufio"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aicl-go/aicl/parser"
)

const (
	indentStep    = 2
	deepestIndent = 40
	neverFits     = 1 << 30 // the width of what holds a comment
)

// A node is an atom, a comment, or a bracket with what it holds, as it was spelt.
type node struct {
	text       string // of a bracket, the opener
	kind       tokenKind
	startsLine bool // in the source
	width      int  // on one line
	items      []node
}

func (n *node) isComment() bool { return n.kind == parser.AICLLexerCOMMENT }

// readNode returns the node that starts with t, in source that has been read without a fault.
func readNode(s *scanner, source string, t token) node {
	n := node{text: source[t.start:t.end], kind: t.kind}
	n.width = utf8.RuneCountInString(n.text)
	if n.isComment() {
		n.text, n.width = strings.TrimRightFunc(n.text, unicode.IsSpace), neverFits
	}
	if !t.kind.opens() {
		return n
	}
	startsLine := false
	for t = s.next(); !t.kind.closes() && t.kind != kindEOF; t = s.next() {
		switch t.kind {
		case parser.AICLLexerNEWLINE:
			startsLine = true
		case parser.AICLLexerSPACE:
		default:
			item := readNode(s, source, t)
			item.startsLine, startsLine = startsLine, false
			n.items, n.width = append(n.items, item), min(n.width+item.width+1, neverFits)
		}
	}
	n.width = max(n.width, len("()"))
	return n
}

// A layout writes nodes. What does not fit its line is broken: each bracket and
// each key starts a line, and runs of atoms fill theirs.
type layout struct {
	out           *bufio.Writer
	width, column int
}

func (l *layout) write(text string) {
	_, _ = l.out.WriteString(text) // Flush reports a failure
	l.column += utf8.RuneCountInString(text)
}

func (l *layout) newLine(indent int) {
	l.write("\n")
	l.column = 0
	l.write(strings.Repeat(" ", indent))
}

// node writes n on a line with the given indent, and leaves room for the closers that follow it.
func (l *layout) node(n node, indent, closers int) {
	l.write(n.text)
	if !n.kind.opens() {
		return
	}
	switch {
	case l.column-1+n.width+closers <= l.width:
		for i, item := range n.items {
			if i > 0 {
				l.write(" ")
			}
			l.node(item, indent, 0)
		}
	case n.kind == parser.AICLLexerLPAREN:
		l.broken(n, min(indent+indentStep, deepestIndent), closers)
	default:
		l.broken(n, min(l.column, deepestIndent), closers)
	}
	_, closer := n.kind.closer()
	l.write(closer)
}

func (l *layout) broken(n node, indent, closers int) {
	var isValue, afterComment bool
	filling := true // the line so far ends in a run of atoms
	for i, item := range n.items {
		after := 0
		if i == len(n.items)-1 {
			after = closers + 1
		}
		isKey := !isValue && !item.isComment() && (n.kind == parser.AICLLexerLBRACE || (n.kind == parser.AICLLexerLPAREN && item.text[0] == ':'))
		isPlainAtom := !isValue && !isKey && !item.kind.opens()
		switch {
		case afterComment, item.isComment() && item.startsLine:
			l.newLine(indent)
		case item.isComment(), isValue:
			l.write(" ")
		case i == 0:
		case filling && isPlainAtom && l.column+1+item.width+after <= l.width:
			l.write(" ")
		default:
			l.newLine(indent)
		}
		l.node(item, indent, after)
		if afterComment = item.isComment(); !afterComment {
			isValue, filling = isKey, isPlainAtom
		}
	}
	if afterComment {
		l.newLine(indent)
	}
}
