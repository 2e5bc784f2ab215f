package relay_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/testing/bustest"
)

type (
	openAPI struct {
		Paths      map[string]map[string]operation
		Components struct {
			Schemas    json.RawMessage
			Parameters map[string]parameter
			Responses  map[string]content
		}
	}
	operation struct {
		Parameters  []parameter
		RequestBody content
		Responses   map[string]content
	}
	parameter struct {
		Ref      string `json:"$ref"`
		Name, In string
	}
	content struct {
		Content map[string]struct{ Schema json.RawMessage }
	}
)

var readSpec = sync.OnceValues(func() (spec openAPI, err error) {
	data, err := os.ReadFile("openapi.json")
	if err == nil {
		err = json.Unmarshal([]byte(strings.ReplaceAll(string(data), "#/components/schemas/", "#/$defs/")), &spec)
	}
	return spec, err
})

func operations(t testing.TB) map[string]operation {
	spec, err := readSpec()
	bustest.Check(t, err)
	byPattern := map[string]operation{}
	for path, methods := range spec.Paths {
		for method, op := range methods {
			byPattern[strings.ToUpper(method)+" "+path] = op
		}
	}
	return byPattern
}

func isPage(pattern string) bool {
	return pattern == "/" || strings.HasSuffix(pattern, "/{$}") || strings.Contains(pattern, " /page/") || strings.Contains(pattern, "/view")
}

func TestOpenAPIListsTheRoutes(t *testing.T) {
	if got, want := slices.Sorted(maps.Keys(operations(t))), slices.DeleteFunc(relay.Patterns(), isPage); !slices.Equal(got, want) {
		t.Errorf("openapi.json has\n%q\nand the relay\n%q", got, want)
	}
}

var routes = sync.OnceValue(func() *http.ServeMux {
	mux := http.NewServeMux()
	for _, pattern := range relay.Patterns() {
		mux.Handle(pattern, http.NotFoundHandler())
	}
	return mux
})

func patternOf(r *http.Request) string {
	_, pattern := routes().Handler(r)
	return pattern
}

var schemas sync.Map // by their JSON

func (c content) admits(media, body string) error {
	entry, ok := c.Content[media]
	if !ok && body != "" {
		return fmt.Errorf("the type %s is not listed", media)
	} else if media != "application/json" {
		return nil
	}
	resolved, ok := schemas.Load(string(entry.Schema))
	if !ok {
		spec, _ := readSpec()
		var schema jsonschema.Schema
		err := json.Unmarshal(fmt.Appendf(nil, `{"$defs":%s,"allOf":[%s]}`, spec.Components.Schemas, entry.Schema), &schema)
		if err == nil {
			resolved, err = schema.Resolve(nil)
		}
		if err != nil {
			return err
		}
		schemas.Store(string(entry.Schema), resolved)
	}
	var value any
	if err := json.Unmarshal([]byte(body), &value); err != nil {
		return err
	}
	return resolved.(*jsonschema.Resolved).Validate(value)
}

// A caller makes requests with one token, and holds each exchange to openapi.json.
type caller struct {
	testing.TB
	address, token string
	key            string // the Idempotency-Key
}

func (c caller) keyed(key string) caller {
	c.key = key
	return c
}

func (c caller) call(route, body string) (status int, answer string) {
	c.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.Context(), method, c.address+path, strings.NewReader(body))
	bustest.Check(c, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Idempotency-Key", c.key)
	response, err := http.DefaultClient.Do(request)
	bustest.Check(c, err)
	defer func() { _ = response.Body.Close() }()
	var from io.Reader = response.Body
	if strings.HasSuffix(path, "/updates") && response.StatusCode == http.StatusOK { // it does not end
		from = io.LimitReader(from, 1)
	}
	data, err := io.ReadAll(from)
	bustest.Check(c, err)
	if _, isBenchmark := c.TB.(*testing.B); !isBenchmark {
		c.holdToSpec(request, body, response, string(data))
	}
	return response.StatusCode, string(data)
}

func (c caller) holdToSpec(request *http.Request, body string, response *http.Response, answer string) {
	c.Helper()
	op, listed := operations(c)[patternOf(request)]
	if !listed {
		return
	}
	spec, _ := readSpec()
	described, ok := op.Responses[fmt.Sprint(response.StatusCode)]
	if !ok {
		described = spec.Components.Responses["Error"]
	}
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if err := described.admits(media, answer); err != nil {
		c.Errorf("%s: openapi.json does not admit the answer %s: %v", request.URL.Path, answer, err)
	}
	if ok && strings.HasPrefix(body, "{") {
		if err := op.RequestBody.admits("application/json", body); err != nil {
			c.Errorf("%s: openapi.json does not admit the body %s: %v", request.URL.Path, body, err)
		}
	}
	for name := range request.URL.Query() {
		if ok && !slices.ContainsFunc(op.Parameters, func(p parameter) bool {
			return p.Name == name || spec.Components.Parameters[strings.TrimPrefix(p.Ref, "#/components/parameters/")].Name == name
		}) {
			c.Errorf("%s: openapi.json lacks the parameter %s", request.URL.Path, name)
		}
	}
}

// want checks the status, and that the answer has each part, or lacks one that starts with "!".
func (c caller) want(route, body string, status int, parts ...string) string {
	c.Helper()
	got, answer := c.call(route, body)
	if got != status {
		c.Errorf("%s %.200s: status %d, want %d: %.600s", route, body, got, status, answer)
		return answer
	}
	for _, part := range parts {
		if lacked, lacks := strings.CutPrefix(part, "!"); strings.Contains(answer, lacked) == lacks {
			c.Errorf("%s %.200s: want %s in %.1500s", route, body, part, answer)
		}
	}
	return answer
}
