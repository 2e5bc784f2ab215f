package relay_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/testing/bustest"
)

// call makes a request on a connection of its own. Headers are names and values in turn.
func call(t testing.TB, method, url, body string, headers ...string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	data, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		t.Error(err)
	}
	return response.StatusCode, string(data)
}

func TestRoutes(t *testing.T) {
	address, _ := serve(t, memoryBus(), relay.Options{Now: func() time.Time { return time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC) }})
	const (
		now      = `"now":"2026-01-02T03:04:05Z"}` + "\n"
		notFound = `{"errors":["no such endpoint"]}` + "\n"
		abc      = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	)
	for _, step := range []struct {
		method, path, body string
		status             int
		want               string // the start of the answer
	}{
		{"GET", "/c/c", "", 200, `{"messages":[],"next":0,` + now},
		{"GET", "/c/c/check", "", 200, "clean\n"},
		{"POST", "/c/c", "(D a.1>b (x:go))", 200, `{"n":1,"warnings":[]}` + "\n"},
		{"POST", "/c/c", "\ufeff(tell #c.1 @c>* (up))\r\n", 200, `{"n":2,"warnings":["warning [#c.1] unresolved-term: `},
		{"POST", "/c/c", "(tell #c.1 @c>* true)", 400, `{"errors":["error [#c.1] dup-id: `},
		{"POST", "/c/c", "(tell #c.2 @c>* 1,", 400, `{"errors":["error `},
		{"POST", "/c/c", "(up db)", 400, `{"errors":["error structure: `},
		{"POST", "/c/c", "", 400, `{"errors":["error `},
		{"POST", "/c/c", "(end #c.2 @c>*) (end #c.3 @c>*)", 400, `{"errors":["error `},
		{"POST", "/c/c", strings.Repeat("(", 100_000), 400, `{"errors":["error limit: `},
		{"POST", "/c/c", `(tell #c.2 @c>* "` + strings.Repeat("x", coop.MaxMessageBytes) + `")`, 413, `{"errors":["error [#c.2] too-large: `},
		{"POST", "/c/c", strings.Repeat("x", coop.MaxMessageBytes+1), 413, `{"errors":["error too-large: `},
		{"POST", "/c/c", strings.Repeat(" ", 4<<20+1), 413, `{"errors":["error too-large: `},
		{"POST", "/c/%0A", do, 400, `{"errors":["bad name `},
		{"GET", "/c/c?for=a", "", 200, `{"messages":[{"n":2,"text":"(tell #c.1 @c>* (up))"}],"next":2,` + now},
		{"GET", "/c/c?for=a&format=json", "", 200, `{"messages":[{"n":2,"text":"(tell #c.1 @c>* (up))"}],"next":2,` + now},
		{"GET", "/c/c?for=@b", "", 200, `{"messages":[{"n":1,"text":"` + do + `"},{"n":2,`},
		{"GET", "/c/c?after=9&wait=0.01", "", 200, `{"messages":[],"next":2,` + now},
		{"GET", "/c/c?limit=1", "", 200, `{"messages":[{"n":1,"text":"` + do + `"}],"next":1,`},
		{"GET", "/c/c?after=-1", "", 400, `{"errors":["after must be`},
		{"GET", "/c/c?wait=NaN", "", 400, `{"errors":["wait must be`},
		{"GET", "/c/c/transcript", "", 200, do + "\n(tell #c.1 @c>* (up))\n"},
		{"GET", "/c/c/check", "", 200, "warning [#c.1] unresolved-term: "},
		{"GET", "/conversations", "", 200, `{"conversations":[{"name":"c","messages":2,"epoch":0}]}`},
		{"GET", "/inbox?for=a&after=1", "", 200, `{"events":[{"seq":2,"conv":"c","epoch":0,"n":2,"text":"(tell #c.1 @c>* (up))"}],"next":2,"caught_up":true}`},
		{"PUT", "/blobs/" + abc, "abd", 400, `{"errors":["blob sha256:`},
		{"GET", "/blobs/" + abc, "", 404, `{"errors":["blob sha256:`},
		{"PUT", "/blobs/" + abc, "abc", 200, `{"hash":"` + abc + `","bytes":3}`},
		{"GET", "/blobs/" + abc, "", 200, "abc"},
		{"GET", "/health", "", 200, `{"status":"ok"}`},
		{"POST", "/", "", 404, notFound},
		{"GET", "/c/", "", 404, notFound},
		{"GET", "/c//c", "", 404, notFound},
		{"GET", "/c/c/other", "", 404, notFound},
		{"PUT", "/c/c", "", 404, notFound},
		{"POST", "/c/c/check", "", 404, notFound},
	} {
		if status, body := call(t, step.method, address+step.path, step.body); status != step.status || !strings.HasPrefix(body, step.want) {
			t.Errorf("%s %s %.40q: %d %.300s", step.method, step.path, step.body, status, body)
		}
	}
	_, metrics := call(t, "GET", address+"/metrics", "")
	for _, want := range []string{
		`aicl_relay_messages_total{outcome="accepted"} 2`, `aicl_relay_messages_total{outcome="failed"} 0`,
		`aicl_relay_requests_total{route="POST /c/{conv}",status="413"} 3`,
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

func TestEveryEncodingIsTheSameMessage(t *testing.T) {
	bus := memoryBus()
	address, _ := serve(t, bus, relay.Options{})
	const text = `(tell #a.1 @a>@b [9007199254740993 "雨" 18.5C] ~0.9)`
	form := bustest.Message(t, text).Form()
	asJSON, err := codec.AppendJSON(nil, form)
	bustest.Check(t, err)
	asCBOR, err := codec.AppendCBOR(nil, form)
	bustest.Check(t, err)
	for _, c := range [][2]string{
		{"application/cbor", string(asCBOR)}, {"application/json; charset=utf-8", string(asJSON)},
		{"", string(asCBOR)}, {"application/x-www-form-urlencoded", string(asJSON)}, {"application/json", text},
	} {
		if status, body := call(t, "POST", address+"/c/c", c[1], "Content-Type", c[0]); !strings.HasPrefix(body, `{"n":1,`) {
			t.Errorf("%q as %q: %d %s", c[1], c[0], status, body)
		}
	}
	bustest.WantLog(t, bus, "c", text)
}

func TestAccess(t *testing.T) {
	bus := memoryBus()
	address, _ := serve(t, bus, relay.Options{Token: "secret", Hosts: []string{"relay.test"}})
	for _, c := range []struct {
		status  int
		headers []string
	}{
		{401, []string{"Authorization", ""}},
		{401, []string{"Authorization", "Bearer secre"}},
		{401, []string{"Authorization", "secret"}},
		{403, []string{"Origin", "http://other.test"}},
		{403, []string{"Origin", "http://127.0.0.1:1"}},
		{403, []string{"Origin", "null"}},
		{403, []string{"Sec-Fetch-Site", "cross-site"}},
		{403, []string{"Host", "other.test"}},
		{403, []string{"Host", "localhost.other.test", "Origin", "http://localhost.other.test"}},
		{200, []string{"Authorization", "bearer secret"}},
		{200, []string{"Authorization", "Basic OnNlY3JldA=="}},
		{200, []string{"Origin", address}},
		{200, []string{"Host", "localhost:8700"}},
		{200, []string{"Host", "[::1]:8700"}},
		{200, []string{"Host", "Relay.Test"}},
	} {
		headers := append([]string{"Authorization", "Bearer secret"}, c.headers...)
		for _, route := range [][2]string{{"POST", "/c/c"}, {"GET", "/c/c/transcript"}, {"GET", "/metrics"}} {
			if status, body := call(t, route[0], address+route[1], do, headers...); status != c.status {
				t.Errorf("%s with %q: %d %.200s", route, c.headers, status, body)
			}
		}
		if c.status != 200 {
			bustest.WantLog(t, bus, "c")
		}
	}
	if status, _ := call(t, "GET", address+"/health", ""); status != 200 {
		t.Errorf("health without a token: %d", status)
	}
	everywhere := &net.TCPAddr{IP: net.IPv4zero, Port: 8700}
	if err := (relay.Options{}).CheckAccess(everywhere); !errors.Is(err, relay.ErrTokenNeeded) {
		t.Errorf("beyond loopback without a token: %v", err)
	}
	bustest.Check(t, relay.Options{Token: "secret"}.CheckAccess(everywhere))
}

func TestConnectionLimit(t *testing.T) {
	address, _ := serve(t, memoryBus(), relay.Options{MaxConnections: 1})
	first, err := net.Dial("tcp", strings.TrimPrefix(address, "http://"))
	bustest.Check(t, err)
	if status, body := call(t, "GET", address+"/c/c", ""); status != 503 || !strings.Contains(body, "too many open connections: the limit is 1") {
		t.Errorf("past the limit: %d %s", status, body)
	}
	bustest.Check(t, first.Close())
	bustest.Send(t, dial(t, address, relay.ClientOptions{}), "c", do)
}

func FuzzPost(f *testing.F) {
	for _, seed := range []string{do, "(T a.1>b 1e400)", `{"f":"end","a":["#a.1","@a>*"]}`, "\xa2aa\x80afcend", "(((", ""} {
		f.Add(seed)
	}
	bus := memoryBus()
	address, _ := serve(f, bus, relay.Options{})
	f.Fuzz(func(t *testing.T, body string) {
		switch status, answer := call(t, "POST", address+"/c/c", body); status {
		case 200:
			stored := bustest.Log(t, bus, "c")[0]
			if _, again := call(t, "POST", address+"/c/c", stored); !strings.HasPrefix(again, `{"n":1,`) {
				t.Errorf("%q was stored as %q, whose resend gives %s", body, stored, again)
			}
			bustest.Check(t, bus.Delete(t.Context(), "c"))
		case 400, 413:
			bustest.WantLog(t, bus, "c")
		default:
			t.Errorf("%q: %d %s", body, status, answer)
		}
	})
}
