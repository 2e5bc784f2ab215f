package ast

import "slices"

// The keys to which the language gives a meaning.
const (
	KeyArgs   = "args"   // the parameters of a def
	KeyAt     = "at"     // when a message was sent
	KeyBy     = "by"     // a request's deadline
	KeyCode   = "code"   // the [FailCode] of a fail
	KeyConv   = "conv"   // the conversation that a message belongs to
	KeyDigest = "digest" // the proposal that an acc is bound to
	KeyEta    = "eta"    // how long after :at an ok promises to finish
	KeyGloss  = "gloss"  // what a defined word means
	KeyIf     = "if"     // a condition
	KeyPart   = "part"   // [i n]: slice i of n
	KeyRet    = "ret"    // the result type of a def
	KeySig    = "sig"    // the sender's signature
	KeySrc    = "src"    // evidence
	KeyUnit   = "unit"   // the unit wanted
	KeyURI    = "uri"    // where a definition or a blob is found
	KeyWhy    = "why"    // a reason
)

// An Abbreviation is a key with its spelling in dense text.
type Abbreviation struct{ Long, Short string }

var abbreviations = [...]Abbreviation{
	{KeyAt, "a"}, {KeyBy, "b"}, {KeyConv, "c"}, {KeyCode, "e"}, {KeyGloss, "g"}, {KeyIf, "i"},
	{KeyArgs, "r"}, {KeySrc, "s"}, {KeyEta, "t"}, {KeyUnit, "u"}, {KeyRet, "v"}, {KeyWhy, "w"},
}

// Abbreviations returns the keys that dense text shortens.
func Abbreviations() []Abbreviation { return slices.Clone(abbreviations[:]) }

// ShortKey returns the dense spelling of a key, if it has one.
func ShortKey(long string) (string, bool) {
	for i := range abbreviations {
		if abbreviations[i].Long == long {
			return abbreviations[i].Short, true
		}
	}
	return "", false
}

// LongKey returns the key that short stands for in dense text, if there is one.
func LongKey(short string) (string, bool) {
	for i := 0; len(short) == 1 && i < len(abbreviations); i++ {
		if abbreviations[i].Short == short {
			return abbreviations[i].Long, true
		}
	}
	return "", false
}

// IsReservedHead reports whether head is a single capital, which dense text keeps for acts.
func IsReservedHead(head string) bool { return len(head) == 1 && 'A' <= head[0] && head[0] <= 'Z' }

var coreHeads = [...]string{
	"and", "or", "not", "if", "all", "some", "=", "!=", "<", "<=", ">", ">=", "in", "count",
	"none", "nl", "amb", "unk", "parse", "ref", "tokenizer", "codebook", "status", "blob",
}

// CoreHeads returns the heads that every agent knows without a def.
func CoreHeads() []string { return slices.Clone(coreHeads[:]) }

// IsCore reports whether head is one of [CoreHeads].
func IsCore(head string) bool { return slices.Contains(coreHeads[:], head) }

// A FailCode is the :code of a fail.
type FailCode string

// The listed fail codes.
const (
	FailParse       FailCode = "parse"
	FailUnknownTerm FailCode = "unknown-term"
	FailUnsupported FailCode = "unsupported"
	FailTimeout     FailCode = "timeout"
	FailDenied      FailCode = "denied"
	FailNotFound    FailCode = "not-found"
	FailConflict    FailCode = "conflict"
	FailLimit       FailCode = "limit"
	FailInternal    FailCode = "internal"
)

// FailCodes returns the listed fail codes.
func FailCodes() []FailCode {
	return []FailCode{
		FailParse, FailUnknownTerm, FailUnsupported, FailTimeout, FailDenied,
		FailNotFound, FailConflict, FailLimit, FailInternal,
	}
}
