// Command lextable prints the generated lexer's automaton as Go tables.
//
// The ANTLR runtime builds that automaton lazily, behind locks, and caches only
// its ASCII edges. This drives the lexer along every such edge and saves the
// result. A fuzz test in package codec holds table and lexer to the same tokens.
package main

import (
	"bytes"
	"fmt"
	"go/format"
	"log"
	"os"
	"reflect"
	"slices"

	"github.com/antlr4-go/antlr/v4"

	"github.com/aicl-go/aicl/parser"
)

const ascii = 128

// A state is a row of the table. State 0 is dead and state 1 is the start.
type state struct {
	node    reflect.Value // the runtime's DFAState, whose fields are not exported
	witness string        // an input that leads here
	accepts int64
	next    [ascii]int
}

func main() {
	source, err := format.Source(render(explore()))
	if err == nil {
		_, err = os.Stdout.Write(source)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func explore() []*state {
	lexer := parser.NewAICLLexer(nil)
	lexer.RemoveErrorListeners()
	run := func(input string) {
		lexer.SetInputStream(antlr.NewInputStream(input))
		lexer.NextToken()
	}
	run(" ")
	start := reflect.ValueOf(lexer.Interpreter.DecisionToDFA()[0]).Elem().FieldByName("s0")
	states := []*state{{}, {node: start.Elem()}}
	numbers := map[uintptr]int{reflect.ValueOf(antlr.ATNSimulatorError).Pointer(): 0, start.Pointer(): 1}
	for i := 1; i < len(states); i++ {
		s := states[i]
		if s.node.FieldByName("isAcceptState").Bool() {
			s.accepts = s.node.FieldByName("prediction").Int()
		}
		for c := range ascii {
			input := s.witness + string(rune(c))
			run(input)
			edges := s.node.FieldByName("edges")
			if c >= edges.Len() || edges.Index(c).IsNil() {
				continue
			}
			target := edges.Index(c)
			if _, seen := numbers[target.Pointer()]; !seen {
				numbers[target.Pointer()] = len(states)
				states = append(states, &state{node: target.Elem(), witness: input})
			}
			s.next[c] = numbers[target.Pointer()]
		}
	}
	return states
}

// classify groups the characters that no state tells apart, and returns one member of each group.
func classify(states []*state) (classOf [ascii]int, members []int) {
	for c := range ascii {
		class := slices.IndexFunc(members, func(member int) bool {
			return !slices.ContainsFunc(states, func(s *state) bool { return s.next[c] != s.next[member] })
		})
		if class < 0 {
			class, members = len(members), append(members, c)
		}
		classOf[c] = class
	}
	return classOf, members
}

func render(states []*state) []byte {
	classOf, members := classify(states)
	var out bytes.Buffer
	out.WriteString("// Code generated from AICLLexer.g4 by internal/tools/lextable. DO NOT EDIT.\n\npackage parser\n\n")
	out.WriteString("// LexerState is a state of the lexer's automaton. State 0 is dead and state 1 is the start.\n")
	out.WriteString("type LexerState struct {\nAccepts uint8 // a token type, or 0\nFinal bool // no character can follow\n")
	fmt.Fprintf(&out, "Next [%d]uint16 // by character class\n}\n\n", len(members))
	fmt.Fprintf(&out, "// LexerClasses gives the class of each ASCII character.\nvar LexerClasses = [%d]uint8{%s}\n\n", ascii, join(classOf[:]))
	out.WriteString("// LexerStates is the automaton.\nvar LexerStates = [...]LexerState{\n")
	for _, s := range states {
		row := make([]int, len(members))
		for class, member := range members {
			row[class] = s.next[member]
		}
		fmt.Fprintf(&out, "{%d, %t, [...]uint16{%s}},\n", s.accepts, slices.Max(row) == 0, join(row))
	}
	out.WriteString("}\n")
	return out.Bytes()
}

func join(numbers []int) []byte {
	var text []byte
	for _, n := range numbers {
		text = fmt.Appendf(text, "%d, ", n)
	}
	return text
}
