package relay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/diag"
)

// A response remembers its status, and drops a client that stops reading.
type response struct {
	http.ResponseWriter
	status int // 0 until the answer has begun

	// permit, unless it is nil, is asked before the answer begins, and before it
	// goes on after a flush. Once it has said no, nothing more is written.
	permit    func() error
	permitted bool
	denial    error
}

func (w *response) check() error {
	if w.permit != nil && !w.permitted && w.denial == nil {
		w.denial = w.permit()
		w.permitted = w.denial == nil
	}
	return w.denial
}

// settle returns why the handler's answer, or its error, must not be shown. After it, anything may be written.
func (w *response) settle() (denial error) {
	if denial = w.denial; w.status == 0 {
		denial = w.check()
	}
	if w.permit, w.denial = nil, nil; denial != nil {
		for _, header := range []string{"Content-Length", "Etag"} {
			w.Header().Del(header)
		}
	}
	return denial
}

// FlushError is for [http.ResponseController].
func (w *response) FlushError() error {
	if err := w.check(); err != nil {
		return err
	}
	w.permitted = false
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *response) WriteHeader(status int) {
	if w.check() == nil {
		w.status = status
		w.ResponseWriter.WriteHeader(status)
	}
}

func (w *response) Write(p []byte) (int, error) {
	if err := w.check(); err != nil {
		return 0, err
	}
	if w.status == 0 {
		w.status = http.StatusOK
	}
	if err := http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(p)
}

// Unwrap is for [http.ResponseController].
func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// A steadyBody is a request's body that may take any time while it keeps coming.
type steadyBody struct {
	io.ReadCloser
	control *http.ResponseController
	silence time.Duration
	err     error
}

func steady(w http.ResponseWriter, r *http.Request, silence time.Duration) *steadyBody {
	return &steadyBody{ReadCloser: r.Body, control: http.NewResponseController(w), silence: silence}
}

func (b *steadyBody) Read(p []byte) (n int, err error) {
	// A deadline set after the end would cancel the request when it passed.
	if b.err == nil {
		b.err = b.control.SetReadDeadline(time.Now().Add(b.silence))
	}
	if b.err == nil {
		n, b.err = b.ReadCloser.Read(p)
	}
	return n, b.err
}

// A statusError is a fault of the request.
type statusError struct {
	status int
	text   string
}

func (e *statusError) Error() string { return e.text }

func statusErrorf(status int, format string, args ...any) error {
	return &statusError{status, fmt.Sprintf(format, args...)}
}

func errNoEndpoint() error { return &statusError{http.StatusNotFound, noSuchEndpoint} }

func errStopping() error {
	return statusErrorf(http.StatusServiceUnavailable, "the relay is shutting down; try again")
}

func statusOf(err error) int {
	if fault, ok := errors.AsType[*statusError](err); ok {
		return fault.status
	}
	refusal, refused := errors.AsType[*bus.Refusal](err)
	switch {
	case refused && !refusal.Findings.Has(bus.CodeTooLarge):
		return http.StatusBadRequest
	case errors.Is(err, bus.ErrTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, bus.ErrBadName):
		return http.StatusBadRequest
	case errors.Is(err, bus.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, bus.ErrDeleted):
		return http.StatusGone
	case errors.Is(err, bus.ErrConflict):
		return http.StatusConflict
	case errors.Is(err, errors.ErrUnsupported):
		return http.StatusNotImplemented
	}
	return http.StatusInternalServerError
}

// fail reports err. An answer that has begun is broken off, so that no client
// takes a part of it for the whole.
func (s *server) fail(w *response, r *http.Request, err error) {
	status := statusOf(err)
	if status == http.StatusInternalServerError && r.Context().Err() == nil {
		s.opts.Logger.Error("request failed", "route", r.Pattern, "error", err)
	}
	if w.status != 0 {
		panic(http.ErrAbortHandler)
	}
	body := errorBody{Errors: []string{err.Error()}}
	if refusal, ok := errors.AsType[*bus.Refusal](err); ok {
		body.Errors, body.Findings = describe(r, refusal.Findings)
	}
	_ = writeJSON(w, status, body) // there is nobody left to tell
}

// describe gives findings as lines and, if r asks for that, as objects.
func describe(r *http.Request, findings diag.List) (lines []string, objects []findingBody) {
	lines = make([]string, len(findings))
	for i, d := range findings {
		lines[i] = d.Summary()
	}
	if r.Header.Get(findingsHeader) != "" {
		objects = encodeFindings(findings)
	}
	return lines, objects
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	return newEncoder(w).Encode(body)
}

// newEncoder leaves the ">" of routes legible.
func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
