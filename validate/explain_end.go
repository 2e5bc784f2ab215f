package validate

import "github.com/aicl-go/aicl/diag"

const (
	exampleNow  = "2027-01-05T10:00Z"
	exampleKeys = `{"a": "ZX7YvM6AMCk0RhqetpHL8TqvbnJk2yxZFwUQNTDGeTc"}`
)

var endFindings = [...]Explanation{
	{
		Code: OpenAsk, Level: diag.Warning,
		Summary: "The log ends and an ask has no answer.",
		Wrong:   `(ask #a.1 @a>@b (geo:temp oslo $t))`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 {$t 3C})`,
	},
	{
		Code: OpenDo, Level: diag.Warning,
		Summary: "The log ends and a do is unanswered, or taken on and not finished.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1)`,
	},
	{
		Code: OpenProp, Level: diag.Warning,
		Summary: "The log ends and a proposal is neither accepted, rejected nor countered.",
		Wrong:   `(prop #a.1 @a>@b (cal:meet PT1H))`,
		Right: `(prop #a.1 @a>@b (cal:meet PT1H))
(acc #b.1 @b>@a ^a.1)`,
	},
	{
		Code: OpenDef, Level: diag.Warning,
		Summary: "The log ends and a def to one agent has no answer. A def to all needs none.",
		Wrong:   `(def #a.1 @a>@b cost :gloss (nl en "what an item costs"))`,
		Right: `(def #a.1 @a>@b cost :gloss (nl en "what an item costs"))
(ok #b.1 @b>@a ^a.1)`,
	},
	{
		Code: OpenSub, Level: diag.Warning,
		Summary: "The log ends and a sub was neither taken on nor refused.",
		Wrong:   `(sub #a.1 @a>@b (ops:load web $l))`,
		Right: `(sub #a.1 @a>@b (ops:load web $l))
(ok #b.1 @b>@a ^a.1)`,
	},
	{
		Code: OpenWhy, Level: diag.Warning,
		Summary: "The log ends and a why has no answer.",
		Wrong: `(tell #a.1 @a>@b (geo:temp oslo 3C))
(why #b.1 @b>@a ^a.1)`,
		Right: `(tell #a.1 @a>@b (geo:temp oslo 3C))
(why #b.1 @b>@a ^a.1)
(tell #a.2 @a>@b ^b.1 (geo:temp oslo 3C) :src met)`,
	},
	{
		Code: PartMissing, Level: diag.Warning,
		Summary: "The log ends and only some slices of an answer came.",
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 [{$t 3C}] :part [1 2])`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(tell #b.1 @b>@a ^a.1 [{$t 3C}] :part [1 2])
(tell #b.2 @b>@a ^a.1 [{$t 4C}] :part [2 2])`,
	},
	{
		Code: StatusUnclosed, Level: diag.Warning,
		Summary: "A tell said that a request is done or has failed, and the log ends with that request open.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(ask #a.2 @a>@b (status (ref #a.1) $s))
(tell #b.2 @b>@a ^a.2 {$s done})`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(ask #a.2 @a>@b (status (ref #a.1) $s))
(tell #b.2 @b>@a ^a.2 {$s done})
(done #b.3 @b>@a ^a.1)`,
	},
	{
		Code: DeadlinePassed, Level: diag.Warning, Now: exampleNow,
		Summary: "With --now: the :by of an open do or ask has passed.",
		Wrong: `(do #a.1 @a>@b (ci:build web) :by 2027-01-05T09:10Z)
(ok #b.1 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web) :by 2027-01-05T09:10Z)
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1)`,
	},
	{
		Code: EtaExpired, Level: diag.Warning, Now: exampleNow,
		Summary: "With --now: the finish that was promised for an open do has passed, and no deadline has.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1 :at 2027-01-05T09:00Z :eta PT5M)`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1 :at 2027-01-05T09:00Z :eta PT5M)
(done #b.2 @b>@a ^a.1)`,
	},
}

var signatureFindings = [...]Explanation{
	{
		Code: SigMissing, Level: diag.Error, Keys: exampleKeys,
		Summary: "With --keys: the sender has a key and did not sign. The message closes nothing.",
		Wrong:   `(tell #a.1 @a>@b (pay:owed 100USD))`,
		Right:   `(tell #a.1 @a>@b (pay:owed 100USD) :sig (ed25519 "hHQnkH3zqo0T7-f23JXfNbaLYqpBWpbwbM--akKOnPr_McZ5zDsKvQutkN-Kh-iht9XfxZpc50VH8rSxEc0dAQ"))`,
	},
	{
		Code: SigInvalid, Level: diag.Error, Keys: exampleKeys,
		Summary: "With --keys: the signature is not the sender's over this message. The message closes nothing.",
		Wrong:   `(tell #a.1 @a>@b (pay:owed 900USD) :sig (ed25519 "hHQnkH3zqo0T7-f23JXfNbaLYqpBWpbwbM--akKOnPr_McZ5zDsKvQutkN-Kh-iht9XfxZpc50VH8rSxEc0dAQ"))`,
		Right:   `(tell #a.1 @a>@b (pay:owed 100USD) :sig (ed25519 "hHQnkH3zqo0T7-f23JXfNbaLYqpBWpbwbM--akKOnPr_McZ5zDsKvQutkN-Kh-iht9XfxZpc50VH8rSxEc0dAQ"))`,
	},
	{
		Code: SigNoKey, Level: diag.Warning, Keys: exampleKeys,
		Summary: "With --keys: the keys file has no entry for the sender.",
		Wrong:   `(tell #c.1 @c>@b (pay:owed 100USD))`,
		Right:   `(tell #a.1 @a>@b (pay:owed 100USD) :sig (ed25519 "hHQnkH3zqo0T7-f23JXfNbaLYqpBWpbwbM--akKOnPr_McZ5zDsKvQutkN-Kh-iht9XfxZpc50VH8rSxEc0dAQ"))`,
	},
	{
		Code: UnboundAcc, Level: diag.Warning,
		Summary: "From aicl agreement: an acc neither repeats the proposal's body nor names its digest, so its signature covers only the proposal's id.",
		Wrong: `(prop #a.1 @a>@b (cal:meet PT1H))
(acc #b.1 @b>@a ^a.1)`,
		Right: `(prop #a.1 @a>@b (cal:meet PT1H))
(acc #b.1 @b>@a ^a.1 (cal:meet PT1H))`,
	},
}
