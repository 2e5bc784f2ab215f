package inspect

import (
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
	"github.com/aicl-go/aicl/vocab/schema"
)

// Explanations returns the codes of check, and then those of a bus, of drafts,
// of vocabularies and of what is converted.
func Explanations() []validate.Explanation {
	return slices.Concat(validate.Explanations(), refusalExplanations(), draftExplanations(), vocabularyExplanations(), conversionExplanations())
}

func explained(code diag.Code, summary, wrong, right string) validate.Explanation {
	return validate.Explanation{Code: code, Level: diag.Error, Summary: summary, Wrong: wrong, Right: right}
}

func vocabularyExplanations() []validate.Explanation {
	const ship = "(action ship :keys {mass (dim kg)})\n"
	return []validate.Explanation{
		explained(vocab.CodeFault, "A vocabulary has a fault, so that a word or rule would not work as meant. The examples are vocabularies.",
			ship+"(rule light :on (ship :mass $mass) :must (< $weight 1kg))", ship+"(rule light :on (ship :mass $mass) :must (< $mass 1kg))"),
	}
}

// conversionExplanations are of the inputs that are no transcripts.
func conversionExplanations() []validate.Explanation {
	const tool = `[{"name": "find", "inputSchema": {"type": "object", "properties": {"id": {"type": "string"%s}}}}]`
	const call = `[{"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "find", "input": {}}]},` + "\n"
	return []validate.Explanation{
		explained("bad-log", "From aicl import: the input is no chat log as OpenAI's or Anthropic's SDK saves one. The examples are chat logs.",
			call+` {"role": "tool", "tool_call_id": "c2", "content": "none"}]`, call+` {"role": "tool", "tool_call_id": "c1", "content": "none"}]`),
		explained(schema.CodeBadTools, "From aicl vocab --from-tools: the input is no list of tools, or a tool has no name of its own. The examples are such lists.",
			`[{"title": "find", "inputSchema": {"type": "object", "properties": {}}}]`, `[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}]`),
		{
			Code: schema.CodeUnchecked, Level: diag.Warning, Wrong: fmt.Sprintf(tool, `, "pattern": "^A"`), Right: fmt.Sprintf(tool, ""),
			Summary: "From aicl vocab --from-tools: a schema says what no type can, so calls are not held to it. Where it matters, write a rule. The examples are lists of tools.",
		},
		explained(codec.CodeShape, "From codec.Unmarshal in a Go program: a term does not fit the value that it is read into. The examples are read into a struct{ Count int }.",
			`{count "3"}`, "{count 3}"),
	}
}

func refusalExplanations() []validate.Explanation {
	const accepted = "(do #a.1 @a>@b (ci:build web))\n(ok #b.1 @b>@a ^a.1)\n"
	const retract = "(retract #a.2 @a>@b ^a.1 :why (ci:obsolete))"
	return []validate.Explanation{
		explained(bus.CodeTooLarge, "A bus refuses a message of more than 1,000,000 bytes of canonical text. Store the content as a blob.",
			`(tell #a.1 @a>@b "…a million letters…")`,
			`(tell #a.1 @a>@b (blob sha256:cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0 :bytes 1000000))`),
		explained(bus.CodeAtSkew, "A relay refuses a message whose :at is further from its clock than --skew allows. Take :at from a clock, or leave it out.",
			"(tell #a.1 @a>@b true :at 2001-01-01T00:00Z)", "(tell #a.1 @a>@b true)"),
		explained(bus.CodeRetractClosed, "A bus refuses to retract a do that is closed, so that of a done and a retract only the first counts.",
			accepted+"(done #b.2 @b>@a ^a.1)\n"+retract, accepted+retract),
	}
}

func draftExplanations() []validate.Explanation {
	const asked = "(ask #a.1 @a>@b (ci:green web))\n"
	const askedTwice = asked + "(ask #c.1 @c>@b (ci:green api))\n"
	const last = " The last line below is from @b."
	return []validate.Explanation{
		explained(draft.CodeNoMessage, "A model's reply holds no message."+last, asked+"Yes, it is.", asked+"(T true)"),
		explained(draft.CodeUnknownMarker, "A model's reply has a marker that is not known, so its reasoning could pass for a message."+last,
			asked+"<|muse|>(T false)<|speak|>(T true)", asked+"(T true)"),
		explained(draft.CodeWrapped, "A model's reply is JSON or a tool call, and not messages."+last, asked+`{"reply": "(T true)"}`, asked+"(T true)"),
		explained(draft.CodeForeignHeader, "A model wrote a header with another agent as the sender."+last,
			asked+"(T c.1>a ^a.1 true)", asked+"(T true)"),
		explained(draft.CodeWhichMessage, "A draft could answer no open message, or more than one."+last,
			askedTwice+"(T true)", askedTwice+"(T ^a.1 true)"),
		explained(draft.CodeWhichReceiver, "A draft does not say which of several agents it is for, or names one that is not there."+last,
			askedTwice+"(D (ci:build web))", askedTwice+"(D >a (ci:build web))"),
	}
}
