package validate

import "github.com/aicl-go/aicl/diag"

const (
	exampleWords = `(fact bank:balance :args [(account text)] :ret (qty EUR) :source @ledger)
(action bank:withdraw :args [(account text)] :keys {amount (qty EUR)})`
	exampleCovered = exampleWords + `
(rule covered :gloss "An account is never overdrawn."
  :on (bank:withdraw $account :amount $amount) :must (<= $amount (bank:balance $account)))`
	exampleCountersigned = exampleWords + `
(rule countersigned :on (bank:withdraw :amount $amount) :when (> $amount 100EUR) :approval @auditor)`

	exampleBalance    = "(tell #ledger.1 @ledger>@b (bank:balance k7 180EUR))\n"
	exampleWithdrawal = "(do #a.1 @a>@b (bank:withdraw k7 :amount 240EUR))\n"
	exampleTakenOn    = "(ok #b.1 @b>@a ^a.1)\n(done #b.2 @b>@a ^a.1)"
)

var meaningFindings = [...]Explanation{
	{
		Code: SigKey, Level: diag.Error, Vocab: exampleWords,
		Summary: "A word has a key that its vocabulary does not declare, or lacks one that it does. In a done, and for a def with :keys, it is a warning.",
		Wrong:   "(do #a.1 @a>@b (bank:withdraw k7 :amuont 240EUR))\n" + exampleTakenOn,
		Right:   exampleWithdrawal + exampleTakenOn,
	},
	{
		Code: RuleBroken, Level: diag.Error, Vocab: exampleCovered,
		Summary: "An ok takes on a do for which a rule's :must is false, or which its :once has allowed before.",
		Wrong:   exampleBalance + exampleWithdrawal + exampleTakenOn,
		Right:   exampleBalance + exampleWithdrawal + "(no #b.1 @b>@a ^a.1 :why (coop:rule covered))",
	},
	{
		Code: RuleUnproven, Level: diag.Error, Vocab: exampleCovered,
		Summary: "An ok takes on a do for which a rule is unknown: a fact is missing, or the request leaves a value open.",
		Wrong:   exampleWithdrawal + exampleTakenOn,
		Right: exampleWithdrawal + `(ask #b.1 @b>@ledger (bank:balance k7 $left))
(tell #ledger.1 @ledger>@b ^b.1 {$left 900EUR})
(ok #b.2 @b>@a ^a.1)
(done #b.3 @b>@a ^a.1)`,
	},
	{
		Code: ApprovalMissing, Level: diag.Error, Vocab: exampleCountersigned,
		Summary: "An ok takes on a do that a rule wants approved, and no unspent prop and acc with the approver hold an equal form.",
		Wrong:   exampleWithdrawal + exampleTakenOn,
		Right: exampleWithdrawal + `(prop #b.1 @b>@auditor (bank:withdraw k7 :amount 240EUR))
(acc #auditor.1 @auditor>@b ^b.1)
(ok #b.2 @b>@a ^a.1)
(done #b.3 @b>@a ^a.1)`,
	},
	{
		Code: IfFalse, Level: diag.Warning,
		Summary: "A do is done, though its :if is false by what the log says, and was not true at any time since the do.",
		Wrong: `(tell #m.1 @m>@a (ops:errors web 4%))
(do #a.1 @a>@b (ops:promote web) :if (< (ops:errors web) 1%))
` + exampleTakenOn,
		Right: `(tell #m.1 @m>@a (ops:errors web 4%))
(do #a.1 @a>@b (ops:promote web) :if (< (ops:errors web) 1%))
(no #b.1 @b>@a ^a.1 :why (ref #m.1))`,
	},
	{
		Code: ClaimFalse, Level: diag.Warning,
		Summary: "A tell says what is false whatever the facts, or answers with a row that fails the question's own comparison. An = after a conversion or arithmetic may be off by 1 %.",
		Wrong: `(ask #a.1 @a>@b (and (shop:price $item $p) (< $p 5EUR)))
(tell #b.1 @b>@a ^a.1 [{$item bolt $p 2EUR} {$item drill $p 80EUR}])`,
		Right: `(ask #a.1 @a>@b (and (shop:price $item $p) (< $p 5EUR)))
(tell #b.1 @b>@a ^a.1 [{$item bolt $p 2EUR}])`,
	},
	{
		Code: DoneDiffers, Level: diag.Warning,
		Summary: "A done repeats a form of its do with another number, quantity, date or instant.",
		Wrong: `(do #a.1 @a>@b (lab:weigh-out salt 250mg))
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1 (lab:weigh-out salt 250g))`,
		Right: `(do #a.1 @a>@b (lab:weigh-out salt 250mg))
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1 (lab:weigh-out salt 0.25g))`,
	},
	{
		Code: StaleEvidence, Level: diag.Warning,
		Summary: "A message's :src cites one that another agent has retracted.",
		Wrong: `(tell #m.1 @m>@a (ci:green web))
(retract #m.2 @m>@a ^m.1 :why (ci:flaky))
(tell #a.1 @a>@b (ci:ready web) :src (ref #m.1))`,
		Right: `(tell #m.1 @m>@a (ci:green web))
(retract #m.2 @m>@a ^m.1 :why (ci:flaky))
(tell #m.3 @m>@a (ci:green web))
(tell #a.1 @a>@b (ci:ready web) :src (ref #m.3))`,
	},
	{
		Code: Looping, Level: diag.Warning,
		Summary: "An agent sends a request that the same receiver turned down the last two times, and no def has come since.",
		Wrong:   exampleRefusals + "(do #a.3 @a>@b (ci:build web))\n(no #b.3 @b>@a ^a.3 :why (ci:no-branch))",
		Right:   exampleRefusals + "(do #a.3 @a>@b (ci:build web :branch main))\n(ok #b.3 @b>@a ^a.3)\n(done #b.4 @b>@a ^a.3)",
	},
	{
		Code: CoreShape, Level: diag.Warning,
		Summary: "A not, if, in, comparison, ref or calc: form has the wrong arguments, or a calc: form is no operator. It can then never be evaluated.",
		Wrong:   `(tell #a.1 @a>@b (not (ci:green web) (ci:green api)))`,
		Right:   `(tell #a.1 @a>@b (not (or (ci:green web) (ci:green api))))`,
	},
	{
		Code: KeyTypo, Level: diag.Warning,
		Summary: "A key of a message is :if, :by, :at, :why or :eta with a letter doubled or in another case, and so means nothing.",
		Wrong:   "(do #a.1 @a>@b (ci:build web) :iff (ci:green api))\n" + exampleTakenOn,
		Right:   "(do #a.1 @a>@b (ci:build web) :if (ci:green api))\n" + exampleTakenOn,
	},
}

const exampleRefusals = `(do #a.1 @a>@b (ci:build web))
(no #b.1 @b>@a ^a.1 :why (ci:no-branch))
(do #a.2 @a>@b (ci:build web))
(no #b.2 @b>@a ^a.2 :why (ci:no-branch))
`
