package validate

import (
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// One more bracket than codec.MaxDepth allows.
const (
	open32   = "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[["
	close32  = "]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]"
	open257  = "[" + open32 + open32 + open32 + open32 + open32 + open32 + open32 + open32
	close257 = "]" + close32 + close32 + close32 + close32 + close32 + close32 + close32 + close32
)

var readerFindings = [...]Explanation{
	{
		Code: codec.CodeSyntax, Level: diag.Error,
		Summary: "The input is not AICL. The finding names the habit behind the mistake, where there is one.",
		Wrong:   `(tell #a.1 @a>@b (web:page https://example.com/?q=1))`,
		Right:   `(tell #a.1 @a>@b (web:page "https://example.com/?q=1"))`,
	},
	{
		Code: codec.CodeIncomplete, Level: diag.Error,
		Summary: "The input stops in the middle of a term. It is never completed by guessing.",
		Wrong:   `(tell #a.1 @a>@b (geo:temp oslo 3C`,
		Right:   `(tell #a.1 @a>@b (geo:temp oslo 3C))`,
	},
	{
		Code: codec.CodeLimit, Level: diag.Error,
		Summary: "One term is nested too deeply, is too large, or has a number with too many digits.",
		Wrong:   "(tell #a.1 @a>@b " + open257 + "1" + close257 + ")",
		Right:   `(tell #a.1 @a>@b [[1 2] [3 4]])`,
	},
	{
		Code: codec.CodePrecisionLost, Level: diag.Warning,
		Summary: "A literal has more digits than its value keeps, so the canonical text names another value.",
		Wrong:   `(tell #a.1 @a>@b (math:pi 3.14159265358979323846))`,
		Right:   `(tell #a.1 @a>@b (math:pi "3.14159265358979323846"))`,
	},
}

var messageFindings = [...]Explanation{
	{
		Code: Structure, Level: diag.Error,
		Summary: "A top-level term is no message. A message has an act for its head, an id and a route.",
		Wrong:   `(geo:temp oslo 3C)`,
		Right:   `(tell #a.1 @a>@b (geo:temp oslo 3C))`,
	},
	{
		Code: ReplyRequired, Level: diag.Error,
		Summary: "An act that answers or withdraws a message does not name it with ^id.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a)
(done #b.2 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1)`,
	},
	{
		Code: BodyRequired, Level: diag.Error,
		Summary: "An ask, tell, do, prop, def, clar or sub has no body.",
		Wrong:   `(tell #a.1 @a>@b :src met)`,
		Right:   `(tell #a.1 @a>@b (geo:temp oslo 3C) :src met)`,
	},
	{
		Code: WhyRequired, Level: diag.Error,
		Summary: "A no, fail, rej or retract gives no reason in :why.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(no #b.1 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web))
(no #b.1 @b>@a ^a.1 :why (ci:busy))`,
	},
	{
		Code: CodeRequired, Level: diag.Error,
		Summary: "A fail has no :code, or its :code is no symbol.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(fail #b.1 @b>@a ^a.1 :code "timeout" :why (ci:busy))`,
		Right: `(do #a.1 @a>@b (ci:build web))
(fail #b.1 @b>@a ^a.1 :code timeout :why (ci:busy))`,
	},
	{
		Code: VarInTell, Level: diag.Error,
		Summary: "A tell has a variable in its body that is no map's key, is not bound by all, some or calc:each, and is not inside the set of a count.",
		Wrong:   `(tell #a.1 @a>@b (geo:temp oslo $t))`,
		Right:   `(tell #a.1 @a>@b (geo:temp oslo 3C))`,
	},
	{
		Code: DefTerm, Level: diag.Error,
		Summary: "The body of a def does not start with the symbol to define.",
		Wrong:   `(def #a.1 @a>* "cost" :gloss (nl en "what an item costs"))`,
		Right:   `(def #a.1 @a>* cost :gloss (nl en "what an item costs"))`,
	},
	{
		Code: DefGloss, Level: diag.Error,
		Summary: "A def has neither :gloss nor :uri, so the word has no meaning.",
		Wrong:   `(def #a.1 @a>* cost)`,
		Right:   `(def #a.1 @a>* cost :gloss (nl en "what an item costs"))`,
	},
	{
		Code: DefSig, Level: diag.Error,
		Summary: "The :args of a def is no list of names and (name type) pairs, or its :ret is no type.",
		Wrong:   `(def #a.1 @a>* cost :args item :gloss (nl en "what an item costs"))`,
		Right:   `(def #a.1 @a>* cost :args [item] :gloss (nl en "what an item costs"))`,
	},
	{
		Code: ClarBody, Level: diag.Error,
		Summary: `The body of a clar does not start with (unk word), (amb word [choice …]) or (parse "…").`,
		Wrong: `(ask #a.1 @a>@b (geo:temp oslo $t))
(clar #b.1 @b>@a ^a.1 (nl en "which Oslo?"))`,
		Right: `(ask #a.1 @a>@b (geo:temp oslo $t))
(clar #b.1 @b>@a ^a.1 (amb oslo [oslo-no oslo-us]))`,
	},
	{
		Code: NLShape, Level: diag.Error,
		Summary: "An nl form is not a language followed by one string.",
		Wrong:   `(tell #a.1 @a>@b (nl "good morning"))`,
		Right:   `(tell #a.1 @a>@b (nl en "good morning"))`,
	},
	{
		Code: StatusShape, Level: diag.Error,
		Summary: "A status form is not (ref #id) followed by a variable or a status.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1)
(tell #b.3 @b>@a (status a.1 done))`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1)
(done #b.2 @b>@a ^a.1)
(tell #b.3 @b>@a (status (ref #a.1) done))`,
	},
	{
		Code: PartShape, Level: diag.Error,
		Summary: "A :part is not [i n] with 1 ≤ i ≤ n, or stands on an act other than tell or done.",
		Wrong:   `(tell #a.1 @a>@b [1 2 3] :part [0 2])`,
		Right:   `(tell #a.1 @a>@b [1 2 3] :part [1 2])`,
	},
	{
		Code: BlobShape, Level: diag.Error,
		Summary: "A blob is not named by one sha256: with 64 lower-case hex digits, or its :bytes is no integer from 0 up.",
		Wrong:   `(tell #a.1 @a>@b (blob sha256:5891b5 :bytes 6))`,
		Right:   `(tell #a.1 @a>@b (blob sha256:5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03 :bytes 6))`,
	},
	{
		Code: NestedAct, Level: diag.Error,
		Summary: "A whole message stands inside another. Messages are cited by id.",
		Wrong: `(tell #a.1 @a>@b (ci:green web))
(tell #b.1 @b>@c (tell #a.1 @a>@b (ci:green web)))`,
		Right: `(tell #a.1 @a>@b (ci:green web))
(tell #b.1 @b>@c (ref #a.1))`,
	},
	{
		Code: KeyType, Level: diag.Error,
		Summary: "A message's :at or :by is no instant, or its :eta is no duration. Keys inside the body are free.",
		Wrong:   `(tell #a.1 @a>@b (ci:green web) :at 2027-01-05)`,
		Right:   `(tell #a.1 @a>@b (ci:green web) :at 2027-01-05T09:00Z)`,
	},
	{
		Code: ReservedKey, Level: diag.Error,
		Summary: "A key is one of the single letters that dense text uses for long keys, so the term has no dense text.",
		Wrong:   `(tell #a.1 @a>@b (geo:circle :r 5km))`,
		Right:   `(tell #a.1 @a>@b (geo:circle :radius 5km))`,
	},
	{
		Code: ReservedHead, Level: diag.Error,
		Summary: "A head is a single capital, as acts are in dense text, so the term has no dense text.",
		Wrong:   `(tell #a.1 @a>@b (P rain 0.3))`,
		Right:   `(tell #a.1 @a>@b (math:chance rain 0.3))`,
	},
	{
		Code: UnknownCode, Level: diag.Warning,
		Summary: "The :code of a fail is none of parse, unknown-term, unsupported, timeout, denied, not-found, conflict, limit and internal.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(fail #b.1 @b>@a ^a.1 :code overloaded :why (ci:busy))`,
		Right: `(do #a.1 @a>@b (ci:build web))
(fail #b.1 @b>@a ^a.1 :code limit :why (ci:busy))`,
	},
	{
		Code: SubWithoutVar, Level: diag.Warning,
		Summary: "The pattern of a sub has no variable for events to bind.",
		Wrong: `(sub #a.1 @a>@b (ops:load web))
(ok #b.1 @b>@a ^a.1)`,
		Right: `(sub #a.1 @a>@b (ops:load web $l))
(ok #b.1 @b>@a ^a.1)`,
	},
	{
		Code: EtaUnanchored, Level: diag.Warning,
		Summary: "An ok has :eta but no :at to count it from.",
		Wrong: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1 :eta PT5M)
(done #b.2 @b>@a ^a.1)`,
		Right: `(do #a.1 @a>@b (ci:build web))
(ok #b.1 @b>@a ^a.1 :at 2027-01-05T09:00Z :eta PT5M)
(done #b.2 @b>@a ^a.1)`,
	},
	{
		Code: UnitMismatch, Level: diag.Warning,
		Summary: "Quantities that do not convert are compared, or an answer does not convert to the question's :unit. m is metres, and money is never converted.",
		Wrong:   `(tell #a.1 @a>@b (< 90m 2h))`,
		Right:   `(tell #a.1 @a>@b (< 90min 2h))`,
	},
	{
		Code: SuspectLiteral, Level: diag.Warning,
		Summary: "A literal is legal and probably not meant: leading zeros, a hash that reads as a quantity, a unit apart from its number, $100, True, False or None.",
		Wrong:   `(tell #a.1 @a>@b (shop:price 0042 100 USD))`,
		Right:   `(tell #a.1 @a>@b (shop:price "0042" 100USD))`,
	},
}
