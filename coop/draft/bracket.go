package draft

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
)

// This file finds where the outermost brackets of a reply start and end. What is in them is the parser's business.

// A bracket is an outermost "(" with all that belongs to it.
type bracket struct {
	start, end    int
	look          look
	before, after string // the prose beside it, up to the line's end, a tag or another bracket
	bare          bool   // the reply has no prose at all
	bareQuote     int    // where a quote ends a string that was meant to go on, or 0
	fullWidth     bool   // it has such a round bracket outside its strings
}

// Models that write Chinese or Japanese may use these. They count as brackets here, so that no such message is lost.
const fullWidthOpen, fullWidthClose = "（", "）"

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
	_, width := utf8.DecodeRuneInString(reply[start:])
	b := bracket{start: start, look: lookOf(reply[start+width:])}
	isRemark := b.look == lookRemark
	depth, lastString := 0, 0 // where the last string ended
	for b.end = start; b.end < len(reply) && tagAt(reply, b.end).end == 0; {
		switch c := reply[b.end]; {
		case c == '"':
			end := stringEnd(reply, b.end, isRemark)
			if lastString > 0 && b.bareQuote == 0 && isQuotation(reply[lastString:b.end], reply[b.end:end]) {
				b.bareQuote = lastString - 1
			}
			b.end, lastString = end, end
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
		case strings.HasPrefix(reply[b.end:], fullWidthOpen):
			depth, b.end, b.fullWidth = depth+1, b.end+len(fullWidthOpen)-1, true
		case strings.HasPrefix(reply[b.end:], fullWidthClose):
			depth, b.end, b.fullWidth = depth-1, b.end+len(fullWidthClose)-1, true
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

// isQuotation reports whether gap, which stands between a string and the string next, was meant as a part of one with both.
func isQuotation(gap, next string) bool {
	if strings.ContainsAny(gap, "\r\n") {
		return false
	}
	first, _ := utf8.DecodeRuneInString(gap)
	if gap == "" || unicode.IsLetter(first) || unicode.IsDigit(first) {
		return true
	}
	isClosed := len(next) > 1 && strings.HasSuffix(next, `"`)
	switch word := gap[strings.LastIndexAny(gap, " \t")+1:]; {
	case word == "", strings.ContainsAny(word[len(word)-1:], "([{,:"), strings.ContainsAny(word[:1], ":($"):
		return false
	case strings.ContainsAny(word[len(word)-1:], ")]}"):
		return !isClosed
	}
	return true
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
		case t.kind == closesReasoning && t.end < len(reply) && isLineEnd(reply[t.end]):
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
