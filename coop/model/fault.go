package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// An errorBody is how servers explain themselves: {"error":{"message":…}} from the three
// makers, {"error":…}, {"message":…} or {"detail":…} from some compatible ones. A gateway
// adds what its own provider said. Servers disagree on the types, so these are loose.
type errorBody struct {
	Error    json.RawMessage `json:"error"`
	Message  looseText       `json:"message"`
	Detail   looseText       `json:"detail"`
	Code     looseText       `json:"code"`
	Type     looseText       `json:"type"`
	Status   looseText       `json:"status"`
	Metadata struct {
		Provider looseText `json:"provider_name"`
		Raw      looseText `json:"raw"`
	} `json:"metadata"`
}

// A looseText is a JSON string, or the text of any other value but null and false.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil && string(data) != "false" {
		*t = looseText(data)
	}
	return nil
}

// A fault is what an error's body says.
type fault struct {
	message string
	labels  []string // its codes and types, the innermost first
}

// mostNested bounds how far errors inside errors are followed.
const mostNested = 4

// readFault takes text that is no such JSON for the message.
func readFault(text []byte, depth int) fault {
	var body errorBody
	var list []json.RawMessage // as from Gemini's OpenAI endpoint
	if json.Unmarshal(text, &list) == nil && len(list) == 1 {
		text = list[0]
	}
	var plain looseText
	if depth > mostNested || !strings.HasPrefix(strings.TrimSpace(string(text)), "{") || !json.Valid(text) {
		if json.Unmarshal(text, &plain) != nil {
			return fault{message: string(text)}
		}
		return fault{message: string(plain)}
	}
	_ = json.Unmarshal(text, &body) // a member of another type is left out
	f := readFault(body.Error, depth+1)
	f.message = cmp.Or(f.message, string(body.Message), string(body.Detail))
	if raw := body.Metadata.Raw; raw != "" {
		inner := readFault([]byte(raw), depth+1)
		f.message += ": " + strings.TrimPrefix(string(body.Metadata.Provider)+": ", ": ") + cmp.Or(inner.message, string(raw))
	}
	for _, label := range []looseText{body.Code, body.Status, body.Type} {
		if label != "" {
			f.labels = append(f.labels, string(label))
		}
	}
	return f
}

// hiddenFault returns the error in a body that came with status 200, and the status that it stands for.
func hiddenFault(body []byte) (f fault, status int, ok bool) {
	var answer struct {
		errorBody
		Object  looseText `json:"object"`
		Choices []struct {
			Error        json.RawMessage `json:"error"`
			FinishReason looseText       `json:"finish_reason"`
		} `json:"choices"`
	}
	_ = json.Unmarshal(body, &answer) // what is not JSON is the adapter's to report
	if f = readFault(answer.Error, 0); answer.Object == "error" {
		f = readFault(body, 0)
	}
	if len(answer.Choices) > 0 && f.message == "" {
		if f = readFault(answer.Choices[0].Error, 0); answer.Choices[0].FinishReason == "error" {
			f.message = cmp.Or(f.message, "the reply broke off")
		}
	}
	if strings.TrimSpace(string(body)) == "" {
		f.message = "the answer is empty"
	}
	return f, f.status(), f.message != "" || len(f.labels) > 0
}

// status returns the HTTP status that f names. An error that names none is taken for a gateway's.
func (f fault) status() int {
	for _, label := range f.labels {
		if status, err := strconv.Atoi(label); err == nil && status >= 400 && status < 600 {
			return status
		}
		switch label {
		case "rate_limit_error", "rate_limit_exceeded", "insufficient_quota", "RESOURCE_EXHAUSTED":
			return http.StatusTooManyRequests
		case "authentication_error", "invalid_api_key", "UNAUTHENTICATED":
			return http.StatusUnauthorized
		case "permission_error", "PERMISSION_DENIED":
			return http.StatusForbidden
		case "not_found_error", "model_not_found", "NOT_FOUND":
			return http.StatusNotFound
		case "invalid_request_error", "INVALID_ARGUMENT":
			return http.StatusBadRequest
		}
	}
	return http.StatusBadGateway
}

func (f fault) says(pattern *regexp.Regexp) bool {
	return pattern.MatchString(strings.ToLower(f.message + " " + strings.Join(f.labels, " ")))
}

// Few servers have a code for these, so their words are matched too.
var (
	fullContext = regexp.MustCompile(`context[ _](?:length|window|size|limit)|maximum (?:model|prompt) length|max_model_len|` +
		`(?:prompt|input) (?:is )?too long|input token count.* exceeds|(?:input|prompt) (?:length|tokens).* exceed`)
	badKey   = regexp.MustCompile(`(?:invalid|incorrect|wrong)[ _](?:x-)?api[ _-]?key|api[ _-]?key[ _](?:is )?(?:not valid|invalid|expired|not found)`)
	noCredit = regexp.MustCompile(`insufficient_quota`)
)

// A classified error says the same as its cause, and is also one of this package's errors.
type classified struct {
	error
	class error
}

func (e classified) Unwrap() []error { return []error{e.error, e.class} }

// statusError words a server's error, with what to do about it.
func (c *client) statusError(status int, f fault) error {
	err := &StatusError{status, cmp.Or(c.quote(f.message), http.StatusText(status))}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status != http.StatusTooManyRequests && f.says(badKey):
		if c.key.reveal() == "" {
			return classified{fmt.Errorf("%w; no key was sent: set %s", err, c.key.variable), ErrDenied}
		}
		return classified{fmt.Errorf("%w; check %s", err, c.key.variable), ErrDenied}
	case status != http.StatusTooManyRequests && f.says(fullContext):
		return classified{err, ErrContextFull}
	case status == http.StatusNotFound:
		return fmt.Errorf("%w; check the model's name and the URL", err)
	case status >= 300 && status < 400:
		return fmt.Errorf("%w; redirects are not followed: set the URL to the server's own address", err)
	}
	return err
}
