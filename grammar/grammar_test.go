// Package grammar_test holds the grammars to the rules of docs/architecture.md, on which the reader relies.
package grammar_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/parser"
)

var (
	comment   = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/`)
	ruleText  = regexp.MustCompile(`(?m)^([a-z]\w*)\s*:([^;]*);`)
	word      = regexp.MustCompile(`\w+|'[^']*'`)
	bracketed = regexp.MustCompile(`^(L[A-Z]+) (\w+|(\w+ |\([\w |]*\)[*+?]? ?)+?) ?(R[A-Z]+)$`)
	choice    = regexp.MustCompile(`^\( ?\w+( \| \w+)* ?\)\*$`)
	document  = regexp.MustCompile(`^[a-z]\w* EOF$`)
)

// rulesOf returns the body of each parser rule, with single spaces.
func rulesOf(source string) map[string]string {
	rules := map[string]string{}
	for _, rule := range ruleText.FindAllStringSubmatch(comment.ReplaceAllString(source, ""), -1) {
		rules[rule[1]] = strings.Join(strings.Fields(rule[2]), " ")
	}
	return rules
}

func read(t *testing.T, files ...string) (source string) {
	t.Helper()
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		source += string(text)
	}
	return source
}

// unbracketed returns the rules that make one term of several tokens without a pair of brackets around them.
func unbracketed(rules map[string]string) (names []string) {
	for name, body := range rules {
		ends := bracketed.FindStringSubmatch(body)
		if (ends == nil || ends[1][1:] != ends[4][1:]) && !choice.MatchString(body) && !document.MatchString(body) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func TestEveryCompoundStartsWithABracket(t *testing.T) {
	source := read(t, "AICL.g4", "AICLDense.g4")
	if names := unbracketed(rulesOf(source)); len(names) > 0 {
		t.Errorf("%q: a rule is a pair of brackets with what they hold, or a run of single terms; the reader cuts terms by their brackets", names)
	}
	for _, body := range []string{"QUOTE form", "LPAREN terms RPAREN | QUOTE form", "( SYMBOL | QUOTE form )*", "LPAREN terms RBRACE"} {
		if !slices.Contains(unbracketed(rulesOf(source+"\nnew : "+body+" ;")), "new") {
			t.Errorf("the rule %s was taken", body)
		}
	}
}

// spanning returns a text that the automaton reads on in, or takes as a token other than NEWLINE, although it holds a line end.
func spanning(states []parser.LexerState) (witness string, found bool) {
	const start = 1
	reached, queue := map[uint16]string{start: ""}, []uint16{start}
	for ; len(queue) > 0; queue = queue[1:] {
		for c, class := range parser.LexerClasses {
			next, text := states[queue[0]].Next[class], reached[queue[0]]+string(rune(c))
			if next != 0 && strings.ContainsAny(text, "\r\n") && states[next].Accepts != parser.AICLLexerNEWLINE {
				return text, true
			}
			if _, seen := reached[next]; next != 0 && !seen {
				reached[next], queue = text, append(queue, next)
			}
		}
	}
	return "", false
}

func TestNoTokenSpansLines(t *testing.T) {
	states := slices.Clone(parser.LexerStates[:])
	if text, found := spanning(states); found {
		t.Errorf("a token can start with %q; the reader counts lines by NEWLINE alone", text)
	}
	inString := states[1].Next[parser.LexerClasses['"']]
	states[inString].Next[parser.LexerClasses['\n']] = inString
	if _, found := spanning(states); !found {
		t.Error("a string over several lines was taken")
	}
}

func TestTheListsOfAtomsAgree(t *testing.T) {
	rules := rulesOf(read(t, "AICL.g4", "AICLDense.g4"))
	listed := func(rule string) []string {
		body := rules[rule]
		return word.FindAllString(body[strings.LastIndex(body, "("):strings.LastIndex(body, ")")], -1)
	}
	atoms := slices.DeleteFunc(listed("terms"), func(name string) bool { return rules[name] != "" })
	var compounds, denseCompounds []string
	for _, name := range listed("terms") {
		if rules[name] != "" {
			compounds, denseCompounds = append(compounds, name), append(denseCompounds, "dense"+strings.ToUpper(name[:1])+name[1:])
		}
	}
	for rule, more := range map[string][]string{
		"form":       append(compounds, "CONFIDENCE"),
		"denseTerms": slices.Concat(denseCompounds, []string{"BASIC_INSTANT"}),
		"denseForm":  slices.Concat(denseCompounds, []string{"BASIC_INSTANT", "CONFIDENCE", "HEADER"}),
		"draft":      slices.Concat(denseCompounds, []string{"BASIC_INSTANT", "CONFIDENCE", "HEADER", "TARGET"}),
	} {
		got, want := slices.Sorted(slices.Values(listed(rule))), slices.Sorted(slices.Values(slices.Concat(atoms, more)))
		if !slices.Equal(got, want) {
			t.Errorf("%s lists\n%s\nand by the rule terms it should list\n%s", rule, got, want)
		}
	}
}
