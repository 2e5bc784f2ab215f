package codebook_test

import (
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
)

func TestHandshakeBetweenAgents(t *testing.T) {
	sched, _ := codebook.Standard("aicl.sched.1")
	deploy, _ := codebook.Standard("aicl.deploy.1")
	unnamed, chars := mustRead(t, table(`"tokyo": ["TYO"]`)), counter(t, "chars")
	for name, c := range map[string]struct {
		mine, theirs *codebook.Codebook
		theirCounter codebook.Tokenizer
		want         bool
	}{
		"by id":           {sched, sched, chars, true},
		"by digest":       {unnamed, unnamed, chars, true},
		"other tokenizer": {sched, sched, counter(t, "heuristic"), false},
		"other id":        {sched, deploy, chars, false},
		"other digest":    {unnamed, sched, chars, false},
		"only I have one": {sched, nil, chars, false},
		"nobody has one":  {nil, nil, chars, false},
	} {
		me, them := codebook.NewHandshake(c.mine, chars), codebook.NewHandshake(c.theirs, c.theirCounter)
		for _, body := range me.Asks() {
			if me.Agreed() {
				t.Errorf("%s: agreed before both answers", name)
			}
			ask := ast.NewMessage(ast.Ask, "a.1", "a", "b", body)
			if answer, ok := them.Answer(ask); !ok || !me.Observe(ask, ask.Reply(ast.Tell, "b.1", answer)) {
				t.Fatalf("%s: %s was not taken", name, codec.Sprint(body))
			}
		}
		if me.Agreed() != c.want {
			t.Errorf("%s: agreed is %t", name, me.Agreed())
		}
	}
}

func TestAnswers(t *testing.T) {
	sched, _ := codebook.Standard("aicl.sched.1")
	h := codebook.NewHandshake(sched, counter(t, "chars"))
	for body, want := range map[string]string{
		"(tokenizer $x)":              "{$x chars}",
		"(codebook $id)":              "{$id sha256:ce5a0e068cc7f8db}",
		"(codebook aicl.sched.1 $d)":  "{$d sha256:ce5a0e068cc7f8db}",
		"(codebook aicl.deploy.1 $d)": "(none)",
		"(codebook $id $d)":           "",
		"(tokenizer)":                 "",
		"(weather $w)":                "",
	} {
		answer, ok := h.Answer(message(t, "(A a.1>b "+body+")"))
		if ok != (want != "") || (ok && codec.Sprint(answer) != want) {
			t.Errorf("%s: got %s, want %q", body, codec.Sprint(answer), want)
		}
	}
}

func TestTheLatestAnswerCounts(t *testing.T) {
	sched, _ := codebook.Standard("aicl.sched.1")
	h := codebook.NewHandshake(sched, counter(t, "auto"))
	h.Observe(message(t, "(A a.1>b (codebook $id))"), message(t, "(T b.1>a ^a.1 {$id sha256:ce5a0e068cc7f8db})"))
	for _, c := range []struct {
		reply string
		want  bool
	}{
		{"(T b.2>a ^a.9 {$t cl100k_base})", false},
		{"(T b.2>a ^a.2 {$t tiktoken:cl100k_base})", true},
		{"(N b.2>a ^a.2 :w busy)", false},
		{`(T b.2>a ^a.2 [{$t "cl100k_base"}])`, true},
		{"(T b.2>a ^a.2 {$other cl100k_base})", false},
	} {
		if h.Observe(message(t, "(A a.2>b (tokenizer $t))"), message(t, c.reply)); h.Agreed() != c.want {
			t.Errorf("after %s agreed is %t", c.reply, h.Agreed())
		}
	}
}
