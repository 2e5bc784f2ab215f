package validate_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// findingsOfDraft checks a transcript that may have syntax errors.
func findingsOfDraft(text string) (findings diag.List) {
	log := validate.New(validate.Options{})
	for term, err := range codec.NewReader(strings.NewReader(text)).Terms() {
		if faults, ok := errors.AsType[diag.List](err); ok {
			log.Omit(faults)
		} else {
			findings = append(findings, log.AddTerm(term)...)
		}
	}
	return slices.AppendSeq(findings, log.Unfinished(time.Time{}))
}

func TestFirstDraftsAreTaught(t *testing.T) {
	for _, c := range []struct {
		log  string
		code diag.Code
		says string
	}{
		{"Here it is", validate.Structure, "prose"},
		{"1. " + ask, validate.Structure, "prose"},
		{"ask #a.1 @a>@b x", validate.Structure, "round brackets: (ask"},
		{"[ask #a.1 @a>@b x]", validate.Structure, "round brackets"},
		{ask + " :src x", validate.Structure, "too early"},
		{"(ask a.1 @a>@b x)", validate.Structure, "write #a.1"},
		{"(ask #a.1 @a > @b x)", validate.Structure, "write @a>@b"},
		{"(ask #a.1 @b x)", validate.Structure, "the sender and then the receiver"},
		{"(request #a.1 @a>@b x)", validate.Structure, "did you mean do?"},
		{do + "(ok #b.1 @b>@a #a.1)", validate.ReplyRequired, "write ^a.1"},
		{do + "(no #b.1 @b>@a ^a.1 :reason x)", validate.WhyRequired, "in place of :reason, write :why"},
		{`(do #a.1 @a>@b x :by "2027-01-05T09:00Z")`, validate.KeyType, "without quotes"},
		{"(tell #a.1 @a>@b $4.50)", validate.VarInTell, "4.50USD"},
		{`(tell #a.1 @a>@b (nl en "say "hi" now"))`, validate.NLShape, `is written \"`},
		{"(do #a.1 @a->@b x)" + ok, validate.BadReply, "no arrow"},

		{"(do #a.1 @a>@b 1,5 a&b)\n" + ok, validate.BadReply, "1:16: #a.1 has an error here"},
		{"(do #a.1 @a @b x)\n" + ok, validate.BadReply, "1:1: #a.1 has an error here"},
		{"(do #a.1 @a>@b 1,5)(tell #a.2 @a>@b (ref #a.1))", validate.DanglingRef, "#a.1 has an error here"},
		{ask + "\n(T b.1>a ^a.1 {$t 4°C})", validate.OpenAsk, "2:19: a reply to #a.1 has an error here"},
		{do + "(ok #b.1 @b>@a ^a.1 :eta)(done #b.2 @b>@a ^a.1)", validate.DoneWithoutOk, "a reply to #a.1 has an error here"},
		{"(do #a.2 @a>@b 1,5)" + ok, validate.BadReply, "already sent"},
	} {
		findings := findingsOfDraft(c.log)
		i := slices.IndexFunc(findings, func(d diag.Diagnostic) bool { return d.Code == c.code })
		if i < 0 || !strings.Contains(diag.Renderer{}.Render(findings[i]), c.says) {
			t.Errorf("%s: want %s with %q, got\n%v", c.log, c.code, c.says, findings)
		}
	}
}
