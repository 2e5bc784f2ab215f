// Package model calls language models through one small interface.
//
// [Open] returns a [Model] for Anthropic, Gemini, OpenAI or a server that is
// compatible with OpenAI's API. To add another provider, implement [Model].
package model

import (
	"context"
	"errors"
	"fmt"
)

// A Model continues conversations. Those that [Open] returns are safe for concurrent use.
type Model interface {
	// Generate returns the model's next turn. A refusal and a reply that was
	// cut off are replies, not errors: see [Reply.Stop].
	Generate(ctx context.Context, request Request) (Reply, error)
	// GrammarFormat says which part of a [Grammar] the model takes.
	GrammarFormat() GrammarFormat
}

// DefaultMaxTokens limits a reply whose request sets no limit. At the makers'
// own hosts, whose models think before they answer, the limit is 16,000.
const DefaultMaxTokens = 4096

const hostedMaxTokens = 16_000

// These errors come with a [*StatusError], whatever status the server chose for them.
var (
	ErrContextFull = errors.New("the request does not fit the model's context")
	ErrDenied      = errors.New("the server does not take the key")
)

// A Request is a conversation for a model to continue.
type Request struct {
	System      string
	Turns       []Turn   // the last is the user's
	MaxTokens   int      // of the reply, reasoning included; zero means [MaxTokens] of the model
	Temperature *float64 // nil leaves it to the provider
	Seed        *int32   // nil leaves it to the provider; Anthropic takes none
	Grammar     Grammar  // optional
}

// A Role says who spoke a turn.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Turn is what one side said.
type Turn struct {
	Role Role
	Text string
}

// A Grammar constrains a reply. It holds one language in two formats, of which a model
// uses the one that it takes, if that is given. Servers may ignore it, so check the reply anyway.
type Grammar struct{ GBNF, Lark string }

// A GrammarFormat is a notation for grammars.
type GrammarFormat string

// The grammar formats.
const (
	NoGrammar GrammarFormat = ""
	GBNF      GrammarFormat = "gbnf"
	Lark      GrammarFormat = "lark"
)

// A Reply is a model's turn.
type Reply struct {
	Text  string // without the reasoning that a provider returns apart; for a refusal, its reason if one came
	Stop  Stop
	Usage Usage
	// ContextFull says that a [StopLimit] is the context's, so that a longer request cannot help.
	ContextFull bool
}

// A Stop says why a reply ends.
type Stop uint8

// The ways in which a reply ends.
const (
	StopAnswer  Stop = iota // the model finished
	StopLimit               // it ran out of tokens, so the text may be cut off
	StopRefusal             // the model or the provider's filter declined
)

// String returns "answer", "limit" or "refusal".
func (s Stop) String() string {
	switch s {
	case StopAnswer:
		return "answer"
	case StopLimit:
		return "limit"
	case StopRefusal:
		return "refusal"
	}
	return fmt.Sprintf("Stop(%d)", uint8(s))
}

// Usage is tokens as the provider counted them. Input includes cached tokens, and Output reasoning.
type Usage struct{ Input, Output int }

// Add returns the sum of u and other.
func (u Usage) Add(other Usage) Usage { return Usage{u.Input + other.Input, u.Output + other.Output} }

// A StatusError is a server's error. For one that came with status 200, Status is
// the one that it names, or else 502. It never holds the API key.
type StatusError struct {
	Status  int
	Message string // the server's words, on one line and shortened
}

// Error returns the status and the server's words.
func (e *StatusError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.Status, e.Message) }
