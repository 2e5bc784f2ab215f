package take_test

import (
	"fmt"
	"testing"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/vocab"
)

func TestAKeyThatCouldBeTakenForOneThatARuleReads(t *testing.T) {
	r := newRig(t, bus.New(bus.NewMemoryStore(), bus.Options{}))
	r.performer.Client.Vocabulary = must(vocab.Parse(`
(action rm :args [(path text)] :keys any)
(action pay :keys any)
(action look :keys any)
(action scale :keys {n integer N (opt integer)})
(fact seen :args [(path text)] :ret any :source @billing :from [(look :path $path)])
(rule not-etc :on (rm "/etc") :must false)
(rule gently :on (rm :options $o) :must (!= (calc:get $o "dry_run") false))
(rule after-pay :on (scale :n $n) :must (>= (count (calc:earlier (pay :to {iban $i}) $i)) 0))`))
	for i, test := range []struct{ body, reason string }{
		{`(rm "/a" :Path "/etc")`, `"Path" of rm could be taken for "path"`},
		{`(rm "/a" :OPTIONS {dry_run false})`, `"OPTIONS" of rm could be taken for "options"`},
		{`(rm "/a" :options {dry_run true dryRun false})`, `"dryRun" of rm could be taken for "dry_run"`},
		{`(rm "/a" :options {"dry run" false})`, `could be taken for "dry_run"`},
		{`(seq (pay :to {iban x IBAN y}))`, `"IBAN" of pay could be taken for "iban"`},
		{`(look :path "/a" :PATH "/b")`, `"PATH" of look could be taken for "path"`},
		{`(rm "/a" :options {dry_run true http_proxy x HTTP_PROXY y})`, ""},
		{`(pay :Path "/etc")`, ""},
		{`(scale :n 1 :N 2)`, ""},
	} {
		if n := r.say(fmt.Sprintf("(do #user.%d @user>@billing %s)", i+1, test.body)); test.reason == "" {
			r.reaches(n, take.Taken)
		} else {
			r.isRefused(n, test.reason)
		}
	}
}
