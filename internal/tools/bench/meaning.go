package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
)

// A checkInput is a vocabulary and a log that keeps its rules.
type checkInput struct{ vocabulary, log string }

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(format, "N", fmt.Sprint(i)) + "\n")
	}
	return text.String()
}

// calls returns n dos of form that are taken on and done, with N as their number.
func calls(form string, n int) string {
	return numbered("(do #a.N @a>@b "+form+")\n(ok #k.N @b>@a ^a.N)\n(done #b.N @b>@a ^a.N {size N owner \"user N\"})", n)
}

const budgetRules = `(action spend :args [(account text) (amount (qty EUR))] :keys {ref integer})
(fact receipt :keys {ref integer} :from [(spend :ref $ref)])
(rule budget :on (spend $account $amount) :must (<= (calc:add $amount (calc:sum (calc:earlier (spend $account $a) $a))) 1e9EUR))
(rule once :on (spend :ref $ref) :once [$ref])`

func historyOfOneKey(n int) checkInput {
	return checkInput{budgetRules, calls("(spend k7 0.1EUR :ref N)", n)}
}

func (b *bench) checkCall(name string, in checkInput) ([]string, error) {
	words, log := b.path(name+"-words.aicl"), b.path(name+".aicl")
	err := errors.Join(os.WriteFile(words, []byte(in.vocabulary), 0o600), os.WriteFile(log, []byte(in.log), 0o600))
	return []string{"check", "--vocab", words, log}, err
}

// meaning times check with a vocabulary, on an input and on ten times as much of it.
func (b *bench) meaning() error {
	const word, rule = "(action t:wN :args [(n integer)])", "(rule rN :on (t:wN $n) :must (>= $n 0))"
	for _, shape := range []struct {
		what  string
		small int
		build func(n int) checkInput
	}{
		{"messages", 10_000, func(n int) checkInput {
			return checkInput{corpus.Vocabulary, corpus.Preamble + string(encode(corpus.ASCII, n, codec.AppendText, "\n"))}
		}},
		{"words, each used", 2_000, func(n int) checkInput { return checkInput{numbered(word, n), calls("(t:wN N)", n)} }},
		{"rules, each on its own word", 2_000, func(n int) checkInput { return checkInput{numbered(word+rule, n), calls("(t:wN N)", n)} }},
		{"rules on one word", 200, func(n int) checkInput {
			return checkInput{numbered(word, 1) + numbered("(rule rN :on (t:w0 $n) :must (>= $n 0))", n), calls("(t:w0 N)", 500)}
		}},
		{"history of one key", 5_000, historyOfOneKey},
	} {
		small, smallErr := b.checkCall("small", shape.build(shape.small))
		large, largeErr := b.checkCall("large", shape.build(10*shape.small))
		if err := errors.Join(smallErr, largeErr); err != nil {
			return err
		}
		times, err := fastest(5, func() error { return b.command("aicl", small...).Run() }, func() error { return b.command("aicl", large...).Run() })
		if err != nil {
			return fmt.Errorf("%s: %w", shape.what, err)
		}
		b.atMost("check --vocab on ten times the "+shape.what, times[1].Seconds()/times[0].Seconds(), 13, "×", fmt.Sprintf("%d in %v", 10*shape.small, times[1]))
	}
	return nil
}
