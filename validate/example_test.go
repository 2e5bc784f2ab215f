package validate_test

import (
	"fmt"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

func ExampleCheck() {
	terms, _ := codec.Parse("(ask #a.1 @a>@b (temp oslo $t))\n(ok #b.1 @b>@a ^a.1)")
	for _, finding := range validate.Check(terms, validate.Options{Known: []string{"temp"}}) {
		fmt.Println(finding.Place, finding.Summary())
	}
	// Output:
	// 2:1 error [#b.1] ok-for-ask: #a.1 is a question, and ok does not answer it
	// 1:1 warning [#a.1] open-ask: @b never answered this ask
}

// A gate records only the messages that have no error.
func ExampleLog_Try() {
	log := validate.New(validate.Options{})
	do := ast.NewMessage(ast.Do, "a.1", "a", "b", ast.NewForm("ci:build"))
	for _, m := range []*ast.Message{do, do.Reply(ast.Done, "b.1"), do.Reply(ast.Ok, "b.1")} {
		if trial := log.Try(m); trial.Findings.HasErrors() {
			fmt.Println("refused:", trial.Findings[0].Code)
		} else {
			_ = log.Commit(trial)
		}
	}
	for finding := range log.Unfinished(time.Time{}) {
		fmt.Println(finding.Summary())
	}
	// Output:
	// refused: done-without-ok
	// warning [#a.1] open-do: @b took this do on and never finished it
}

func ExampleLog_Open() {
	terms, _ := codec.Parse("(D a.1>* (ci:build)) (K b.1>a ^a.1) (A b.2>c (ci:green))")
	log := validate.New(validate.Options{})
	for _, term := range terms {
		_ = log.AddTerm(term)
	}
	for _, request := range log.Open() {
		fmt.Println(request.From, "waits for", request.OwedBy, "on", request.ID, "which is", request.State)
	}
	// Output:
	// a waits for [b] on a.1 which is accepted
	// b waits for [c] on b.2 which is unanswered
}

func ExampleLog_Judge() {
	words, _ := vocab.Parse(`
		(fact bank:balance :args [(account text)] :ret (qty EUR) :source @ledger)
		(action bank:withdraw :args [(account text) (amount (qty EUR))])
		(rule covered :on (bank:withdraw $account $amount) :must (<= $amount (bank:balance $account)))`)
	log := validate.New(validate.Options{Vocabulary: words})
	do, _ := codec.ParseMessage("(do #a.1 @a>@b (bank:withdraw k7 240EUR))")
	_ = log.Add(do)

	judgement, _ := log.Judge(1, "b", time.Time{})
	for _, fact := range judgement.Missing() {
		fmt.Println("ask", fact.Word.Sources, fact.Question())
	}

	answer, _ := codec.ParseMessage("(tell #ledger.1 @ledger>@b (bank:balance k7 180EUR))")
	_ = log.Add(answer)
	judgement, _ = log.Judge(1, "b", time.Time{})
	fmt.Println(judgement.Allows(), judgement.Rulings[0].Reasons, judgement.Evidence()[0].ID)
	// Output:
	// ask [ledger] (bank:balance k7 $value)
	// false [240EUR <= 180EUR is false] ledger.1
}
