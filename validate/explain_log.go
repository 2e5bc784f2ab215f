package validate

import "github.com/aicl-go/aicl/diag"

var logFindings = [...]Explanation{
	{
		Code: DupID, Level: diag.Error,
		Summary: "An id is used again in one conversation. From then on it names the later message.",
		Wrong: `(tell #a.1 @a>@b (ci:green web))
(tell #a.1 @a>@b (ci:green api))`,
		Right: `(tell #a.1 @a>@b (ci:green web))
(tell #a.2 @a>@b (ci:green api))`,
	},
	{
		Code: BadReply, Level: diag.Error,
		Summary: "The ^id names no earlier message of the conversation; or the reply is not addressed to the sender of a message that was no broadcast; or a retract or unsub names what the sender cannot withdraw.",
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.2 {$t 3C})`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 {$t 3C})`,
	},
	{
		Code: WrongParty, Level: diag.Error,
		Summary: "A third agent replies to a request, or an agent answers its own with ok, no, done, fail, acc or rej.",
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #c.1 @c>@a ^a.1 {$t 3C})`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 {$t 3C})`,
	},
	{
		Code: WrongAnswer, Level: diag.Error,
		Summary: "The act does not answer this kind of message: acc and rej are for a prop, done for a do, no and fail for an ask, do, def, sub or why.",
		Wrong: `(prop #a.1 @a>@b (cal:meet PT1H))
(no #b.1 @b>@a ^a.1 :why (cal:busy))`,
		Right: `(prop #a.1 @a>@b (cal:meet PT1H))
(rej #b.1 @b>@a ^a.1 :why (cal:busy))`,
	},
	{
		Code: OkForAsk, Level: diag.Error,
		Summary: "An ask is answered with ok. It stays open until a tell, no, fail or clar comes.",
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(ok #b.1 @b>@a ^a.1)`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 {$t 3C})`,
	},
	{
		Code: DoneForAsk, Level: diag.Error,
		Summary: "An ask is answered with done. It stays open until a tell, no, fail or clar comes.",
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(done #b.1 @b>@a ^a.1 {$t 3C})`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 {$t 3C})`,
	},
	{
		Code: DoneWithoutOk, Level: diag.Error,
		Summary: "A do is reported done by an agent that never took it on with ok.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(done #b.1 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1)`,
	},
	{
		Code: AckTwice, Level: diag.Error,
		Summary: "An agent says ok to the same request a second time.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(ok #b.2 @b>@a ^a.1)
(done #b.3 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(tell #b.2 @b>@a ^a.1 (ci:progress 50%))
(done #b.3 @b>@a ^a.1)`,
	},
	{
		Code: AckClosed, Level: diag.Error,
		Summary: "An agent says ok to a do that is closed or retracted.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(no #b.1 @b>@a ^a.1 :why (ci:busy))
(ok #b.2 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web))
(no #b.1 @b>@a ^a.1 :why (ci:busy))
(retract #b.2 @b>@a ^b.1 :why (ci:idle))
(ok #b.3 @b>@a ^a.1)
(done #b.4 @b>@a ^a.1)`,
	},
	{
		Code: PropClosed, Level: diag.Error,
		Summary: "An acc or rej replies to a proposal that an answer already closed.",
		Wrong: `(prop #a.1 @a>@b (cal:meet PT1H))
(acc #b.1 @b>@a ^a.1)
(rej #b.2 @b>@a ^a.1 :why (cal:busy))`,
		Right: `(prop #a.1 @a>@b (cal:meet PT1H))
(acc #b.1 @b>@a ^a.1)
(retract #b.2 @b>@a ^b.1 :why (cal:busy))
(rej #b.3 @b>@a ^a.1 :why (cal:busy))`,
	},
	{
		Code: ClosedTwice, Level: diag.Error,
		Summary: "An agent sends done, fail or no to a request that it already closed.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1)
(fail #b.3 @b>@a ^a.1 :code internal :why (ci:red))`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1)
(retract #b.3 @b>@a ^b.2 :why (ci:red))
(fail #b.4 @b>@a ^a.1 :code internal :why (ci:red))`,
	},
	{
		Code: WhyNeedsSrc, Level: diag.Error,
		Summary: "A tell answers a why without :src. If there is no source, that is said with :src (none).",
		Wrong: `(tell #a.1 @a>@b (geo:temp oslo 3C))
(why #b.1 @b>@a ^a.1)
(tell #a.2 @a>@b ^b.1 (geo:temp oslo 3C))`,
		Right: `(tell #a.1 @a>@b (geo:temp oslo 3C))
(why #b.1 @b>@a ^a.1)
(tell #a.2 @a>@b ^b.1 (geo:temp oslo 3C) :src met)`,
	},
	{
		Code: PartMismatch, Level: diag.Error,
		Summary: "A slice of an answer is sent again, or names another number of slices. It does not count.",
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 [{$t 3C}] :part [1 2])
(tell #b.2 @b>@a ^a.1 [{$t 4C}] :part [1 2])`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 [{$t 3C}] :part [1 2])
(tell #b.2 @b>@a ^a.1 [{$t 4C}] :part [2 2])`,
	},
	{
		Code: UnboundVar, Level: diag.Error,
		Summary: "The answer to an open ask, or one row of it, gives no value for a variable of the question. The ask stays open.",
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 {$temp 3C})`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 {$t 3C})`,
	},
	{
		Code: AccDiffers, Level: diag.Error,
		Summary: "The body or the :digest of an acc is not the proposal's. The proposal stays open.",
		Wrong: `(prop #a.1 @a>@b (cal:meet PT1H))
(acc #b.1 @b>@a ^a.1 (cal:meet PT2H))`,
		Right: `(prop #a.1 @a>@b (cal:meet PT1H))
(acc #b.1 @b>@a ^a.1 (cal:meet PT1H))`,
	},
	{
		Code: PropExpired, Level: diag.Error,
		Summary: "The :at of an acc is after the proposal's :by. The proposal stays open.",
		Wrong: `(prop #a.1 @a>@b (cal:meet PT1H) :by 2027-01-05T09:10Z)
(acc #b.1 @b>@a ^a.1 :at 2027-01-05T09:20Z)`,
		Right: `(prop #a.1 @a>@b (cal:meet PT1H) :by 2027-01-05T09:10Z)
(acc #b.1 @b>@a ^a.1 :at 2027-01-05T09:10Z)`,
	},
	{
		Code: UnresolvedTerm, Level: diag.Warning,
		Summary: "A head is no act, no core word, has no namespace, was not given with --known or by a codebook, and has no def in force. It is an error if a vocabulary closes its namespace and does not declare it.",
		Wrong:   `(tell #a.1 @a>@b (cost bolt 2USD))`,
		Right: `(def #a.1 @a>* cost :gloss (nl en "what an item costs"))
(tell #a.2 @a>@b (cost bolt 2USD))`,
	},
	{
		Code: SigArity, Level: diag.Warning,
		Summary: "A word is used with more arguments than its def lists. Variables are not counted. A word of a vocabulary may have neither too many nor too few, and outside a done that is an error.",
		Wrong: `(def #a.1 @a>* cost :args [(item symbol)] :ret (qty USD) :gloss (nl en "what an item costs"))
(tell #a.2 @a>@b (< (cost bolt nut) 5USD))`,
		Right: `(def #a.1 @a>* cost :args [(item symbol)] :ret (qty USD) :gloss (nl en "what an item costs"))
(tell #a.2 @a>@b (< (cost bolt) 5USD))`,
	},
	{
		Code: SigType, Level: diag.Warning,
		Summary: "An argument or a key's value is not of the type that the word's def gives. For a word of a vocabulary, outside a done, it is an error.",
		Wrong: `(def #a.1 @a>* cost :args [(item symbol)] :ret (qty USD) :gloss (nl en "what an item costs"))
(tell #a.2 @a>@b (< (cost "bolt") 5USD))`,
		Right: `(def #a.1 @a>* cost :args [(item symbol)] :ret (qty USD) :gloss (nl en "what an item costs"))
(tell #a.2 @a>@b (< (cost bolt) 5USD))`,
	},
	{
		Code: SigRet, Level: diag.Warning,
		Summary: "An answer, a fact's value or a result is of another type than the word's def gives. For a word of a vocabulary, outside a done, it is an error.",
		Wrong: `(def #a.1 @a>* cost :args [(item symbol)] :ret (qty USD) :gloss (nl en "what an item costs"))
(ask #a.2 @a>@b (cost bolt $p))
(tell #b.1 @b>@a ^a.2 {$p 2EUR})`,
		Right: `(def #a.1 @a>* cost :args [(item symbol)] :ret (qty USD) :gloss (nl en "what an item costs"))
(ask #a.2 @a>@b (cost bolt $p))
(tell #b.1 @b>@a ^a.2 {$p 2USD})`,
	},
	{
		Code: OkMisplaced, Level: diag.Warning,
		Summary: "An ok replies to something other than a do, def, sub or unsub, and so does nothing.",
		Wrong: `(prop #a.1 @a>@b (cal:meet PT1H))
(ok #b.1 @b>@a ^a.1)`,
		Right: `(prop #a.1 @a>@b (cal:meet PT1H))
(acc #b.1 @b>@a ^a.1)`,
	},
	{
		Code: StaleReply, Level: diag.Warning,
		Summary: "A message replies to one that was retracted.",
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(retract #a.2 @a>@b ^a.1 :why (geo:wrong-city))
(tell #b.1 @b>@a ^a.1 {$t 3C})`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(retract #a.2 @a>@b ^a.1 :why (geo:wrong-city))`,
	},
	{
		Code: StatusValue, Level: diag.Warning,
		Summary: "A status is none of pending, done, failed and unknown.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(ask #a.2 @a>@b (status (ref #a.1) $s))
(tell #b.2 @b>@a ^a.2 {$s nearly})
(done #b.3 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(ask #a.2 @a>@b (status (ref #a.1) $s))
(tell #b.2 @b>@a ^a.2 {$s pending})
(done #b.3 @b>@a ^a.1)`,
	},
	{
		Code: EtaOverrun, Level: diag.Warning,
		Summary: "The finish that an ok promises, :at plus :eta, is after the do's :by.",
		Wrong: `(do #a.1 @a>@b (ci:build web) :by 2027-01-05T09:10Z)
(ok #b.1 @b>@a ^a.1 :at 2027-01-05T09:00Z :eta PT30M)
(done #b.2 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web) :by 2027-01-05T09:10Z)
(ok #b.1 @b>@a ^a.1 :at 2027-01-05T09:00Z :eta PT10M)
(done #b.2 @b>@a ^a.1)`,
	},
	{
		Code: AnsweredTwice, Level: diag.Warning,
		Summary: "A tell answers an ask that its sender already closed.",
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 {$t 3C})
(tell #b.2 @b>@a ^a.1 {$t 4C})`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 {$t 3C})
(retract #b.2 @b>@a ^b.1 :why (geo:misread))
(tell #b.3 @b>@a ^a.1 {$t 4C})`,
	},
	{
		Code: LateDone, Level: diag.Warning,
		Summary: "The :at of a done is after the do's :by.",
		Wrong: `(do #a.1 @a>@b (ci:build web) :by 2027-01-05T09:10Z)
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1 :at 2027-01-05T09:20Z)`,
		Right: `(do #a.1 @a>@b (ci:build web) :by 2027-01-05T09:10Z)
(ok #b.1 @b>@a ^a.1)
(fail #b.2 @b>@a ^a.1 :at 2027-01-05T09:10Z :code timeout :why (ci:busy))`,
	},
	{
		Code: AfterEnd, Level: diag.Warning,
		Summary: "Two agents go on after one of them sent the other an end, or after anyone sent one to all.",
		Wrong: `(end #a.1 @a>@b)
(tell #b.1 @b>@a (ci:green web))`,
		Right: `(tell #b.1 @b>@a (ci:green web))
(end #a.1 @a>@b)`,
	},
	{
		Code: AfterUnsub, Level: diag.Warning,
		Summary: "An event comes after its sender said ok to the unsub.",
		Wrong: `(sub #a.1 @a>@b (ops:load web $l))
(ok #b.1 @b>@a ^a.1)
(unsub #a.2 @a>@b ^a.1)
(ok #b.2 @b>@a ^a.2)
(tell #b.3 @b>@a ^a.1 {$l 5%})`,
		Right: `(sub #a.1 @a>@b (ops:load web $l))
(ok #b.1 @b>@a ^a.1)
(unsub #a.2 @a>@b ^a.1)
(tell #b.2 @b>@a ^a.1 {$l 5%})
(ok #b.3 @b>@a ^a.2)`,
	},
	{
		Code: DanglingRef, Level: diag.Warning,
		Summary: "A ref looks like the id of a participant's message, and no earlier message has it.",
		Wrong: `(tell #a.1 @a>@b (ci:green web))
(tell #b.1 @b>@a (ci:seen (ref #a.9)))`,
		Right: `(tell #a.1 @a>@b (ci:green web))
(tell #b.1 @b>@a (ci:seen (ref #a.1)))`,
	},
}
