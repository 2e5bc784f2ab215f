package draft

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// This file finds where the outermost brackets of a reply start and end. What is in them is the parser's business.

// A bracket is an outermost "(" with all that belongs to it.
type bracket struct {
	start, end    int
	look          look
	before, after string // the chatter beside it, up to the line's end, a tag or another bracket
	bare          bool   // the reply has no chatter at all
}

// findBrackets returns the brackets outside reasoning and comments, and whether the reply ends inside reasoning.
func findBrackets(reply string) (found []bracket, thinking bool) {
	chatterStart, follows, chatty := 0, false, false
	endChatter := func(end, next int) string {
		text := reply[chatterStart:end]
		if follows && len(found) > 0 {
			found[len(found)-1].after = text
		}
		chatterStart, follows, chatty = next, false, chatty || isChatter(text)
		return text
	}
	for i := 0; i < len(reply); {
		switch t := tagAt(reply, i); {
		case t.closes:
			endChatter(i, t.end)
			found, chatty, i = nil, false, t.end
		case t.end > 0:
			end, closed := reasoningEnd(reply, t)
			if !closed {
				return nil, true
			}
			endChatter(i, end)
			i = end
		case isLineEnd(reply[i]):
			endChatter(i, i+1)
			i++
		case reply[i] == ';' && strings.TrimRight(reply[chatterStart:i], " \t") == "":
			end := commentEnd(reply, i)
			endChatter(i, end)
			i = end
		case reply[i] == '(' && !isFrown(reply, i):
			b := bracketAt(reply, i)
			b.before = endChatter(i, b.end)
			if b.look != lookMessage && closesReasoning(reply[b.start:b.end]) {
				found = nil
			}
			found, follows, i = append(found, b), true, b.end
		default:
			i++
		}
	}
	endChatter(len(reply), len(reply))
	chatty = chatty || slices.ContainsFunc(found, func(b bracket) bool { return b.look == lookRemark && b.act(reply) == 0 })
	for i := range found {
		found[i].bare = !chatty
	}
	return found, false
}

// isChatter reports whether text is more than white space or a fence.
func isChatter(text string) bool {
	text = strings.Trim(text, " \t\uFEFF")
	return text != "" && !strings.HasPrefix(text, "```")
}

// act returns the act that b starts with, or the zero Act.
func (b bracket) act(reply string) ast.Act {
	head := reply[b.start+1 : b.end]
	if i := strings.IndexAny(head, " \t\r\n()"); i >= 0 {
		head = head[:i]
	}
	named, _ := ast.ActNamed(head)
	lettered, _ := ast.ActLettered(head)
	return cmp.Or(named, lettered)
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// isFrown reports whether the bracket at i is the mouth of ":(" or ":-(".
func isFrown(reply string, i int) bool {
	eyes := strings.HasSuffix(reply[:i], ":") || strings.HasSuffix(reply[:i], ":-")
	return eyes && (i+1 == len(reply) || reply[i+1] <= ' ')
}

// commentEnd returns where the comment at i ends: at the end of its line, or at a tag.
func commentEnd(reply string, i int) int {
	for i < len(reply) && !isLineEnd(reply[i]) && tagAt(reply, i).end == 0 {
		i++
	}
	return i
}

// bracketAt follows the bracket at start to where it closes. One that never
// does ends at a tag or with the reply; a remark also at a line that is not indented.
func bracketAt(reply string, start int) bracket {
	b := bracket{start: start, look: lookOf(reply[start+1:])}
	isRemark := b.look == lookRemark
	depth := 0
	for b.end = start; b.end < len(reply) && tagAt(reply, b.end).end == 0; {
		switch c := reply[b.end]; {
		case c == '"':
			b.end = stringEnd(reply, b.end, isRemark)
			continue
		case c == ';' && !isRemark:
			b.end = commentEnd(reply, b.end)
			continue
		case c == '\n' && isRemark && !strings.HasPrefix(reply[b.end:], "\n ") && !strings.HasPrefix(reply[b.end:], "\n\t"):
			return b
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
		if b.end++; depth == 0 {
			if !isRemark && closedTooSoon(reply[b.end:]) {
				b.end = commentEnd(reply, b.end) // so that the parser reports the rest
			}
			break
		}
	}
	return b
}

// stringEnd returns where the string at start ends. One that is not closed ends
// with its line, or before a closing tag there; in a remark it was no string.
func stringEnd(reply string, start int, inRemark bool) int {
	i := start + 1
	for ; i < len(reply) && !isLineEnd(reply[i]); i++ {
		switch t := tagAt(reply, i); {
		case reply[i] == '"':
			return i + 1
		case reply[i] == '\\' && i+1 < len(reply) && !isLineEnd(reply[i+1]):
			i++
		case t.closes && t.end < len(reply) && isLineEnd(reply[t.end]):
			return i
		}
	}
	if inRemark && !strings.Contains(reply[start+1:i], `"`) {
		return start + 1
	}
	return i
}

// closedTooSoon reports whether rest, which follows a message, starts with what belongs inside it.
func closedTooSoon(rest string) bool {
	rest = strings.TrimLeft(rest, " \t")
	if rest != "" && strings.IndexByte(")]}", rest[0]) >= 0 {
		return true
	}
	return len(rest) > 1 && (rest[0] == '~' && isDigit(rest[1]) || rest[0] == ':' && 'a' <= rest[1] && rest[1] <= 'z')
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
