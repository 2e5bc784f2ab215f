package draft

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// A scanner goes through a reply once, and sorts it into reasoning, prose and brackets.
type scanner struct {
	reply string
	found []bracket // those outside reasoning and comments

	proseStart int  // where the prose that is being read began
	follows    bool // that prose follows the last bracket
	hasProse   bool

	answers   int   // how many of found stood in answers that were closed
	ended     []int // the tag that closed the answer or the turn, unless another answer was opened
	heading   []int // the heading of reasoning that no heading of an answer has followed
	unknown   []int // the first marker that is not known
	skippedAt int   // 1 + where the first JSON value starts
}

// findBrackets returns the brackets that may be messages, or why nothing can be read from the reply.
func findBrackets(reply string) ([]bracket, error) {
	s := scanner{reply: reply}
	for i := 0; i < len(reply); {
		var err error
		if i, err = s.step(i); err != nil {
			return nil, err
		}
	}
	s.endProse(len(reply), len(reply))
	s.hasProse = s.hasProse || slices.ContainsFunc(s.found, func(b bracket) bool { return b.look == lookRemark && b.act(reply) == 0 })
	for i := range s.found {
		s.found[i].bare = !s.hasProse
	}
	return s.found, s.fault()
}

// step reads what starts at i, and returns where that ends.
func (s *scanner) step(i int) (int, error) {
	reply := s.reply
	if t := tagAt(reply, i); t.kind != noTag {
		return s.readTag(i, t)
	}
	if i == 0 || isLineEnd(reply[i-1]) {
		s.readHeading(i)
	}
	switch c := reply[i]; {
	case isLineEnd(c):
		s.endProse(i, i+1)
	case c == 'a' && strings.HasPrefix(reply[i:], strippedChannels):
		return s.readTag(i, tag{kind: closesReasoning, end: i + len(strippedChannels)})
	case c == ';' && strings.TrimRight(reply[s.proseStart:i], " \t") == "":
		end := commentEnd(reply, i)
		s.endProse(i, end)
		s.noteMarker(i, end)
		return end, nil
	case c == '(' && !isFrown(reply, i), strings.HasPrefix(reply[i:], fullWidthOpen) && lookOf(reply[i+len(fullWidthOpen):]) != lookRemark:
		return s.readBracket(i), nil
	case c == '{' || c == '[' || c == '"':
		return s.skipJSON(i)
	}
	return i + 1, nil
}

func (s *scanner) readTag(i int, t tag) (int, error) {
	end := t.end
	if t.kind == opensReasoning {
		var closed bool
		if end, closed = reasoningEnd(s.reply, t); !closed {
			return 0, refuse(codec.CodeIncomplete, ast.Pos{}, "reason less, close the tag, and then write the message", "the reply stops inside its reasoning")
		}
	}
	s.endProse(i, end)
	switch t.kind {
	case closesReasoning:
		*s = scanner{reply: s.reply, proseStart: end}
	case opensAnswer:
		s.openAnswer()
	case closesAnswer:
		if s.ended == nil && strings.HasPrefix(s.reply[i:], "</") {
			s.answers = len(s.found)
		}
		s.ended = []int{i, end}
	}
	return end, nil
}

func (s *scanner) openAnswer() {
	s.found, s.follows, s.hasProse, s.ended, s.heading = s.found[:s.answers], false, false, nil, nil
}

// readHeading looks at the line that starts at i. Its words stay prose.
func (s *scanner) readHeading(i int) {
	line, _, _ := strings.Cut(s.reply[i:min(len(s.reply), i+longestTag)], "\n")
	if heading := reasoningHeading.FindString(line); heading != "" && s.heading == nil {
		s.heading = []int{i, i + len(heading)}
	} else if parts := answerHeading.FindStringSubmatch(line); parts != nil {
		after := strings.TrimPrefix(strings.TrimLeft(s.reply[i+len(parts[0]):], markup+"\r\n"), "aicl")
		switch isFinal := parts[1] != "" && strings.HasPrefix(strings.TrimLeft(after, "\r\n"), "("); {
		case isFinal:
			s.openAnswer()
		case s.heading != nil:
			s.found = slices.DeleteFunc(s.found, func(b bracket) bool { return b.start > s.heading[0] })
			s.answers, s.heading = min(s.answers, len(s.found)), nil
		}
	}
}

func (s *scanner) readBracket(i int) int {
	b := bracketAt(s.reply, i)
	b.before = s.endProse(i, b.end)
	text := s.reply[b.start:b.end]
	if b.look != lookMessage && hasClosingTag(text) {
		s.found, s.answers = nil, 0
	}
	if b.look == lookRemark && !strings.Contains(text, `"`) && (strings.Contains(text, "<") || strings.HasPrefix(text, "(/")) {
		s.noteMarker(b.start, b.end)
	}
	if b.look == lookMessage && s.unknown == nil {
		s.unknown = s.ended // what came before that tag may have been reasoning, and so may this
	}
	s.found, s.follows = append(s.found, b), true
	return b.end
}

// endProse returns the prose that ends at end. The next starts at next.
func (s *scanner) endProse(end, next int) string {
	text := s.reply[s.proseStart:end]
	if s.follows && len(s.found) > 0 {
		s.found[len(s.found)-1].after = text
	}
	s.noteMarker(s.proseStart, end)
	s.proseStart, s.follows, s.hasProse = next, false, s.hasProse || isProse(text)
	return text
}

func (s *scanner) noteMarker(start, end int) {
	if s.unknown != nil {
		return
	}
	if at := unknownMarker(s.reply[start:end]); at != nil {
		s.unknown = []int{start + at[0], start + at[1]}
	}
}

// jsonStart matches an object, a list of strings or objects, and a string in which a message is escaped.
var jsonStart = regexp.MustCompile(`^(?:(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"\(|"\([^"\n]*\\)`)

// skipJSON passes over JSON that starts at i, as a message in one of its strings is not meant as it stands.
func (s *scanner) skipJSON(i int) (int, error) {
	if !jsonStart.MatchString(s.reply[i:min(len(s.reply), i+lookAhead)]) {
		return i + 1, nil
	}
	if s.skippedAt == 0 {
		s.skippedAt = i + 1
	}
	var value json.RawMessage
	if json.NewDecoder(strings.NewReader(s.reply[i:min(len(s.reply), i+s.jsonRoom(i))])).Decode(&value) != nil {
		return i + 1, nil
	}
	s.endProse(i, i+len(value))
	s.hasProse = true
	return i + len(value), nil
}

// jsonRoom lets only the first JSON value be of any length, so that many broken ones take linear time.
func (s *scanner) jsonRoom(i int) int {
	if s.skippedAt == i+1 {
		return len(s.reply)
	}
	return 4 * lookAhead
}

var toolCallName = regexp.MustCompile(`(?i)tool|function|invoke|action|python_tag`)

// fault returns why the brackets cannot be trusted, if so.
func (s *scanner) fault() error {
	const plainly = "write only the messages, as plain text, each on a line of its own"
	marker := s.unknown
	if marker == nil && s.reasonsOn() {
		marker = s.heading
	}
	if marker != nil {
		// The marker may hold words of the reasoning, so it stands in the help, which only the model is shown.
		text := diag.Shorten(strings.TrimSpace(s.reply[marker[0]:marker[1]]))
		if toolCallName.MatchString(text) {
			return refuse(CodeWrapped, positionOf(s.reply, marker[0]), "call no tool, and leave out "+text+" and any JSON; "+plainly, "the reply is wrapped in a tool call")
		}
		return refuse(CodeUnknownMarker, positionOf(s.reply, marker[0]), "leave out "+text+", other markers and all reasoning; "+plainly,
			"the reply has a marker that leaves it unclear what is reasoning and what is to be sent")
	}
	standsApart := func(b bracket) bool { return b.look != lookRemark && !strings.Contains(b.before, `"`) }
	if s.skippedAt > 0 && !slices.ContainsFunc(s.found, standsApart) {
		return refuse(CodeWrapped, positionOf(s.reply, s.skippedAt-1), "use no JSON around a message; "+plainly, "the reply is JSON, not messages")
	}
	return nil
}

// reasonsOn reports whether, under a heading of reasoning, words follow a message that stands apart.
func (s *scanner) reasonsOn() bool {
	if s.heading == nil {
		return false
	}
	after := slices.DeleteFunc(slices.Clone(s.found), func(b bracket) bool { return b.start < s.heading[0] })
	messages := mostCertain(s.reply, after)
	for i, b := range messages {
		end := len(s.reply)
		if i+1 < len(messages) {
			end = messages[i+1].start
		} else if s.ended != nil {
			end = max(b.end, s.ended[0])
		}
		if strings.ContainsFunc(s.reply[b.end:end], unicode.IsLetter) {
			return true
		}
	}
	return false
}

func positionOf(text string, offset int) ast.Pos {
	before := text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return ast.Pos{Line: uint32(1 + strings.Count(before, "\n")), Column: uint32(1 + utf8.RuneCountInString(line))}
}

// isProse reports whether text is more than white space or a fence.
func isProse(text string) bool {
	text = strings.Trim(text, " \t\uFEFF")
	return text != "" && !strings.HasPrefix(text, "```")
}
