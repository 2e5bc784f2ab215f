// Package relay serves a bus over HTTP, and is a bus at the other end.
package relay

import (
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/diag"
)

// The limits of a relay.
const (
	// maxBodyBytes bounds a posted message in any encoding. JSON takes more
	// room than the canonical text, which [bus.MaxMessageBytes] bounds.
	maxBodyBytes = 4 << 20
	// maxWait is the longest that a request waits for a message.
	maxWait = 60 * time.Second
	// DefaultMaxConnections is how many connections may be open at once.
	DefaultMaxConnections = 1024

	// A page of a conversation or an inbox ends at the message that passes either.
	pageMessages = 1000
	pageBytes    = 2 << 20
)

// findingsHeader asks for findings as objects beside their lines. The Python
// implementation's clients never send it, so they get the answers they know.
const findingsHeader = "Aicl-Findings"

const noSuchEndpoint = "no such endpoint"

type receiptBody struct {
	N        int           `json:"n"`
	Warnings []string      `json:"warnings"`
	Findings []findingBody `json:"findings,omitempty"`
}

type errorBody struct {
	Errors   []string      `json:"errors"`
	Findings []findingBody `json:"findings,omitempty"`
}

type findingBody struct {
	Level diag.Level `json:"level"`
	Code  diag.Code  `json:"code"`
	ID    ast.ID     `json:"id,omitempty"`
	Text  string     `json:"text"`
	Help  string     `json:"help,omitempty"`
}

type messageBody struct {
	N    int    `json:"n"`
	Text string `json:"text,omitempty"`
}

// pageEnd is what follows "messages" in a page of a conversation.
type pageEnd struct {
	Next int    `json:"next"`
	Now  string `json:"now"`
	// Only for a request with a limit.
	Conversation *convBody `json:"conversation,omitempty"`
}

type convBody struct {
	Conv  bus.Conv `json:"name"`
	Len   int      `json:"messages"`
	Epoch uint64   `json:"epoch"`
}

type listBody struct {
	Conversations []convBody `json:"conversations"`
}

type inboxBody struct {
	Events []eventBody `json:"events"`
	inboxEnd
}

type inboxEnd struct {
	Next     uint64 `json:"next"`
	CaughtUp bool   `json:"caught_up"`
}

type eventBody struct {
	Seq     uint64   `json:"seq"`
	Conv    bus.Conv `json:"conv"`
	Epoch   uint64   `json:"epoch"`
	N       int      `json:"n,omitempty"`
	Text    string   `json:"text,omitempty"`
	Deleted bool     `json:"deleted,omitempty"`
}

type heldBody struct {
	Held bool `json:"held"`
}

type blobBody struct {
	Hash bus.BlobHash `json:"hash"`
	Size int64        `json:"bytes"`
}

// A name is held by one request that stays open. The client sends a byte each
// beat and the relay answers each with a line, so both notice silence, the
// client first; and the name of a process that dies is free at once.
const (
	holdBeat          = time.Second
	holdClientSilence = 10 * time.Second
	holdServerSilence = 15 * time.Second

	lineWaiting = "waiting"
	lineHeld    = "held"
)

func encodeFindings(findings diag.List) []findingBody {
	var bodies []findingBody
	for _, d := range findings {
		bodies = append(bodies, findingBody{d.Level, d.Code, d.ID, d.Text, d.Help})
	}
	return bodies
}

func decodeFindings(bodies []findingBody) diag.List {
	var findings diag.List
	for _, f := range bodies {
		findings = append(findings, diag.Diagnostic{Level: f.Level, Code: f.Code, ID: f.ID, Text: f.Text, Help: f.Help})
	}
	return findings
}
