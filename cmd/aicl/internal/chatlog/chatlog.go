// Package chatlog turns the chat logs that OpenAI's and Anthropic's SDKs save into transcripts.
package chatlog

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab/schema"
)

// CodeBadLog is the code of a fault in a chat log.
const CodeBadLog diag.Code = "bad-log"

const (
	user      ast.Name = "user"
	assistant ast.Name = "assistant"
)

// Options say how logs are read.
type Options struct {
	Namespace string         // of the tools, and the name of the agent that runs them
	Fails     *regexp.Regexp // a result that matches is a failure; may be nil
}

// Check returns what is wrong with the namespace.
func (o Options) Check() error {
	if name := ast.Name(o.Namespace); name == user || name == assistant {
		return fmt.Errorf("@%s is already in every transcript; name the tools otherwise", name)
	}
	return schema.CheckNamespace(o.Namespace)
}

// An Import is what a file of logs became.
type Import struct {
	Transcripts [][]byte // AICL text, one for each log
	Notes       []Note   // in the order in which they were first met
}

// A Note counts the parts of one kind that a transcript has only a comment for.
type Note struct {
	Text  string
	First ast.Pos
	Count int
}

// Read converts all the logs of r, or none. A log is an array of messages, an
// object that has one as "messages", or a run of messages; r may hold several
// logs, or an array of them. Faults in the input come as a [diag.List].
func Read(r io.Reader, o Options) (*Import, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	f := &file{Options: o, noted: map[string]int{}}
	for value, err := range codec.PlainJSONValues(codec.UTF8(r)) {
		if list, ok := errors.AsType[diag.List](err); ok {
			if list[0].Place.Pos == (ast.Pos{Line: 1, Column: 1}) && list[0].Code == codec.CodeSyntax {
				list[0].Help = shapes + "; a transcript needs no import"
			}
			f.faults = append(f.faults, list...)
		} else if err != nil {
			return nil, err
		} else if f.value(value); len(f.faults) >= codec.MaxErrors {
			break
		}
	}
	if f.endRun(); len(f.faults) == 0 && len(f.Transcripts) == 0 {
		f.fault(ast.Pos{}, shapes, "the input is empty")
	}
	if len(f.faults) > 0 {
		return nil, f.faults[:min(len(f.faults), codec.MaxErrors)]
	}
	return &f.Import, nil
}

const shapes = `a log is an array of messages, or an object that has one as "messages"`

// A file is the state of one reading.
type file struct {
	Options
	Import
	run    *transcript // of the messages that stand one after the other at the top
	noted  map[string]int
	faults diag.List
}

func (f *file) value(value ast.Term) {
	list, isList := value.(*ast.List)
	messages, hasMessages := member(value, "messages").(*ast.List)
	switch {
	case isList && len(list.Items) > 0 && !slices.ContainsFunc(list.Items, func(item ast.Term) bool { return !isLog(item) }):
		for _, item := range list.Items {
			f.value(item)
		}
	case isList:
		f.log(list.Items)
	case hasMessages:
		f.log(messages.Items)
	case member(value, "messages") != nil:
		f.fault(member(value, "messages").Position(), shapes, `"messages" is no array`)
	case member(value, "role") != nil || f.run != nil && member(value, "type") != nil:
		if f.run == nil {
			f.run = newTranscript(f)
		}
		f.run.message(value)
	default:
		f.fault(value.Position(), shapes, `this is no chat log: it has no "messages"`)
	}
}

func isLog(t ast.Term) bool {
	_, isList := t.(*ast.List)
	return isList || member(t, "messages") != nil
}

func (f *file) log(messages []ast.Term) {
	f.endRun()
	f.run = newTranscript(f)
	for _, m := range messages {
		f.run.message(m)
	}
	f.endRun()
}

func (f *file) endRun() {
	if f.run != nil {
		f.Transcripts, f.run = append(f.Transcripts, f.run.text), nil
	}
}

func (f *file) fault(pos ast.Pos, help, format string, args ...any) {
	if len(f.faults) < codec.MaxErrors {
		f.faults = append(f.faults, diag.Diagnostic{Level: diag.Error, Code: CodeBadLog, Text: fmt.Sprintf(format, args...), Help: help, Place: diag.Place{Pos: pos}})
	}
}

func member(object ast.Term, name string) ast.Term {
	if m, ok := object.(*ast.Map); ok {
		return m.Get(ast.Sym(name))
	}
	return nil
}
