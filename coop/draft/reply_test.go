package draft_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/diag"
)

var readable = []struct{ name, reply, want string }{
	{"bare", `(T ^a.1 true)`, `(T ^a.1 true)`},
	{"two", "(K)\n(Z finished)", `(K) (Z finished)`},
	{"two on a line", "(ok) (done)", `(K) (Z)`},
	{"over several lines", "(tell\n  ^a.1 ; it's \"sure\n  {$t 4C})", `(T ^a.1 {$t 4C})`},
	{"as saved", "\uFEFF(K)\r\n(Z)\r\n", `(K) (Z)`},
	{"tempting reasoning", "<think>I could send\n(T ^a.1 false)\n</think>\n(T ^a.1 true)", `(T ^a.1 true)`},
	{"only the closing tag", "Maybe:\n(T ^a.1 false)\nNo.</think>(T ^a.1 true)", `(T ^a.1 true)`},
	{"closing tag after an open bracket", "(T ^a.1 (not </think> (T true)", `(T true)`},
	{"closing tag after an open string", "(T \"abc</think>\n(T true)", `(T true)`},
	{"closing tag in a remark", "(T false)\n(a 5\" disk </think> (T true)", `(T true)`},
	{"closing tag quoted in reasoning", "<think>(T \"</think>\")\n(T false)\n</think>\n(T true)", `(T true)`},
	{"reasoning between messages", "(K)\n<Thinking>\n(N :w x)\n</Thinking>\n(Z)", `(K) (Z)`},
	{"square tags", "[THINK](T false)[/THINK](T [think])", `(T [think])`},
	{"channels", "<|channel|>analysis<|message|>Maybe\n(T false)\n<|end|><|start|>assistant<|channel|>final<|message|>(T true)<|return|>", `(T true)`},
	{"special tokens", "<|begin_of_thought|>\n(T false)\n<|end_of_thought|>\n(T true)", `(T true)`},
	{"tags with a prefix", "<seed:think>\n(T false)\n</seed:think>\n(T true)", `(T true)`},
	{"an answer's tags", "I could say\n(T false)\n<answer>(K)</answer>\n<answer>(Z)</answer><|im_end|>", `(K) (Z)`},
	{"a final answer", "I could say\n(T false)\n**Final answer:**\n```aicl\n(T true)\n```", `(T true)`},
	{"a heading of reasoning, and then only messages", "Reasoning: it is up.\n(K)\n(Z)\n", `(K) (Z)`},
	{"a heading of reasoning after the message", "(T true)\nReasoning: it is up.", `(T true)`},
	{"unknown markers in a string", `(T "<|aside|> [PLAN] <tool_call> {\"a\": 1} ⟦x⟧ （K） === END THINKING ===")`, `(T "<|aside|> [PLAN] <tool_call> {\"a\": 1} ⟦x⟧ （K） === END THINKING ===")`},
	{"unknown markers in reasoning", "<think><aside>(T false)</aside></think>(T [PLAN] (< a b) (> a b))", `(T [PLAN] (< a b) (> a b))`},
	{"prose that only resembles markers", "See <https://a.test/b>, [1], `<div>` and /tmp/x. 1 < 2 -> 3 > 2 <3（好的）\n(T true)", `(T true)`},
	{"JSON beside a message", "I got {\"said\": \"(T false)\"} back.\n(T true)", `(T true)`},
	{"strings close together", `(T (f"a"(g)"b" :x"c" :y"d"))`, `(T (f "a" (g) "b" :x "c" :y "d"))`},
	{"fence", "```aicl\n(T true)\n```", `(T true)`},
	{"fence on the line", "```(T true)```", `(T true)`},
	{"fence in a string", "```\n(Z \"```html\\n<p>`x`</p>\\n```\")\n```", "(Z \"```html\\n<p>`x`</p>\\n```\")"},
	{"tags in a string", `(T "<think>a</think> (K) </think>")`, `(T "<think>a</think> (K) </think>")`},
	{"brackets in a string", `(T ")) \" (K) ;")`, `(T ")) \" (K) ;")`},
	{"prose", "Sure! Here's my answer: (T true) Hope that helps :)", `(T true)`},
	{"prose with brackets", "Okay (no problem), it's done (ok) [see (A) and (B is better)]:\n(T true)\n(A note: that's all.)\n(tell me if not)", `(T true)`},
	{"prose that is never closed", "Sorry :( here; it's 5\" (roughly\n(T true)", `(T true)`},
	{"frown on the line", "Sorry :( (N :w busy)", `(N :w busy)`},
	{"a message that is only mentioned", "You sent (A a.1>b (up)), so:\n`(T true)`\n- (T ...) means tell", `(T true)`},
	{"only inside a sentence", "I answer (T ^a.1 true) because it is up.", `(T ^a.1 true)`},
	{"prose between messages", "First: (K)\nThen I work.\n2. (Z 3) Anything else?", `(K) (Z 3)`},
	{"comments", "; (T false)\n(T true) ; or (T null)", `(T true)`},
	{"words alone", "(tell all is well)", `(T all is well)`},
	{"words beside a message", "```\n(K)\n(tell all is well)\n(A b)\n```", `(K) (T all is well) (A b)`},
	{"words beside a message, after reasoning", "Hm.</think>(X)\n(tell all is well)", `(X) (T all is well)`},
	{"a done in words, amid prose", "Sure:\n(ok)\n(done finished)\n(tell me if not)", `(K) (Z finished)`},
	{"a remark beside a message", "(T true)\n(see above)", `(T true)`},
	{"exact values", `(T 9007199254740993 "東京")`, `(T 9007199254740993 "東京")`},
}

var unreadable = []struct {
	name, reply string
	code        diag.Code
}{
	{"empty", "", draft.CodeNoMessage},
	{"blank", " \n```\n```\n", draft.CodeNoMessage},
	{"prose alone", "Thanks (really), that's all (ok).", draft.CodeNoMessage},
	{"reasoning alone", "<think>(T true)</think>", draft.CodeNoMessage},
	{"reasoning alone, closing tag", "(T true)\n</think>\n", draft.CodeNoMessage},
	{"reasoning never closed", "<think>\n(T true)\n", codec.CodeIncomplete},
	{"reasoning closed by another tag", "<think>\n</reasoning>\n(T true)\n", codec.CodeIncomplete},
	{"no final channel", "<|channel|>analysis<|message|>\n(T true)\n<|end|>", codec.CodeIncomplete},
	{"a message after the end of the turn", "(T false)<|end|>(T true)", draft.CodeUnknownMarker},
	{"cut off", "(T ^a.1 {$t 18", codec.CodeIncomplete},
	{"cut off after a whole one", "(K)\n(Z (coop:artifact a :content \"<p>", codec.CodeIncomplete},
	{"cut off in the head", "(K)\n(don", codec.CodeIncomplete},
	{"cut off at the bracket", "(K)\n(", codec.CodeIncomplete},
	{"cut off with a tag in the string", `(T "after </think> send (K)`, codec.CodeIncomplete},
	{"cut off around an act", "(D (x) :if (done (ref #a.1))", codec.CodeIncomplete},
	{"closed too soon", "(T (up)) :src ping)", codec.CodeSyntax},
	{"confidence outside", "(T true) ~0.9", codec.CodeSyntax},
	{"one bad among good", "(K)\n(Z {$a})", codec.CodeSyntax},
	{"mistyped act", "(tel ^a.1 true)", codec.CodeSyntax},
	{"an act inside no message", "(if (done (ref #a.1)) x)", codec.CodeSyntax},
}

func written(t testing.TB, drafts ...*ast.Message) string {
	t.Helper()
	var lines []string
	for _, d := range drafts {
		line, err := codec.Style{Dense: true}.AppendDraft(nil, d)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(line))
	}
	return strings.Join(lines, " ")
}

func findings(err error) diag.List {
	list, _ := errors.AsType[diag.List](err)
	return list
}

func TestReadFindsTheMessages(t *testing.T) {
	for _, c := range readable {
		drafts, err := draft.Read(c.reply)
		if got := written(t, drafts...); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
}

func TestReadNeverGuesses(t *testing.T) {
	for _, c := range unreadable {
		if drafts, err := draft.Read(c.reply); drafts != nil || !findings(err).Has(c.code) {
			t.Errorf("%s: got %s, %v; want %s", c.name, written(t, drafts...), err, c.code)
		}
	}
}

func TestEveryCutOfAMessageIsRefused(t *testing.T) {
	const lead, message = "<think>(T false)</think>Here:\n```\n", "(done ^a.1 (coop:artifact x :content \"a) (K) ```\" :data (done (ref #a.1))))"
	for end := range len(lead + message) {
		if drafts, err := draft.Read((lead + message)[:end]); err == nil {
			t.Errorf("%q gave %s", (lead + message)[:end], written(t, drafts...))
		}
	}
}

func TestErrorsPointIntoTheReply(t *testing.T) {
	_, err := draft.Read("<think>\n</think>\nVoilà: (T {$a 1 $a 2})")
	if list := findings(err); len(list) != 1 || list[0].Place.Pos != (ast.Pos{Line: 3, Column: 17}) {
		t.Errorf("got %v", err)
	}
}

func TestLongReplies(t *testing.T) {
	const size = 1 << 20
	long := strings.Repeat("x", size)
	drafts, err := draft.Read(`(T "` + long + `")`)
	if err != nil || drafts[0].Body[0].(*ast.String).Value != long {
		t.Errorf("a line of 1 MiB: %v", err)
	}
	for _, unit := range []string{"(", "(a) ", "(x\n", " ;", "a ;", "<think", `("`, `(a "\"`, ":( ", "[", "（", "a\n", `{"a":`} {
		if drafts, err := draft.Read(strings.Repeat(unit, size/8/len(unit)) + "\n(K)"); err != nil || written(t, drafts...) != "(K)" {
			t.Errorf("after much %q: %.200v", unit, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readable {
		f.Add(c.reply)
	}
	for _, c := range unreadable {
		f.Add(c.reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		drafts, err := draft.Read(reply)
		if (err == nil) != (len(drafts) > 0) || err != nil && findings(err) == nil {
			t.Fatalf("%d drafts, and %v", len(drafts), err)
		}
		for _, d := range drafts {
			line, err := codec.Style{Dense: true}.AppendDraft(nil, d)
			if err != nil {
				continue // such as a capital for a head
			}
			if again, err := draft.Read(string(line)); err != nil || written(t, again...) != string(line) {
				t.Fatalf("%s reads back as %s, %v", line, written(t, again...), err)
			}
		}
		if !strings.Contains(strings.ToLower(reply), "/think") {
			if drafts, err := draft.Read("<think>" + reply + "</think>(X)"); err != nil || written(t, drafts...) != "(X)" {
				t.Fatalf("as reasoning it gave %s, %v", written(t, drafts...), err)
			}
		}
	})
}

const privateDraft = "My limit is 120. I could write\n(P (sale 120EUR))\nbut I start low.\n"

func TestKnownReasoningIsDropped(t *testing.T) {
	for _, markers := range [][2]string{
		{"<|channel>thought\n", "<channel|>"}, {"", "<channel|>"}, {"<unused94>thought\n", "<unused95>"}, {"◁think▷", "◁/think▷"},
		{"<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"}, {"<|inner_prefix|>", "<|inner_suffix|>"},
		{"<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"}, {"<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"},
		{"<mm:think>", "</mm:think>"}, {"<ifm|think_fast>", "</ifm|think_fast>"}, {"<longcat_think>", "</longcat_think>"},
		{`<think effort="low">`, "</think><response>"}, {"analysis", "assistantfinal"}, {"Here are my reasoning steps:\n", "[BEGIN FINAL RESPONSE]"},
		{"Here is my thought process:\n", "Here is my response: "}, {"## Thinking\n", "## Response\n"}, {"Thinking...\n", "...done thinking.\n"},
	} {
		drafts, err := draft.Read(markers[0] + privateDraft + markers[1] + "(P (sale 80EUR))")
		if got := written(t, drafts...); got != "(P (sale 80EUR))" {
			t.Errorf("%q: got %s, %v", markers, got, err)
		}
	}
}

func TestNothingIsReadAmidUnknownMarkers(t *testing.T) {
	for _, markers := range [][2]string{
		{"<ctrl1>", "<ctrl2>"}, {"<|aside|>", "<|/aside|>"}, {"", "</ponder>"}, {"<｜plan▁begin｜>", ""}, {"<|content_thinking|>", "<|end_message|>"},
		{" to=self<|message|>", "<|eom|>"}, {"[unused16]", "[unused17]"}, {"[PLAN]", "[/PLAN]"}, {"[plan]", "[/plan]"}, {"[[aside]]", ""}, {"{{aside}}", ""},
		{"⟦plan⟧", "⟦end⟧"}, {"【思考】", "【回答】"}, {"«plan»", "«/plan»"}, {"<!--", "-->"}, {"<<BEGIN PLAN>>", ""}, {"<details open>", ""},
		{"=== THINKING ===\n", "=== ANSWER ===\n"}, {"```thinking\n", "```\n"}, {"thought\n", ""}, {"**Reasoning:**\n", ""}, {"; <aside>\n", ""}, {"", "(so </aside>\n"},
		{"[ponder]\n", "[end ponder]\n"}, {"<<<\n", ""}, {"", ">>>\n"}, {"(thinking)\n", "(/thinking)\n"}, {"--- private ---\n", "--- public ---\n"},
		{"/think\n", ""}, {"💭 ", ""}, {"<0x01>", "<0x02>"}, {"<|1|>", "<|2|>"}, {"«ponder»\n", "«end»\n"},
	} {
		if drafts, err := draft.Read(markers[0] + privateDraft + markers[1] + "(P (sale 80EUR))"); !findings(err).Has(draft.CodeUnknownMarker) {
			t.Errorf("%q: got %s, %v", markers, written(t, drafts...), err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for cause, replies := range map[string][]string{
		"bare quote": {
			`(T "she said "rain" and left")`, `(Z (a :content "er sagte „ja" und ging"))`, `(Z (a :content "<a href="#top">up</a>" :mime "text/html"))`,
			`(Z (a :content "{"a": 1}"))`, `(T "a 5" (thin) disk")`, `(T "say ""hi"" now")`, `(T "他说"好"了")`,
		},
		"full-width": {"（K）", "(K)\n（Z 1）", "(K）\n(Z 1)", "(Z (a 1））", "好的：\n（T ^a.1 （up））", "(T ［1］)"},
		"JSON": {
			`{"message": "(T true)"}`, "```json\n{\n  \"reply\": \"(K)\\n(Z \\\"a\\\")\"\n}\n```", `{"act": "tell", "body": true}`,
			`["(K)", "(Z)"]`, `"(K)\n(Z \"a\")"`, `{"message": "(Z "a")"}`,
		},
		"tool call": {`<tool_call>{"name": "send", "arguments": {"text": "(K)"}}</tool_call>`, "<tool_call>\n(K)\n</tool_call>", `[TOOL_CALLS]send{"text": "(K)"}`, "<function=send>(K)</function>"},
	} {
		for _, reply := range replies {
			if drafts, err := draft.Read(reply); err == nil || !strings.Contains(findings(err)[0].Text, cause) {
				t.Errorf("%s: got %s, %v; want %s", reply, written(t, drafts...), err, cause)
			}
		}
	}
}
