package validate_test

import (
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
)

func logAfter(t *testing.T, text string, opts validate.Options) *validate.Log {
	t.Helper()
	terms, err := codec.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	log := validate.New(opts)
	for _, term := range terms {
		_ = log.AddTerm(term)
	}
	return log
}

func TestOutcome(t *testing.T) {
	const do, all = "(do #a.1 @a>@b (x:y))", "(do #a.1 @a>* (x:y))"
	const ok, done, no = "(ok #b.1 @b>@a ^a.1)", "(done #b.3 @b>@a ^a.1)", "(no #c.1 @c>@a ^a.1 :why x)"
	type outcome = validate.Outcome
	for text, want := range map[string]outcome{
		"(tell #a.1 @a>@b 1)": {},
		do:                    {Result: validate.Pending},
		do + ok:               {Result: validate.Pending, TakenBy: 2},
		do + ok + "(clar #b.2 @b>@a ^a.1 (unk x))" + done:   {validate.Succeeded, 4, 4, 2},
		do + "(clar #b.2 @b>@a ^a.1 (unk x))":               {validate.Failed, 2, 2, 0},
		do + ok + done + "(retract #b.4 @b>@a ^b.3 :why x)": {Result: validate.Pending, TakenBy: 2},
		do + ok + done + "(retract #a.2 @a>@b ^a.1 :why x)": {validate.Withdrawn, 4, 3, 2},
		do + do:                             {Result: validate.Withdrawn},
		all + no:                            {validate.Failed, 2, 2, 0},
		all + no + ok + done:                {validate.Succeeded, 4, 4, 3},
		"(def #a.1 @a>* x :uri \"u\")" + no: {Result: validate.Succeeded},
		"(sub #a.1 @a>@b (x:y $v))" + ok:    {validate.Succeeded, 2, 2, 2},
		"(prop #a.1 @a>@b (x:y)) (prop #b.1 @b>@a ^a.1 (x:z))": {validate.Countered, 2, 2, 0},
		all + no + ok: {Result: validate.Pending, TakenBy: 3},
	} {
		if got := logAfter(t, text, validate.Options{}).Outcome(1); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
	log := logAfter(t, all+no+ok+done, validate.Options{})
	if !log.OutcomeFor(1, "c").Failed() || log.OutcomeFor(1, "b").Failed() || log.OutcomeFor(1, "d").Result != validate.Pending {
		t.Error("the agents of a broadcast do not each have their own outcome")
	}
}

func TestNextID(t *testing.T) {
	log := logAfter(t, `(tell #a.7 @a>@b 1) (tell #a.2 @a>@b 1) (tell #b.4 @a>@b 1) (tell #c.d.1 @c.d>@b 1)
		(tell #e.1073741824 @e>@b 1) (tell #e.1073741825 @e>@b 1) (tell #f.99999999999999999999 @f>@b 1)`, validate.Options{})
	for agent, want := range map[ast.Name]ast.ID{"a": "a.8", "b": "b.5", "c": "c.1", "c.d": "c.d.2", "e": "e.1073741826", "f": "f.1"} {
		if got := log.NextID(agent); got != want {
			t.Errorf("@%s: got %s, want %s", agent, got, want)
		}
	}
}
