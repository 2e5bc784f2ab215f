package schema_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
	"github.com/aicl-go/aicl/vocab/schema"
)

func ExampleActions() {
	tools, _ := schema.ParseTools([]byte(`[{"name": "read", "inputSchema": {"type": "object", "required": ["path"],
		"properties": {"path": {"type": "string", "minLength": 1}, "lines": {"type": "integer"}}}}]`))
	source, warnings, _ := schema.Actions("fs", tools)
	fmt.Println(source.Terms[1])
	fmt.Println(warnings[0].Text)

	v, _ := vocab.New(source)
	arguments, _ := codec.ParsePlainJSON([]byte(`{"path": "/a", "lines": 1.5}`))
	object, _ := arguments.(*ast.Map)
	fmt.Println(v.Check(codec.CallForm(codec.HeadFor("fs", "read"), object))[0].Code)
	// Output:
	// (action fs:read :keys {lines (opt integer) path text})
	// read is not checked for minLength of path
	// sig-type
}

func convert(t *testing.T, list string) (actions, warnings string) {
	t.Helper()
	tools, err := schema.ParseTools([]byte(list))
	if err != nil {
		t.Fatal(err)
	}
	source, lost, err := schema.Actions("n", tools)
	if err == nil {
		_, err = vocab.New(source)
	}
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(source.Terms[1:]), lost.Error()
}

func TestSchemasBecomeTypes(t *testing.T) {
	const defs = `"$defs":{"a/b":{"properties":{"x":{"type":"boolean"}},"required":["x"]},"tree":{"type":"object","properties":{"next":{"$ref":"#/$defs/tree"}}}}`
	for _, c := range []struct{ schema, want, lost string }{
		{`true`, `any`, ""},
		{`{"type":["string","null"]}`, `(or text (in [null]))`, ""},
		{`{"type":"string","enum":["a","b c","true"]}`, `(in [a "b c" "true"])`, ""},
		{`{"type":"string","format":"date","pattern":"x"}`, `text`, "format, pattern of k"},
		{`{"type":"integer","minimum":1,"maximum":3}`, `(in [1 2 3])`, ""},
		{`{"type":"integer","minimum":-9223372036854775808,"maximum":9223372036854775807}`, `integer`, "maximum, minimum of k"},
		{`{"type":"number","exclusiveMinimum":0}`, `(range 0 null)`, "exclusiveMinimum of k"},
		{`{"type":"array","items":{"$ref":"#/$defs/a~1b"}}`, `(list {x bool})`, ""},
		{`{"type":"array","prefixItems":[{"type":"string"}],"items":{"type":"integer"}}`, `(list any)`, "items, prefixItems of k"},
		{`{"allOf":[{"$ref":"#/$defs/a~1b"},{"properties":{"y":{"anyOf":[{"type":"float"},{"type":"null"}]}}}]}`, `{x bool y (opt number)}`, ""},
		{`{"$ref":"#/$defs/tree"}`, `{next (opt any)}`, "the inside of k.next"},
		{`{"$ref":"other.json"}`, `any`, "$ref of k"},
		{`{"type":"object","additionalProperties":{"type":"integer"}}`, `(map integer)`, ""},
		{`{"type":"object","properties":{"x":{}},"additionalProperties":true}`, `(map any)`, "others are allowed"},
		{`{"properties":{"x":{}},"oneOf":[{"properties":{"y":{}}}]}`, `(map any)`, "oneOf of k"},
		{`{"type":"string","anyOf":[{"minLength":1}]}`, `text`, "anyOf of k"},
		{`{"type":"HashMap"}`, `any`, `the type "HashMap" of k`},
	} {
		got, lost := convert(t, `[{"name":"t","inputSchema":{"required":["k"],"properties":{"k":`+c.schema+`},`+defs+`}}]`)
		if got != "[(action n:t :keys {k "+c.want+"})]" || !strings.Contains(lost, c.lost) || (lost == "") != (c.lost == "") {
			t.Errorf("%s: got %s, %s", c.schema, got, lost)
		}
	}
}

func TestEachProvidersToolsAreRead(t *testing.T) {
	const input = `{"type":"object","properties":{"a":{"type":"number","description":"First."}}}`
	const want = `[(action n:sub :keys {a_ (opt number)} :notes {a_ "First."})]`
	for list, want := range map[string]string{
		`{"jsonrpc":"2.0","result":{"tools":[{"name":"sub","inputSchema":` + input + `}]}}`: want,
		`[{"type":"function","function":{"name":"sub","parameters":` + input + `}}]`:        want,
		`{"tools":[{"type":"function","name":"sub","parameters":` + input + `}]}`:           want,
		`[{"name":"sub","input_schema":` + input + `}]`:                                     want,
		`[{"type":"function","function":{"name":"año"}},{"type":"web_search"}]`:             `[(action n:a_xF1_o) (action n:web_search :keys any)]`,
	} {
		if got, _ := convert(t, list); got != want {
			t.Errorf("%s: got %s", list, got)
		}
	}
}

func TestASchemaThatDoublesIsCutShort(t *testing.T) {
	var defs []string
	for i := range 60 {
		defs = append(defs, fmt.Sprintf(`"%d":{"properties":{"x":{"$ref":"#/d/%[2]d"},"y":{"$ref":"#/d/%[2]d"},"z":{"$ref":"#/d/%[2]d"}}}`, i, i+1))
	}
	if _, lost := convert(t, `[{"name":"t","inputSchema":{"$ref":"#/d/0","d":{`+strings.Join(defs, ",")+`}}}]`); lost == "" {
		t.Error("nothing was named as unchecked")
	}
}

func TestWrongToolsAreRefused(t *testing.T) {
	for list, want := range map[string]string{
		`{"name":"t"}`:                  "no list of tools",
		`[{"name":"t","parameters":1}]`: "1:27: error bad-tools: tools[0].parameters is a map",
		`[{"description":"d"}]`:         "tools[0] has no name",
		`[{"name":"t"},{"name":"t"}]`:   "1:15: error bad-tools: the tool t is given twice",
	} {
		tools, err := schema.ParseTools([]byte(list))
		if err == nil {
			_, _, err = schema.Actions("n", tools)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", list, err)
		}
	}
}

func TestActionsBecomeToolsAndComeBack(t *testing.T) {
	v, err := vocab.Parse(`(fact n:paid) (action n:refund :gloss "Pay back." :args [(order text)] :ret {txn text}
		:keys {a_ (qty EUR) why (opt (in [late other])) parts (list {n (range 1 5)})} :notes {a_ "How much."})`)
	if err != nil {
		t.Fatal(err)
	}
	list, err := json.Marshal(schema.Tools(v))
	if err != nil {
		t.Fatal(err)
	}
	const want = `[(action n:refund :gloss "Pay back." :keys {a_ number order text parts (list {n (range 1 5)}) why (opt (in [late other]))} :notes {a_ "How much. In EUR."} :ret {txn text})]`
	if got, lost := convert(t, string(list)); got != want || lost != "" {
		t.Errorf("got %s, %s from %s", got, lost, list)
	}
}
