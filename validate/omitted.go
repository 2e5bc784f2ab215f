package validate

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// Omit takes note of a reader's errors. It changes no finding's code, but one
// that may only follow from a message that could not be read then says so.
func (l *Log) Omit(faults diag.List) {
	for _, fault := range slices.Backward(faults) { // so that a message's first error is kept
		l.omitted.add(fault.Unread, fault.Place.Pos)
	}
}

// omissions are the places of the errors that kept messages out of the log.
type omissions struct{ byID, byReplyTo map[ast.ID]ast.Pos }

func (o *omissions) add(h diag.Header, pos ast.Pos) {
	const mostKept = 1024
	if !pos.IsValid() || len(o.byID)+len(o.byReplyTo) >= mostKept {
		return
	}
	if o.byID == nil {
		o.byID, o.byReplyTo = map[ast.ID]ast.Pos{}, map[ast.ID]ast.Pos{}
	}
	if h.ID != "" {
		o.byID[clone(h.ID)] = pos
	}
	if h.ReplyTo != "" {
		o.byReplyTo[clone(h.ReplyTo)] = pos
	}
}

func headerOf(f *ast.Form) (h diag.Header) {
	for _, arg := range f.Args {
		if ref, ok := arg.(*ast.Ref); ok && h.ID == "" {
			h.ID = ref.ID
		} else if reply, ok := arg.(*ast.Reply); ok && h.ReplyTo == "" {
			h.ReplyTo = reply.ID
		}
	}
	return h
}

// blameMessage points k to the error that kept the message with the id out of the log, if one did.
func (o *omissions) blameMessage(k *remark, id ast.ID) {
	if pos, ok := o.byID[id]; ok {
		k.blame(pos, "#"+short(id))
	}
}

// blameReply does the same for a reply to the id.
func (o *omissions) blameReply(k *remark, id ast.ID) {
	if pos, ok := o.byReplyTo[id]; ok {
		k.blame(pos, "a reply to #"+short(id))
	}
}

func (k *remark) blame(pos ast.Pos, what string) {
	k.see(diag.Note{Place: diag.Place{Pos: pos}, Text: what + " has an error here, so it does not count"}).
		help("mend that error first; this finding may only follow from it")
}
