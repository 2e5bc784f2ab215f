package draft

import (
	"regexp"
	"strings"
	"sync"
)

// This file knows the markers that models put around their reasoning and their
// answer. They reach a reply when the server does not take them out.

// A tag is a known marker. The zero tag is none.
type tag struct {
	kind tagKind
	name string // the same in a tag that opens reasoning and in the one that closes it
	end  int
}

type tagKind int

const (
	noTag           tagKind = iota
	opensReasoning          // nothing is read until it is closed
	closesReasoning         // alone, it closes what the chat template opened
	opensAnswer             // what came before it, outside an answer, was reasoning
	closesAnswer            // or ends the model's turn
	neutral                 // says nothing about what is around it
)

// longestTag is how many bytes a marker can have.
const longestTag = 96

// specialTokens are the markers that have no XML tag's shape.
var specialTokens = [...]struct {
	kind       tagKind
	name, text string
}{
	{opensReasoning, "gpt-oss", "<|channel|>analysis<|message|>"}, {closesReasoning, "gpt-oss", "<|channel|>final<|message|>"},
	{opensReasoning, "gemma", "<|channel>"}, {closesReasoning, "gemma", "<channel|>"},
	{opensReasoning, "medgemma", "<unused94>"}, {closesReasoning, "medgemma", "<unused95>"},
	{opensReasoning, "mistral", "[THINK]"}, {closesReasoning, "mistral", "[/THINK]"},
	{opensReasoning, "kimi", "◁think▷"}, {closesReasoning, "kimi", "◁/think▷"},
	{opensReasoning, "kimi-k3", "<|open|>think<|sep|>"}, {closesReasoning, "kimi-k3", "<|close|>think<|sep|>"},
	{opensReasoning, "cohere", "<|START_THINKING|>"}, {closesReasoning, "cohere", "<|END_THINKING|>"},
	{opensReasoning, "apertus", "<|inner_prefix|>"}, {closesReasoning, "apertus", "<|inner_suffix|>"},
	{opensReasoning, "plamo", "<|plamo:begin_think:plamo|>"}, {closesReasoning, "plamo", "<|plamo:end_think:plamo|>"},
	{opensReasoning, "openthoughts", "<|begin_of_thought|>"}, {closesReasoning, "openthoughts", "<|end_of_thought|>"},
	{opensAnswer, "", "<|START_RESPONSE|>"}, {closesAnswer, "", "<|END_RESPONSE|>"},
	{opensAnswer, "", "<|START_TEXT|>"}, {closesAnswer, "", "<|END_TEXT|>"},
	{opensAnswer, "", "<|open|>response<|sep|>"}, {closesAnswer, "", "<|close|>response<|sep|>"}, {closesAnswer, "", "<|close|>message<|sep|>"},
	{opensAnswer, "", "<|begin_of_solution|>"}, {closesAnswer, "", "<|end_of_solution|>"},
	{opensAnswer, "", "<|begin_of_box|>"}, {closesAnswer, "", "<|end_of_box|>"},
	{opensAnswer, "", "[BEGIN FINAL RESPONSE]"}, {closesAnswer, "", "[END FINAL RESPONSE]"},
	{neutral, "", "<|start|>assistant"},
}

var (
	xmlTag = regexp.MustCompile(`^<(/?)([A-Za-z][\w:|-]*)(?: +[\w-]+=(?:"[^"<>]*"|[\w-]+))* *(/?)>`)
	// reasoningName finds the word in <think>, <seed:think>, <ifm|think_fast> or <inner_monologue>.
	reasoningName = regexp.MustCompile(`think|thought|reason|reflect|scratch|analysis|monologue`)
	answerName    = regexp.MustCompile(`^(?:(?:final_)?(?:answer|response)|final|output|reply|solution)$`)
	neutralName   = regexp.MustCompile(`^(?:aicl|code|pre|br|p)$`)
	endOfTurn     = regexp.MustCompile(`^<(?:\|(?:return|end|im_end|endoftext|end_of_text|eot|eot_id|end_of_msg|END_OF_TURN_TOKEN)\||` +
		`｜end▁of▁sentence｜|turn\||end_of_turn|/s|eos|seed:eos)>`)
)

func tagAt(text string, i int) tag {
	if c := text[i]; c != '<' && c != '[' && c != "◁"[0] {
		return tag{}
	}
	rest := text[i:min(len(text), i+longestTag)]
	for _, token := range specialTokens {
		if strings.HasPrefix(rest, token.text) {
			return tag{token.kind, token.name, i + len(token.text)}
		}
	}
	if rest[0] != '<' {
		return tag{}
	}
	if token := endOfTurn.FindString(rest); token != "" {
		return tag{kind: closesAnswer, end: i + len(token)}
	}
	parts := xmlTag.FindStringSubmatch(rest)
	if parts == nil {
		return tag{}
	}
	t := tag{name: strings.ToLower(parts[2]), end: i + len(parts[0])}
	switch closes, empty := parts[1] != "", parts[3] != ""; {
	case neutralName.MatchString(t.name):
		t.kind = neutral
	case empty:
		return tag{}
	case reasoningName.MatchString(t.name) && closes:
		t.kind = closesReasoning
	case reasoningName.MatchString(t.name):
		t.kind = opensReasoning
	case !answerName.MatchString(t.name):
		return tag{}
	case closes:
		t.kind = closesAnswer
	default:
		t.kind = opensAnswer
	}
	return t
}

// reasoningEnd returns where the reasoning that open starts is closed.
func reasoningEnd(text string, open tag) (end int, closed bool) {
	for i := open.end; i < len(text); i++ {
		if t := tagAt(text, i); t.kind == closesReasoning && t.name == open.name {
			return t.end, true
		}
	}
	return len(text), false
}

func hasClosingTag(text string) bool {
	for i := range len(text) {
		if tagAt(text, i).kind == closesReasoning {
			return true
		}
	}
	return false
}

// Some models mark their reasoning in words, as Granite 3 and Apriel do, and any may under a heading.
var (
	reasoningHeading = regexp.MustCompile(`(?i)^[#*_ ]*(?:here(?: is|'s| are) my )?(?:thinking|thoughts?|reasoning|analysis|scratchpad)(?: process| steps)?[*_]*(?::|\.\.\.|…|\s*$)`)
	answerHeading    = regexp.MustCompile(`(?i)^[#*_ ]*(?:here(?: is|'s) my )?(final )?(?:answer|response|reply|output)[*_]*(?::|\s*$)|^\.\.\.done thinking\.`)
)

// strippedChannels is what stands before gpt-oss's answer if the server drops its special tokens.
const strippedChannels = "assistantfinal"

// markerShapes match what looks like a marker in prose. A match that is wrong costs one correction.
var markerShapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(markerPatterns, "|")) })

var markerPatterns = []string{
	`<+[/|｜]*\pL[^<>@/\s]{0,40}(?: [^<>]{1,40})?/?>+`, // <plan>, <|aside|>, <<END PLAN>>
	`<!--|<[|｜][^<>\s]{1,40}>|<0x[[:xdigit:]]+>|\(/\pL\w{0,40}\)|💭`,
	`^\s*(?:\[\pL[^\[\]]{0,40}\]|[«‹《「『][^\s\d]{1,40}[»›》」』]|[-=~]{3,} ?\pL[\pL ]{0,40}[-=~]{3,}|<{3,}|>{3,}|/\pL\w{0,40})\s*$`, // on its own
	`\[+(?:/\pL[\w ]{0,40}|[A-Z][A-Z\d_ :]{2,40}|unused\d+)\]+`,                                                                 // [PLAN], [/plan]
	`\[\[[^\[\]]{1,40}\]\]|\{\{[^{}]{1,40}\}\}`,
	`[◁⟨〈〈⟦⟪【〔≪][^\s\d]{1,40}[▷⟩〉〉⟧⟫】〕≫]`,
	`[«‹《「『§¶†‡%#@=|{~$]+/\pL[\pL\d_]{0,40}[\pP\pS]+`, // a closing tag in other brackets
	`(?i:(?:[\[{«‹《「§]|[-=%@~:+|$]{2,} ?|###|` + "```" + `)(?:(?:begin|start|end)[ _-](?:of[ _-])?)?` +
		`(?:think(?:ing)?|thoughts?|reasoning|scratchpad)(?:[ _-](?:begin|start|end))?(?:[\]}»›》」§]| ?[-=#%@~+|$]{2,}|\s*$))`, // === END THINKING ===
}

// unknownMarker returns the bounds of the first marker in prose that is not quoted, or nil.
func unknownMarker(prose string) []int {
	if !strings.ContainsFunc(prose, isMarkerPunctuation) {
		return nil
	}
	for _, at := range markerShapes().FindAllStringIndex(prose, -1) {
		quoted := at[0] > 0 && at[1] < len(prose) && prose[at[0]-1] == prose[at[1]] && strings.IndexByte("`\"'", prose[at[1]]) >= 0
		if !quoted {
			return at
		}
	}
	return nil
}

func isMarkerPunctuation(r rune) bool { return r > '~' || strings.ContainsRune("<>[{-=*#%@~:+|$`/", r) }
