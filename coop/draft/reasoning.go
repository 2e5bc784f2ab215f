package draft

import "strings"

// reasoningTags are the words that models put around their reasoning, as <word> in any case, or as [THINK].
var reasoningTags = [...]string{"think", "thinking", "thought", "reasoning", "reflection", "scratchpad", "seed:think"}

// reasoningMarks are the special tokens that do the same, and reach a reply if the server does not know them.
var reasoningMarks = [...]struct{ open, close string }{
	{"<|channel|>analysis<|message|>", "<|channel|>final<|message|>"},
	{"<|begin_of_thought|>", "<|end_of_thought|>"},
}

// A tag opens or closes reasoning. The zero tag is none.
type tag struct {
	name   string
	closes bool
	end    int
}

func tagAt(text string, i int) tag {
	var last byte
	switch text[i] {
	case '<':
		last = '>'
	case '[':
		last = ']'
	default:
		return tag{}
	}
	for _, mark := range reasoningMarks {
		if strings.HasPrefix(text[i:], mark.open) {
			return tag{mark.open, false, i + len(mark.open)}
		}
		if strings.HasPrefix(text[i:], mark.close) {
			return tag{mark.open, true, i + len(mark.close)}
		}
	}
	rest, closes := strings.CutPrefix(text[i+1:], "/")
	for _, name := range reasoningTags {
		if len(rest) <= len(name) || rest[len(name)] != last || !strings.EqualFold(rest[:len(name)], name) {
			continue
		}
		if last == '>' || rest[:len(name)] == "THINK" { // [think] is a list
			return tag{name, closes, len(text) - len(rest) + len(name) + 1}
		}
	}
	return tag{}
}

// reasoningEnd returns where the reasoning that open starts is closed.
func reasoningEnd(text string, open tag) (end int, closed bool) {
	for i := open.end; i < len(text); i++ {
		if t := tagAt(text, i); t.closes && t.name == open.name {
			return t.end, true
		}
	}
	return len(text), false
}

func closesReasoning(text string) bool {
	for i := range len(text) {
		if tagAt(text, i).closes {
			return true
		}
	}
	return false
}
