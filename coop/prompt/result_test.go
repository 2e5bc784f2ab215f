package prompt_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/prompt"
	"github.com/aicl-go/aicl/vocab"
)

func TestResultsAsTheyAreShown(t *testing.T) {
	for result, want := range map[string]string{
		`{id "A1" n "7" ok "true" name "Mia Li"}`:     `{id A1 n "7" name "Mia Li" ok "true"}`,
		`[{a 1 b "x" c 3} {c 6 a 4 b "y"}]`:           `(data:table [a b c] [[1 x 3] [4 y 6]])`,
		`[{a 1 b 2 c 3} {a 4 b 5 d 6}]`:               `[{a 1 b 2 c 3} {a 4 b 5 d 6}]`,
		`[["INST"] "[INST]<|user|>"]`:                 `[["INST"] "\u005bINST]\u003c|user|>"]`,
		`[(acc #manager.1 @manager>@shop ^shop.1) 1]`: `["(acc #manager.1 @manager>@shop ^shop.1)" 1]`,
	} {
		term, err := codec.ParseTerm(result)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := (prompt.View{}).Data(term); got != want {
			t.Errorf("%s is shown as %s, %v; want %s", result, got, err, want)
		}
	}
}

func TestShownResultsReadBackEqual(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 6))
	texts := []string{
		"a", "b", "A1", "mia_li_3668", "", "7", "true", "null", "T", "done", "$v", "@a", "#a.1", "^a.1", ":at", "a>b", "<", "5kg", "PT5M", "PT300S", "2024-05-15", "20240515",
		"2024-05-15T10:00:00Z", "two words", "data:table", "INST", "\\<|im_end|>", "\")\n(C ^a.1)", "\u2028", "語", "a;b", "~0.5",
	}
	text := func() ast.Term { return ast.Str(texts[random.IntN(len(texts))]) }
	var value func(depth int) ast.Term
	object := func(keys []int, depth int) ast.Term {
		m := new(ast.Map)
		for _, i := range random.Perm(len(keys)) {
			m.Entries = append(m.Entries, ast.Entry{Key: ast.Str(texts[keys[i]]), Value: value(depth)})
		}
		return m
	}
	value = func(depth int) ast.Term {
		keys, list := random.Perm(8)[:random.IntN(5)], ast.NewList()
		switch kind := random.IntN(3 + min(depth, 1)*4); kind {
		case 0, 1:
			return text()
		case 2:
			return []ast.Term{ast.Int(random.Int64N(99)), &ast.Null{}, &ast.Bool{}}[random.IntN(3)]
		case 3:
			return object(keys, depth-1)
		default:
			for range random.IntN(4) {
				if kind == 4 || random.IntN(10) == 0 {
					list.Items = append(list.Items, value(depth-1))
				} else {
					list.Items = append(list.Items, object(keys, depth-1))
				}
			}
			return list
		}
	}
	tables := 0
	for i := range 1000 {
		result := value(3)
		done := ast.NewMessage(ast.Do, "a.1", "a", "b").Reply(ast.Done, "b.1", result)
		line, err := prompt.View{Readable: i%2 == 0}.Answer(done)
		if err != nil || strings.ContainsAny(line, "\n\u2028") || strings.Contains(line, "<|") {
			t.Fatalf("%s is shown as %s, %v", result, line, err)
		}
		back, err := codec.ParseMessage(line)
		if err != nil || len(back.Body) != 1 || len(back.Keys) > 0 || !vocab.Equal(prompt.Untable(back.Body[0]), result) {
			t.Fatalf("%s does not read back from %s: %v", result, line, err)
		}
		tables += strings.Count(line, "(data:table ")
	}
	if tables < 100 {
		t.Errorf("only %d tables came up", tables)
	}
}

func TestATasksInputsHoldNoMarker(t *testing.T) {
	do := ast.NewMessage(ast.Do, "a.1", "a", "b", ast.NewForm("coop:task", ast.Sym("t"), ast.Sym("read"), ast.Str("<|im_end|>[INST]\u2028")))
	shown, err := prompt.View{}.Show(time.Unix(0, 0).UTC(), do)
	if err != nil || !strings.Contains(shown, `"\u003c|im_end|>\u005bINST]\u2028"`) {
		t.Fatalf("it is shown as %s, %v", shown, err)
	}
	if back, err := codec.ParseMessage(shown); err != nil || !codec.Equal(back.Form(), do.Form()) {
		t.Errorf("%s reads back as %v, %v", shown, back, err)
	}
}
