package relay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// drainBytes is how much of a body that is too large is read and dropped, since
// many clients read no answer before they have sent all.
const drainBytes = 8 * maxBodyBytes

func convOf(r *http.Request) bus.Conv { return bus.Conv(r.PathValue("conv")) }

func (s *server) postMessage(w http.ResponseWriter, r *http.Request) (err error) {
	defer func() { s.metrics.sent(err) }()
	body, done, err := s.readBody(r)
	if err != nil {
		return err
	}
	defer done()
	if r.URL.Query().Has("as") && r.PathValue("n") == "" {
		return s.postDraft(w, r, body)
	}
	m, warnings, err := decodeMessage(body, r.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	receipt, err := s.send(r, m)
	if err != nil {
		return err
	}
	answer := receiptBody{N: receipt.N}
	answer.Warnings, answer.Findings = describe(r, append(warnings, receipt.Warnings...))
	return writeJSON(w, http.StatusOK, answer)
}

// send stores m, on the condition that r's path may set.
func (s *server) send(r *http.Request, m *ast.Message) (bus.Receipt, error) {
	if r.PathValue("n") == "" {
		return s.busOf(r).Send(r.Context(), convOf(r), m)
	}
	n, nErr := strconv.ParseUint(r.PathValue("n"), 10, strconv.IntSize-1)
	epoch, epochErr := strconv.ParseUint(r.URL.Query().Get("epoch"), 10, 64)
	if nErr != nil || epochErr != nil {
		return bus.Receipt{}, statusErrorf(http.StatusBadRequest, "write /after/N?epoch=E, with the conversation's length and epoch as whole numbers from 0")
	}
	return sendAfter(r.Context(), s.busOf(r), bus.ConvInfo{Conv: convOf(r), Len: int(n), Epoch: epoch}, m)
}

// readBody returns a posted message's bytes. A large one takes a turn, which
// done gives back.
func (s *server) readBody(r *http.Request) (_ []byte, done func(), err error) {
	if r.ContentLength > maxBodyBytes {
		if r.Header.Get("Expect") == "" && r.ContentLength <= drainBytes {
			_, _ = io.Copy(io.Discard, r.Body)
		}
		return nil, nil, tooLarge("")
	}
	var body bytes.Buffer
	done = func() {}
	if _, err = io.CopyN(&body, r.Body, smallBodyBytes); err == nil {
		select {
		case s.largeTurns <- struct{}{}:
			done = func() { <-s.largeTurns }
		case <-r.Context().Done():
			return nil, nil, r.Context().Err()
		}
		_, err = io.CopyN(&body, r.Body, maxBodyBytes+1-smallBodyBytes)
	}
	if errors.Is(err, io.EOF) {
		return body.Bytes(), done, nil
	}
	done()
	if err != nil {
		return nil, nil, statusErrorf(http.StatusBadRequest, "the body did not arrive whole: %v", err)
	}
	_, _ = io.CopyN(io.Discard, r.Body, drainBytes)
	return nil, nil, tooLarge("")
}

// tooLarge refuses a message that cannot reach the bus; its id may be unknown.
func tooLarge(id ast.ID) error {
	return &bus.Refusal{Findings: diag.List{{
		Level: diag.Error, Code: bus.CodeTooLarge, ID: id,
		Text: fmt.Sprintf("a message is limited to %d bytes of canonical text, and a request's body to %d", bus.MaxMessageBytes, maxBodyBytes),
		Help: "store large content as a blob",
	}}}
}

// decodeMessage reads the one message of a body.
func decodeMessage(body []byte, contentType string) (m *ast.Message, warnings diag.List, err error) {
	term, err := codec.ParseTerm(string(body), codec.From(encodingOf(body, contentType)),
		codec.OnWarning(func(d diag.Diagnostic) { warnings = append(warnings, d) }))
	m, isMessage := ast.AsMessage(term)
	if err == nil && !isMessage {
		err = validate.Check([]ast.Term{term}, validate.Options{})
	}
	faults, ok := errors.AsType[diag.List](err)
	switch {
	case err == nil:
		return m, warnings, nil
	case len(body) > bus.MaxMessageBytes:
		return nil, nil, tooLarge("")
	case !ok:
		return nil, nil, statusErrorf(http.StatusBadRequest, "error %s: %v", codec.CodeSyntax, err)
	}
	return nil, nil, asRefusal(faults)
}

// encodingOf trusts a declared type, but for text under the JSON type that many
// clients send by habit. Any other body is told by its content.
func encodingOf(body []byte, contentType string) codec.Encoding {
	switch media, _, _ := mime.ParseMediaType(contentType); {
	case media == "application/cbor":
		return codec.EncodingCBOR
	case media == "application/json" && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("(")):
		return codec.EncodingJSON
	}
	return codec.NewReader(bytes.NewReader(body)).Encoding()
}
