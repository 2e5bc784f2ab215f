package chatlog_test

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/cmd/aicl/internal/chatlog"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

var options = chatlog.Options{Namespace: "s", Fails: regexp.MustCompile("^Error")}

var logs = []struct{ name, log, want string }{
	{"OpenAI, as model_dump saves it", `[{"role":"developer","content":"x"},
{"role":"user","content":[{"type":"text","text":"Hi"},{"type":"image_url","image_url":{"url":"u"}}]},
{"role":"assistant","content":null,"refusal":null,"annotations":[],"audio":null,"function_call":null,"reasoning_content":"hm","tool_calls":[
 {"id":"c","type":"function","function":{"name":"add","arguments":"{\"a\":12345678901234567891}"}},{"id":"c","type":"custom","custom":{"name":"run it","input":"ls"}}]},
{"role":"tool","tool_call_id":"c","content":" {\"n\":[1]}"},{"role":"tool","tool_call_id":"c","content":[{"type":"text","text":"Error: no"}]},
{"role":"assistant","refusal":"No.","tool_calls":null}]`, `(tell #user.1 @user>@assistant (nl und "Hi"))
; left out a part of type "image_url", at 2:55 of the log
(do #assistant.call-1 @assistant>@s (s:add :a_ 12345678901234567891))
(do #assistant.call-2 @assistant>@s (s:run_x20_it :input "ls"))
; left out the member "reasoning_content", at 3:122 of the log
(ok #s.ok-1 @s>@assistant ^assistant.call-1)
(done #s.done-1 @s>@assistant ^assistant.call-1 {n [1]})
(ok #s.ok-2 @s>@assistant ^assistant.call-2)
(fail #s.fail-2 @s>@assistant ^assistant.call-2 :code internal :why (nl und "Error: no"))
(tell #assistant.1 @assistant>@user (nl und "No."))
`},
	{"Anthropic", `{"system":"x","messages":[{"role":"assistant","content":[{"type":"thinking","thinking":"hm"},
{"type":"server_tool_use","id":"w","name":"web_search","input":{"query":"q"}},{"type":"web_search_tool_result","tool_use_id":"w","content":[{"type":"web_search_result"}]},
{"type":"tool_use","id":"t","name":"go","input":{}}]},
{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","status":"running"},{"type":"tool_result","tool_use_id":"t","is_error":true}]}]}`,
		`; left out a part of type "thinking", at 1:58 of the log
(do #assistant.call-1 @assistant>@s (s:web_search :query "q"))
(ok #s.ok-1 @s>@assistant ^assistant.call-1)
(done #s.done-1 @s>@assistant ^assistant.call-1 [{type "web_search_result"}])
(do #assistant.call-2 @assistant>@s (s:go))
; left out an interim result, at 4:27 of the log
(ok #s.ok-2 @s>@assistant ^assistant.call-2)
(fail #s.fail-2 @s>@assistant ^assistant.call-2 :code internal :why (nl und ""))
`},
	{"a message a line, old functions and items of Responses", `{"role":"assistant","function_call":{"name":"f","arguments":""}}
{"role":"function","name":"f","content":"[cut"}
{"type":"function_call","call_id":"c","name":"g","arguments":"{\"k\":"}`, `(do #assistant.call-1 @assistant>@s (s:f))
(ok #s.ok-1 @s>@assistant ^assistant.call-1)
(done #s.done-1 @s>@assistant ^assistant.call-1 "[cut")
; kept "arguments" that are no JSON object as they are, at 3:1 of the log
(do #assistant.call-2 @assistant>@s (s:g "{\"k\":"))
`},
	{"JSON that is no term", `{"role":"assistant","function_call":{"name":"f"}}
{"role":"function","name":"f","content":"{\"k\":1,\"k\":2}"}`, `(do #assistant.call-1 @assistant>@s (s:f))
(ok #s.ok-1 @s>@assistant ^assistant.call-1)
; kept a result as a string, as its JSON has a member twice or is beyond a term's limits, at 2:27 of the log
(done #s.done-1 @s>@assistant ^assistant.call-1 "{\"k\":1,\"k\":2}")
`},
	{"an array of logs", "\ufeff" + `[{"messages":[]},[{"role":"user","content":"b"}]]`, "--\n(tell #user.1 @user>@assistant (nl und \"b\"))\n"},
}

func TestLogsBecomeTranscripts(t *testing.T) {
	for _, c := range logs {
		read, err := chatlog.Read(strings.NewReader(c.log), options)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if got := string(bytes.Join(read.Transcripts, []byte("--\n"))); got != c.want || len(read.Notes) != strings.Count(got, "; ") {
			t.Errorf("%s: got %d notes and\n%s", c.name, len(read.Notes), got)
		}
	}
}

func TestAWrongLogNamesTheLineAndTheMember(t *testing.T) {
	for log, want := range map[string]string{
		``:                                              "the input is empty",
		`{"mesages":[]}`:                                `1:1: error bad-log: this is no chat log: it has no "messages"`,
		"[]\n[{\"content\":\"x\"}]":                     "2:2: error bad-log: messages[0] needs role",
		"[]\n[{\"role\":\"user\"":                       "2:1: error incomplete",
		`[{"role":"usr"}]`:                              `messages[0].role "usr" is unknown; did you mean user?`,
		`[{"role":"user","content":7}]`:                 "1:27: error bad-log: messages[0].content is a string or an array of parts, not 7",
		`[{"role":"tool","content":""}]`:                "messages[0] needs tool_call_id",
		`[{"role":"user"},7]`:                           "messages[1] is an object, not 7",
		`[{"role":"tool","tool_call_id":"c"}]`:          `messages[0].tool_call_id "c" names no open call`,
		`[{"role":"user","content":[{"type":"text"}]}]`: "messages[0].content[0] needs text",
		`[{"role":"assistant","tool_calls":[{"id":"c","function":{}}]}]`: "messages[0].tool_calls[0].function needs name",
	} {
		if read, err := chatlog.Read(strings.NewReader(log), options); read != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", log, err, want)
		}
	}
}

// FuzzRead holds whatever is imported to being a transcript without an error.
func FuzzRead(f *testing.F) {
	for _, c := range logs {
		f.Add(c.log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		read, err := chatlog.Read(strings.NewReader(log), options)
		if err != nil {
			return
		}
		for _, text := range read.Transcripts {
			terms, err := codec.Parse(string(text))
			if err != nil {
				t.Fatalf("%v in\n%s", err, text)
			}
			checked := validate.New(validate.Options{})
			for _, term := range terms {
				m, _ := ast.AsMessage(term)
				if found := checked.Add(m); found.HasErrors() {
					t.Fatalf("%v in\n%s", found, text)
				}
			}
		}
	})
}

func TestATranscriptIsToldThatItNeedsNoImport(t *testing.T) {
	_, err := chatlog.Read(strings.NewReader("(tell #a.1 @a>@b true)"), options)
	if faults, _ := errors.AsType[diag.List](err); len(faults) != 1 || !strings.Contains(faults[0].Help, "needs no import") {
		t.Errorf("got %#v", err)
	}
}
