package relay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/diag"
)

// readJSON fills a struct from r's body, as [decodeJSON] does.
func (s *server) readJSON(r *http.Request, into any) error {
	body, done, err := s.readBody(r)
	if err != nil {
		return err
	}
	defer done()
	return decodeJSON(body, into)
}

// decodeJSON fills a struct from a plain JSON object, by [codec.Unmarshal]. No body is an empty object.
func decodeJSON(body []byte, into any) error {
	if body = bytes.TrimPrefix(body, []byte("\ufeff")); len(bytes.TrimSpace(body)) == 0 {
		body = []byte("{}")
	}
	object, err := codec.ParsePlainJSON(body)
	if _, isObject := object.(*ast.Map); err == nil && !isObject {
		return statusErrorf(http.StatusBadRequest, "the body must be a JSON object")
	}
	if err == nil {
		err = codec.Unmarshal(object, into)
	}
	return asRefusal(err)
}

func badMemberf(member, format string, args ...any) error {
	return statusErrorf(http.StatusBadRequest, "%q: %s", member, fmt.Sprintf(format, args...))
}

// mostSeconds keeps a timeout far from what an instant can hold.
const mostSeconds = 10 * 365 * 24 * 60 * 60

// seconds is a span of time that JSON gives as a number.
type seconds struct{ time.Duration }

func (s *seconds) UnmarshalAICL(t ast.Term) error {
	count, err := strconv.ParseFloat(t.String(), 64)
	if _, isNumber := t.(*ast.Number); !isNumber || err != nil || count < 0.001 || count > mostSeconds {
		return fmt.Errorf("must be a number of seconds from 0.001 to %d", mostSeconds)
	}
	s.Duration = time.Duration(count * float64(time.Second)).Round(time.Millisecond)
	return nil
}

// plainJSON gives a map that JSON cannot hold as its text.
func plainJSON(t ast.Term) json.RawMessage {
	data, err := codec.PlainJSON(t)
	if err != nil {
		return ast.Str(t.String()).AppendTo(nil)
	}
	return data
}

// isNone reports whether a member was left out, or is null.
func isNone(t ast.Term) bool {
	_, isNull := t.(*ast.Null)
	return isNull || ast.IsNil(t)
}

// asRefusal makes the findings about a body an answer with status 400. Any other error stays as it is.
func asRefusal(err error) error {
	faults, ok := errors.AsType[diag.List](err)
	if !ok {
		return err
	}
	// A line is all that the sender sees, and no id leads to the place.
	for i, d := range faults {
		if d.Place.Pos.IsValid() {
			faults[i].Text += " (at " + d.Place.Pos.String() + ")"
		}
		if d.Help != "" {
			faults[i].Text, faults[i].Help = faults[i].Text+"; "+d.Help, ""
		}
	}
	return &bus.Refusal{Findings: faults}
}
