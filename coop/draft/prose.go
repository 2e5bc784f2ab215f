package draft

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
)

// This file tells messages from English in brackets. Most acts are English words, so "(no problem)" would parse.

// A look is what a bracket seems to be, by how it starts.
type look int

const (
	lookRemark  look = iota // (no problem), (see above)
	lookWord                // (ok), (A), (B is better): a message only where it stands apart
	lookMessage             // (K), (tell ^a.1 true), and (tel ^a.1 true), which is worth an error
)

// lookAhead is how many bytes after a "(" decide its look.
const lookAhead = 256

func lookOf(inside string) look {
	start := strings.Replace(inside[:min(len(inside), lookAhead)], fullWidthClose, ")", 1)
	start, _, closed := strings.Cut(start, ")")
	words := strings.Fields(start)
	if i := strings.IndexAny(start, `({["`+fullWidthOpen); i >= 0 { // a head needs no space before these
		words = append(strings.Fields(start[:i]), strings.Fields(start[i:])...)
	}
	if !closed && len(inside) < lookAhead && len(words) <= 1 && startsAct(strings.TrimSpace(start)) {
		return lookWord // cut off in its head
	}
	if len(words) == 0 {
		return lookRemark
	}
	head, body := words[0], words[1:]
	act, lettered := ast.ActLettered(head)
	_, named := ast.ActNamed(head)
	switch {
	case len(body) > 0 && isHeader(body[0]) && (lettered || named || body[0][0] == '^' || strings.Contains(body[0], ".")):
		return lookMessage
	case !lettered && !named:
		return lookRemark
	case len(body) == 0 && (named || act.Needs().Body || act.Needs().Why):
		return lookWord
	case len(body) == 0 || !isEnglish(body[0]):
		return lookMessage
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(start), "\n")
	switch {
	case slices.ContainsFunc(strings.Fields(firstLine), hasSigil):
		return lookMessage
	case named || act == ast.Ask: // "A" is an English word too
		return lookRemark
	case len(body) > 1:
		return lookWord
	}
	return lookMessage
}

func startsAct(text string) bool {
	return slices.ContainsFunc(ast.Acts(), func(act ast.Act) bool { return strings.HasPrefix(act.String(), text) })
}

func isHeader(word string) bool {
	return len(word) > 1 && (word[0] == '^' || word[0] == '#' || strings.Contains(word, ">"))
}

func hasSigil(word string) bool {
	return len(word) > 1 && strings.IndexByte("$^#@:~{", word[0]) >= 0 && word[1] != ')'
}

func isEnglish(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsLetter(first) && !strings.ContainsAny(word, "0123456789") && word != "true" && word != "false" && word != "null"
}

// surroundings say how a bracket stands in the prose on its line.
type surroundings int

const (
	ownLine          surroundings = iota
	afterColon                    // Here it is: (ok)
	betweenSentences              // Sure. (K) Anything else?
	inSentence                    // I could send (K), but
)

// markup is what Markdown and quoting put around a message.
const markup = " \t`*_\"'>-+•\uFEFF"

func surroundingsOf(before, after string) surroundings {
	before, after = strings.Trim(before, markup), strings.Trim(after, markup)
	if strings.Trim(before, "0123456789.)") == "" { // the number of a list item
		before = ""
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	switch {
	case before == "" && after == "":
		return ownLine
	case last == ':' && strings.Trim(after, ".") == "":
		return afterColon
	case unicode.IsLower(next), next == ',' && after != ",", after != "" && (unicode.IsLetter(last) || last == ','):
		return inSentence
	}
	return betweenSentences
}
