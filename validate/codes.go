package validate

import (
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// The findings in one message. [Explain] describes each.
const (
	Structure      diag.Code = "structure"
	ReplyRequired  diag.Code = "reply-required"
	BodyRequired   diag.Code = "body-required"
	WhyRequired    diag.Code = "why-required"
	CodeRequired   diag.Code = "code-required"
	VarInTell      diag.Code = "var-in-tell"
	DefTerm        diag.Code = "def-term"
	DefGloss       diag.Code = "def-gloss"
	DefSig         diag.Code = "def-sig"
	ClarBody       diag.Code = "clar-body"
	NLShape        diag.Code = "nl-shape"
	StatusShape    diag.Code = "status-shape"
	PartShape      diag.Code = "part-shape"
	BlobShape      diag.Code = "blob-shape"
	NestedAct      diag.Code = "nested-act"
	KeyType        diag.Code = "key-type"
	ReservedKey    diag.Code = codec.CodeReservedKey
	ReservedHead   diag.Code = codec.CodeReservedHead
	UnknownCode    diag.Code = "unknown-code"
	SubWithoutVar  diag.Code = "sub-without-var"
	EtaUnanchored  diag.Code = "eta-unanchored"
	UnitMismatch   diag.Code = "unit-mismatch"
	SuspectLiteral diag.Code = "suspect-literal"
)

// The findings across messages.
const (
	DupID          diag.Code = "dup-id"
	BadReply       diag.Code = "bad-reply"
	WrongParty     diag.Code = "wrong-party"
	WrongAnswer    diag.Code = "wrong-answer"
	OkForAsk       diag.Code = "ok-for-ask"
	DoneForAsk     diag.Code = "done-for-ask"
	DoneWithoutOk  diag.Code = "done-without-ok"
	AckTwice       diag.Code = "ack-twice"
	AckClosed      diag.Code = "ack-closed"
	PropClosed     diag.Code = "prop-closed"
	ClosedTwice    diag.Code = "closed-twice"
	WhyNeedsSrc    diag.Code = "why-needs-src"
	PartMismatch   diag.Code = "part-mismatch"
	UnboundVar     diag.Code = "unbound-var"
	AccDiffers     diag.Code = "acc-differs"
	PropExpired    diag.Code = "prop-expired"
	UnresolvedTerm diag.Code = "unresolved-term"
	SigArity       diag.Code = "sig-arity"
	SigType        diag.Code = "sig-type"
	SigRet         diag.Code = "sig-ret"
	OkMisplaced    diag.Code = "ok-misplaced"
	StaleReply     diag.Code = "stale-reply"
	StatusValue    diag.Code = "status-value"
	EtaOverrun     diag.Code = "eta-overrun"
	AnsweredTwice  diag.Code = "answered-twice"
	LateDone       diag.Code = "late-done"
	AfterEnd       diag.Code = "after-end"
	AfterUnsub     diag.Code = "after-unsub"
	DanglingRef    diag.Code = "dangling-ref"
)

// The findings about what messages say.
const (
	SigKey          diag.Code = "sig-key"
	RuleBroken      diag.Code = "rule-broken"
	RuleUnproven    diag.Code = "rule-unproven"
	ApprovalMissing diag.Code = "approval-missing"
	IfFalse         diag.Code = "if-false"
	ClaimFalse      diag.Code = "claim-false"
	DoneDiffers     diag.Code = "done-differs"
	StaleEvidence   diag.Code = "stale-evidence"
	Looping         diag.Code = "looping"
	CoreShape       diag.Code = "core-shape"
	KeyTypo         diag.Code = "key-typo"
)

// The findings of [Log.Unfinished].
const (
	OpenAsk        diag.Code = "open-ask"
	OpenDo         diag.Code = "open-do"
	OpenProp       diag.Code = "open-prop"
	OpenDef        diag.Code = "open-def"
	OpenSub        diag.Code = "open-sub"
	OpenWhy        diag.Code = "open-why"
	PartMissing    diag.Code = "part-missing"
	StatusUnclosed diag.Code = "status-unclosed"
	DeadlinePassed diag.Code = "deadline-passed"
	EtaExpired     diag.Code = "eta-expired"
)

// The findings about signatures and agreements.
const (
	SigMissing diag.Code = "sig-missing"
	SigInvalid diag.Code = "sig-invalid"
	SigNoKey   diag.Code = "sig-no-key"
	UnboundAcc diag.Code = "unbound-acc"
)
