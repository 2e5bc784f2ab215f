package relay

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

const (
	maxKeyBytes = 255
	// A draft's idempotency key is stored with it, as a :nonce with this start, so that every relay finds it.
	keyNoncePrefix = "key-"
	// mostDraftRounds bounds how often a draft gives way to other messages of its sender.
	mostDraftRounds = 1000
	// conditionalRounds is how often one with a key gives way to any message.
	conditionalRounds = 3
)

type draftReceipt struct {
	receiptBody
	ID   ast.ID `json:"id"`
	Text string `json:"text"`
}

// postDraft completes the draft in body, and stores it.
func (s *server) postDraft(w http.ResponseWriter, r *http.Request, body []byte) error {
	p, err := s.partyOf(r, convOf(r))
	if err != nil {
		return err
	}
	var nonce string
	if key := r.Header.Get("Idempotency-Key"); len(key) > maxKeyBytes {
		return statusErrorf(http.StatusBadRequest, "an Idempotency-Key has at most %d bytes", maxKeyBytes)
	} else if key != "" {
		nonce = fmt.Sprintf("%s%.12x", keyNoncePrefix, sha256.Sum256([]byte(string(p.agent)+" "+key)))
	}
	// A repeated key gets its answer even if the draft could no longer be made, as when its receiver is gone.
	draft, fault := s.decodeDraft(r, p.agent, body)
	sent, err := p.sendOnce(r.Context(), nonce, func() (*ast.Message, error) { return draft, fault })
	if err != nil {
		return err
	}
	answer := draftReceipt{receiptBody: receiptBody{N: sent.N}, ID: sent.Message.ID, Text: sent.Text}
	answer.Warnings, answer.Findings = describe(r, sent.Warnings)
	return writeJSON(w, http.StatusOK, answer)
}

// sendOnce stores a draft unless a message with its nonce is there. Of relays that race for
// one nonce, the bus admits one: at first as only one has seen all before it, and in a
// conversation too busy for that, as they give their drafts the same id.
func (p *party) sendOnce(ctx context.Context, nonce string, draft func() (*ast.Message, error)) (sent client.Sent, err error) {
	_, conditional := p.bus.(bus.ConditionalSender)
	for round := range mostDraftRounds {
		again := false
		err = p.read(ctx, func() (err error) {
			if n, ok := p.nonces[nonce]; ok {
				sent, err = p.repeat(ctx, n)
				return err
			}
			d, err := draft()
			if err != nil {
				return err
			}
			if sent.Sealed, err = p.complete(d, nonce); err != nil {
				return err
			}
			known, store := p.view.Info().Len, p.view.Store
			if nonce != "" && conditional && round < conditionalRounds {
				store = p.view.StoreNext
			}
			sent, err = store(ctx, sent.Sealed)
			if refusal, ok := errors.AsType[*bus.Refusal](err); ok && refusal.Findings.Has(validate.DupID) {
				again = p.view.Read(ctx) == nil && p.view.Info().Len > known
			}
			if again = again || errors.Is(err, bus.ErrConflict); err == nil && nonce != "" {
				p.warnings[sent.N] = sent.Warnings
			}
			return err
		})
		if !again {
			break
		}
	}
	return sent, err
}

func (p *party) complete(d *ast.Message, nonce string) (client.Sealed, error) {
	switch isWhole := d.ID != "" && d.From != ""; {
	case isWhole: // it is safe to repeat as it is, and may be signed
	case d.Act == ast.Acc && p.asked[d.ReplyTo] == severalRequests && d.Keys.Get(ast.KeyDigest) == nil:
		return client.Sealed{}, errSeveralRequests(d.ReplyTo, "give the :digest of the one that you accept")
	case nonce != "" && d.Keys.Get(take.KeyNonce) != nil:
		return client.Sealed{}, statusErrorf(http.StatusBadRequest, "an Idempotency-Key is stored as the :nonce, so leave out one of the two")
	case nonce != "":
		d = d.With(take.KeyNonce, ast.Str(nonce))
	}
	sealed, err := p.view.Complete(d)
	if _, refused := errors.AsType[*bus.Refusal](err); !refused {
		err = asRefusal(err)
	}
	return sealed, err
}

// repeat returns what the sending of the message at position n has returned.
func (p *party) repeat(ctx context.Context, n int) (client.Sent, error) {
	entry, err := p.entry(ctx, n)
	if err != nil {
		return client.Sent{}, err
	}
	if _, known := p.warnings[n]; !known { // they are not stored, so it is judged again at its place
		log := validate.New(p.check)
		for earlier, err := range p.bus.Read(ctx, p.conv, 0) {
			if err != nil {
				return client.Sent{}, err
			}
			if earlier.N == n {
				break
			}
			log.Replay(earlier.Message)
		}
		p.warnings[n] = slices.DeleteFunc(log.Try(entry.Message).Findings, func(d diag.Diagnostic) bool { return d.Level == diag.Error })
	}
	return client.Sent{Sealed: client.Sealed{Message: entry.Message, Text: entry.Text}, Receipt: bus.Receipt{N: n, Warnings: p.warnings[n]}}, nil
}

// decodeDraft reads one draft of agent's, in text or in plain JSON.
func (s *server) decodeDraft(r *http.Request, agent ast.Name, body []byte) (*ast.Message, error) {
	if body = bytes.TrimPrefix(body, []byte("\ufeff")); bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		var d plainDraft
		err := decodeJSON(body, &d)
		if err == nil {
			err = checkSender(r, agent, ast.Name(strings.TrimPrefix(d.From, "@")))
		}
		if err != nil {
			return nil, err
		}
		return s.build(r.Context(), agent, d)
	}
	drafts, err := codec.ParseDrafts(string(body))
	switch {
	case err != nil:
		return nil, asRefusal(err)
	case len(drafts) != 1:
		return nil, statusErrorf(http.StatusBadRequest, "the body must hold one draft, and holds %d", len(drafts))
	}
	return drafts[0], checkSender(r, agent, drafts[0].From)
}

func checkSender(r *http.Request, agent, from ast.Name) error {
	switch {
	case from == "" || from == agent:
		return nil
	case agentOf(r) != "":
		return errOtherName(agent, from)
	}
	return statusErrorf(http.StatusBadRequest, "the draft is from @%.80s, but ?as= names @%s", from, agent)
}
