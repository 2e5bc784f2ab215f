// Package draft lets a model write the meaning of a message while the runtime
// writes its header.
//
// A draft is an [ast.Message] whose id, sender, receiver or reply may be empty:
// (T ^a.1 {$t 18.5C}), (K), (A >b (up $host)). [Read] finds the drafts in a
// model's reply, [Place.Expand] makes a full message of one, and [Place.Shorten]
// goes back. Drafts never travel; a log holds full messages.
//
// Errors are a [diag.List] whose text and help are written for the model that
// has to mend the draft.
package draft

import (
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// The codes of this package's diagnostics.
const (
	CodeNoMessage     diag.Code = "no-message"     // a reply is empty, or all reasoning and prose
	CodeUnknownMarker diag.Code = "unknown-marker" // a reply has a marker that may stand around reasoning
	CodeWrapped       diag.Code = "wrapped"        // a reply is JSON or a tool call
	CodeForeignHeader diag.Code = "foreign-header" // a header names another agent as the sender
	CodeWhichMessage  diag.Code = "which-message"  // it is not clear what a draft replies to
	CodeWhichReceiver diag.Code = "which-receiver" // it is not clear whom a draft is for
)

func refuse(code diag.Code, pos ast.Pos, help, format string, args ...any) error {
	return diag.List{{Level: diag.Error, Code: code, Text: fmt.Sprintf(format, args...), Place: diag.Place{Pos: pos}, Help: help}}
}
