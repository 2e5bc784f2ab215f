package draft

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

// Read returns the drafts in a model's reply, without the reasoning, fences and
// prose around them. The options are those of [codec.ParseDrafts].
//
// It returns at least one draft, or a [diag.List] and none: [CodeNoMessage] for
// a reply without any, [CodeUnknownMarker] for one in which reasoning cannot be told
// from messages, [CodeWrapped] for JSON or a tool call, [codec.CodeIncomplete] for one that
// stops inside a message or inside reasoning, and the syntax errors, at their places in reply.
func Read(reply string, options ...codec.Option) ([]*ast.Message, error) {
	text, err := Extract(reply)
	if err != nil {
		return nil, err
	}
	return codec.ParseDrafts(text, options...)
}

// Extract is the first half of [Read]: it returns reply with all but its
// messages turned into spaces, so that lines and columns stay as they were.
func Extract(reply string) (string, error) {
	found, err := findBrackets(reply)
	if err != nil {
		return "", err
	}
	messages := mostCertain(reply, found)
	if len(messages) == 0 {
		return "", refuse(CodeNoMessage, ast.Pos{}, "write one message in round brackets, with its act first, on a line of its own", "the reply holds no message")
	}
	var text strings.Builder
	end := 0
	for _, b := range messages {
		if b.bareQuote > 0 {
			return "", refuse(codec.CodeSyntax, positionOf(reply, b.bareQuote), `escape each quote inside a string with a backslash: \"`,
				"a bare quote inside a string ends it too soon")
		}
		if b.fullWidth {
			return "", refuse(codec.CodeSyntax, positionOf(reply, b.start), "write the ASCII brackets ( and )", "this message has the full-width brackets （ or ）")
		}
		text.WriteString(strings.Map(blankOut, reply[end:b.start]))
		text.WriteString(reply[b.start:b.end])
		end = b.end
	}
	return text.String(), nil
}

func blankOut(r rune) rune {
	if r == '\n' || r == '\r' {
		return r
	}
	return ' '
}

// A certainty says how sure it is that a bracket is meant to be sent.
type certainty int

const (
	prose     certainty = iota // never sent
	doubtful                   // reads like a remark, but has a line to itself
	mentioned                  // a message inside a sentence
	certain                    // a message that stands apart
)

// mostCertain returns the brackets of the highest certainty that the reply has.
func mostCertain(reply string, found []bracket) []bracket {
	var best []bracket
	level := doubtful
	for len(found) > 0 {
		length := 1
		for length < len(found) && adjacent(reply, found[length-1], found[length]) {
			length++
		}
		run := found[:length]
		around := surroundingsOf(run[0].before, run[length-1].after)
		for _, b := range run {
			c := b.certainty(reply[b.start:b.end], around)
			if c == doubtful && len(best) > 0 && best[len(best)-1].act(reply) == ast.Ok && b.act(reply) == ast.Done {
				c = level // (done finished) is no remark after an ok
			}
			switch {
			case c > level:
				level, best = c, []bracket{b}
			case c == level:
				best = append(best, b)
			}
		}
		found = found[length:]
	}
	return slices.Clip(best)
}

func adjacent(reply string, a, b bracket) bool {
	return strings.Trim(reply[a.end:b.start], " \t") == ""
}

func (b bracket) certainty(text string, around surroundings) certainty {
	switch {
	case b.look == lookMessage && hasClosingTag(text):
		return certain // if it were dropped, reasoning before it could pass for the answer
	case b.bare:
		return certain // as all that a grammar generates is, however much it reads like English
	case b.look == lookRemark && around == ownLine:
		return doubtful
	case b.look == lookRemark, b.look == lookWord && around > afterColon:
		return prose
	case around == inSentence:
		return mentioned
	}
	return certain
}
