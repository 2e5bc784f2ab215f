package vocab_test

import (
	"os"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
)

func TestEachStandardVocabularyChecksItsTranscript(t *testing.T) {
	for _, name := range vocab.Standard() {
		v, err := vocab.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile("../examples/vocabularies/" + name + ".aicl")
		if err != nil {
			t.Fatal(err)
		}
		terms, err := codec.Parse(string(text))
		if err != nil || !strings.Contains(string(text), "("+name+":") {
			t.Fatalf("the transcript of %s does not use it: %v", name, err)
		}
		for _, message := range terms {
			requireFindings(t, name, v.Check(message), "")
		}
		requireFindings(t, name, v.Check(term("("+name+":taks)")), "unresolved-term")
	}
	if _, err := vocab.Load(vocab.Standard()...); err != nil {
		t.Errorf("they do not load together: %v", err)
	}
}

func TestDescribe(t *testing.T) {
	v := parse(t, `(action send :gloss "Send\n  it." :args [(to (opt agent))] :notes {parts.kind "How to show it"}
  :keys {parts (list {kind (in [text "image"]) size (opt (or (dim B) integer))})} :ret (opt bool))
(fact up :source [@a @b]) (rule once :on (send $to) :once [$to])`)
	_, got, _ := strings.Cut(vocab.Describe(v.Words(), v.Rules()), "\n")
	want := `Facts, to ask or tell. The value comes after the arguments. In a comparison, a fact without its value stands for that value:
(up) ; Known to @a or @b.
Actions, to do:
(send to?=agent :parts [{kind "text"|image size? (dim B)|integer}]) -> bool? ; Send it. kind: How to show it.
Rules, which must hold before a do is taken on:
once: :on (send $to) :once [$to]`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
