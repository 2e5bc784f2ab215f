package relay_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/testing/bustest"
)

func guarded(t *testing.T, store bus.Store) (operator caller, as func(name string) caller) {
	var log bytes.Buffer
	t.Cleanup(func() {
		if strings.Contains(log.String(), "token-of") {
			t.Errorf("the log holds a token: %s", &log)
		}
	})
	operator = shopRelay(t, store, relay.Options{
		Token: "token-of-operator", Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Tokens: relay.Tokens{
			"ann": {Token: "token-of-ann"}, "eve": {Token: "token-of-eve"}, "orders": {Token: "token-of-orders"},
			"bob": {Token: "token-of-bob", Serves: []string{"shop:refund", "draw"}},
		},
	})
	return operator, func(name string) caller { return caller{TB: t, address: operator.address, token: "token-of-" + name} }
}

func hashOf(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

// Each route is tried by @bob, whom the conversation concerns, and by @eve, who must learn and change nothing.
func TestEveryRouteKeepsAgentsApart(t *testing.T) {
	operator, as := guarded(t, bus.NewMemoryStore())
	blob := "/blobs/" + hashOf("hush")
	as("ann").want("PUT "+blob, "hush", 200)
	as("ann").want("POST /c/hush?as=ann", `(do >bob (x:hush (blob `+hashOf("hush")+`)) :usage {in 1 out 1})`, 200)
	as("ann").want("POST /c/hush?as=ann", `(ask >* (x:hush $x))`, 200)
	as("ann").want("POST /c/hush?as=ann", `(prop >bob (x:hush))`, 200)
	var tried []string
	for _, test := range []struct {
		route, body string // NAME is the caller's
		bob, eve    int
	}{
		{"POST /conversations/hush/after/3?epoch=0", "(tell #NAME.1 @NAME>@ann true)", 200, 403},
		{"POST /c/hush", "(tell #NAME.2 @NAME>@NAME true)", 200, 403},
		{"POST /c/hush?as=NAME", "(ok ^ann.9)", 400, 403},
		{"POST /c/hush", "(ask #ann.1 @NAME>@ann (x:go) :conv other)", 400, 403},
		{"POST /c/own", "(tell #ann.1 @ann>@NAME true)", 403, 403},
		{"POST /c/own?as=ann", "(tell >NAME true)", 403, 403},
		{"POST /c/own?as=NAME", "(tell #ann.1 @ann>@NAME true)", 403, 403},
		{"POST /conversations/own/after/0?epoch=0", "(tell #ann.1 @ann>@NAME true)", 403, 403},
		{"POST /c/of-NAME?as=NAME", `(tell >ann true :src [{k (blob ` + hashOf("hush") + `)}])`, 200, 403},
		{"GET /c/hush", "", 200, 403},
		{"GET /c/hush?for=NAME&format=plain&wait=1", "", 200, 403},
		{"GET /c/hush?for=ann", "", 403, 403},
		{"GET /c/hush/transcript", "", 200, 403},
		{"GET /c/hush/check", "", 200, 403},
		{"GET /c/hush/view", "", 200, 403},
		{"GET /c/hush/view/updates", "", 200, 403},
		{"GET /c/hush/view/next", "", 200, 403},
		{"GET /c/hush/view/messages/1", "", 200, 403},
		{"GET /", "", 200, 200},
		{"GET /page/next?search=hush", "", 200, 200},
		{"GET /page/next?as=ann", "", 403, 403},
		{"POST /page/c/hush/answer?as=bob", "", 415, 403},
		{"GET /owed", "", 200, 200},
		{"GET /owed?for=@ann", "", 403, 403},
		{"POST /c/hush/take/ann.1?as=bob", "", 200, 403},
		{"POST /c/hush/take/ann.1?as=ann", "", 403, 403},
		{"POST /c/hush/answer/ann.1?as=bob", "{}", 200, 403},
		{"POST /c/hush/answer/ann.2", `{"value":1}`, 200, 403},
		{"GET /conversations", "", 200, 200},
		{"GET /conversations/hush", "", 200, 403},
		{"DELETE /conversations/hush", "", 403, 403},
		{"GET /inbox?for=NAME&format=plain&wait=0.01", "", 200, 200},
		{"GET /inbox?for=ann", "", 403, 403},
		{"GET /inbox", "", 403, 403},
		{"GET " + blob, "", 200, 403},
		{"GET /blobs/" + hashOf("none"), "", 403, 403},
		{"PUT " + blob, "a guess", 400, 400},
		{"GET " + blob, "", 200, 403},
		{"PUT /blobs/" + hashOf("mine"), "mine", 200, 200},
		{"GET /blobs/" + hashOf("mine"), "", 200, 200},
		{"GET /names/bob", "", 200, 403},
		{"POST /names/bob", "", 200, 403},
		{"POST /names/bob/lease?holder=1", "", 200, 403},
		{"DELETE /names/bob/lease?holder=1", "", 204, 403},
		{"PUT /words", `{"serves":["shop:refund"]}`, 200, 403},
		{"PUT /words?as=orders", `{"serves":["shop:paid"]}`, 403, 403},
		{"PUT /words", `{"serves":["shop:paid"]}`, 403, 403},
		{"GET /names/bob", "", 200, 200},
		{"POST /c/_agents?as=NAME", "(tell >* [(coop:capability draw :agent @NAME)])", 200, 403},
		{"POST /c/_agents?as=NAME", "(tell >* [[(coop:serves shop:refund :agent @ann)]])", 403, 403},
		{"POST /c/_agents?as=NAME", "(tell >* (coop:person @NAME :timeout P1D))", 403, 403},
		{"POST /c/_agents?as=NAME", "(tell >* (coop:capability draw :agent ann))", 403, 403},
		{"POST /c/own?as=NAME", `{"act":"tell","from":"ann","to":"bob","body":1}`, 403, 403},
		{"POST /c/_agents?as=NAME", "(end >*)", 403, 403},
		{"POST /c/_agents?as=NAME", `(retract >* ^bob.1 :why "gone")`, 200, 400},
		{"GET /c/_agents", "", 200, 200},
		{"GET /words", "", 200, 200},
		{"GET /metrics", "", 403, 403},
		{"GET /health", "", 200, 200},
		{"GET /healthz", "", 200, 200},
		{"GET /openapi.json", "", 200, 200},
		{"GET /nothing", "", 404, 404},
	} {
		fill := func(name, text string) string { return strings.ReplaceAll(text, "NAME", name) }
		as("eve").want(fill("eve", test.route), fill("eve", test.body), test.eve, "!x:hush", `!"hush"`)
		if !strings.Contains(test.route, "/health") {
			as("nobody").want(fill("eve", test.route), fill("eve", test.body), 401, "!token-of")
		}
		as("bob").want(fill("bob", test.route), fill("bob", test.body), test.bob)
		method, path, _ := strings.Cut(test.route, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, path, nil)
		bustest.Check(t, err)
		tried = append(tried, patternOf(request))
	}
	for _, pattern := range relay.Patterns() {
		if !slices.Contains(tried, pattern) {
			t.Errorf("%s has no line in this test", pattern)
		}
	}
	operator.want("GET /c/hush/transcript", "", 200, "!@eve")
	as("orders").want("PUT /words", `{"serves":["shop:paid"]}`, 200)
	as("bob").want("GET /conversations", "", 200, `"hush"`)
	as("bob").want("GET /inbox", "", 403, "operator")
	as("bob").want("GET /inbox?for=bob", "", 200, "x:hush")
	operator.want("DELETE /conversations/hush", "", 204)
	as("bob").want("GET /inbox?for=bob", "", 200, `"deleted":true`)
	as("eve").want("GET /inbox?for=eve", "", 200, "!hush")
	as("eve").want("POST /c/hush?as=eve", "(tell >* true)", 200)
	as("bob").want("GET /c/hush", "", 403)
}

func TestADeletionReachesMembersAtARelayThatHadReadNothing(t *testing.T) {
	operator, as := guarded(t, bus.NewMemoryStore())
	operator.want("POST /c/hush", "(tell #ann.1 @ann>@bob true)", 200)
	operator.want("DELETE /conversations/hush", "", 204)
	as("bob").want("GET /inbox?for=bob", "", 200, `"deleted":true`)
	as("eve").want("GET /inbox?for=eve", "", 200, "!hush")
}

func TestADamagedMessageCostsOnlyItsConversation(t *testing.T) {
	store := bus.NewMemoryStore()
	operator, as := guarded(t, store)
	for _, conv := range []bus.Conv{"at-once", "later", "sound"} {
		if conv != "at-once" {
			as("ann").want("POST /c/"+string(conv)+"?as=ann", "(ask >bob (x:temp $t))", 200)
		}
		if conv != "sound" {
			last, err := store.Last(t.Context(), conv)
			bustest.Check(t, err)
			_, err = store.Append(t.Context(), conv, last, []byte("(tell #ann.2 @ann>@bob (x:"))
			bustest.Check(t, err)
		}
	}
	as("bob").want("GET /owed?wait=60", "", 200, `"sound"`, "!later")
	as("eve").want("GET /c/at-once", "", 403)
	as("eve").want("GET /c/later", "", 403)
	operator.want("GET /page/next", "", 200, `"failed":2`, "is damaged")
	operator.want("DELETE /conversations/later", "", 204)
	as("ann").want("POST /c/later?as=ann", "(ask >bob (x:temp $t))", 200)
	as("bob").want("GET /owed", "", 200, `"sound"`, `"later"`)
}

func TestADamagedAnnouncementCostsOnlyItself(t *testing.T) {
	store := bus.NewMemoryStore()
	operator, as := guarded(t, store)
	operator.want("PUT /words?as=bob", `{"serves":["x:temp"]}`, 200)
	last, err := store.Last(t.Context(), "_agents")
	bustest.Check(t, err)
	_, err = store.Append(t.Context(), "_agents", last, []byte("(tell #eve.1 @eve>* (x:"))
	bustest.Check(t, err)
	as("ann").want("POST /c/demo?as=ann", `{"act":"ask","word":"x:temp"}`, 200, "@ann>@bob")
	as("bob").want("GET /owed", "", 200, `"demo"`)
	as("bob").want("GET /words", "", 200, `"servers":["bob"]`)
	as("bob").want("POST /c/demo/answer/ann.1?as=bob", `{"value":20}`, 200)
}

// waitingStore tells when somebody waits for a conversation.
type waitingStore struct {
	bus.Store
	waits chan struct{}
}

func (s waitingStore) Wait(ctx context.Context, conv bus.Conv, last bus.Mark) (bus.Mark, error) {
	select {
	case s.waits <- struct{}{}:
	default:
	}
	return s.Store.Wait(ctx, conv, last)
}

func TestWaitingAtAnEmptyConversationShowsNothingOfAnothers(t *testing.T) {
	for _, path := range []string{"/c/c?wait=60", "/c/c/view/updates"} {
		store := waitingStore{bus.NewMemoryStore(), make(chan struct{}, 1)}
		operator, as := guarded(t, store)
		var eve sync.WaitGroup
		eve.Go(func() {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, operator.address+path, nil)
			request.SetBasicAuth("", "token-of-eve")
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Error(err)
				return
			}
			defer func() { _ = response.Body.Close() }()
			if data, err := io.ReadAll(response.Body); strings.Contains(string(data), "hush") || (err == nil && response.StatusCode != http.StatusForbidden) {
				t.Errorf("%s: status %d, %s", path, response.StatusCode, data)
			}
		})
		<-store.waits
		as("ann").want("POST /c/c?as=ann", "(tell >* (x:hush))", 200)
		eve.Wait()
	}
}

func TestOnlyOneAgentBeginsAConversation(t *testing.T) {
	operator, as := guarded(t, bus.NewMemoryStore())
	for i := range 20 {
		var racers sync.WaitGroup
		for _, name := range []string{"ann", "bob", "eve"} {
			racers.Go(func() { as(name).call(fmt.Sprint("POST /c/", i), "(tell #"+name+".1 @"+name+">* true)") })
		}
		racers.Wait()
		operator.want(fmt.Sprint("GET /conversations/", i), "", 200, `"messages":1`)
	}
}

func TestReadTokens(t *testing.T) {
	tokens, err := relay.ReadTokens(strings.NewReader("\ufeff{\"@ann\": \"hush1\",\r\n\"bob\": {\"token\": \"hush2\", \"serves\": [\"x:go\"]}}\r\n"))
	if got := fmt.Sprint(tokens, err); got != "map[ann:{hush1 []} bob:{hush2 [x:go]}] <nil>" {
		t.Error(got)
	}
	if err := (relay.Options{Token: "hush1", Tokens: tokens}).CheckAccess(&net.TCPAddr{}); err == nil || !strings.Contains(err.Error(), `"ann": it has the same token as the operator`) {
		t.Error(err)
	}
	for text, want := range map[string]string{
		``: "no agent", `hush`: "line 1", "{\"a\":\"hush\",\n}": "line 2", `{}`: "no agent", `["hush"]`: "no agent", `{"a":"hush"} {}`: "line 1",
		`{"a":""}`: `"a"`, `{"a":null}`: `"a"`, `{"a":7}`: `"a"`, `{"a":"hush hush"}`: `"a"`, `{"*":"hush"}`: `"*"`, `{"":"hush"}`: `""`,
		`{"a":"hush","b":"hush"}`: `"b": it has the same token as "a"`, `{"a":"hush","@a":"hush2"}`: "twice",
		`{"a":{"hush":"x"}}`: `"a"`, `{"a":{"token":"hush","serves":["hush hush"]}}`: "item 1",
		`{"hush4Kq9ZxW2mPv7RtY5bNc8LdF3gHj6SaE1":"a b"}`: "***",
	} {
		if _, err := relay.ReadTokens(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestOverreachIsNotTriedAgain(t *testing.T) {
	operator, as := guarded(t, bus.NewMemoryStore())
	as("ann").want("POST /c/hush?as=ann", `(tell >bob (x:hush))`, 200)
	remote, err := relay.Dial(t.Context(), operator.address, relay.ClientOptions{Token: "token-of-eve"})
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	eve := client.Client{Bus: remote, Patience: 5 * time.Second, Logger: slog.New(slog.NewTextHandler(&log, nil))}
	if err := eve.Open("hush", nil).Read(t.Context()); !errors.Is(err, fs.ErrPermission) || log.Len() > 0 {
		t.Errorf("got %v after %q", err, &log)
	}
}
