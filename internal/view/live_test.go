package view_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/testing/relaytest"
)

const (
	token              = "sesame"
	conv     coop.Conv = "team/one"
	viewPath           = "/c/team%2Fone/view"
)

// serve runs a relay for bus on loopback until stop is called or the test ends.
func serve(t *testing.T, bus coop.Bus, address string) (host string, stop func()) {
	t.Helper()
	return serveWith(t, bus, address, relay.Options{Token: token, Now: clock})
}

func serveWith(t *testing.T, bus coop.Bus, address string, opts relay.Options) (host string, stop func()) {
	t.Helper()
	return relaytest.Serve(t.Context(), t, address, bus, opts)
}

func send(t *testing.T, bus coop.Bus, text string) {
	t.Helper()
	if _, err := bus.Send(t.Context(), conv, must(codec.ParseMessage(text))); err != nil {
		t.Fatal(err)
	}
}

func TestLiveViewIsUnderTheRelaysRules(t *testing.T) {
	bus := newBus()
	host, _ := serve(t, bus, "127.0.0.1:0")
	send(t, bus, `(ask #a.1 @a>@b (x:secret))`)
	for _, c := range []struct {
		path, token, origin string
		status              int
	}{
		{viewPath, token, "", http.StatusOK},
		{viewPath, "", "", http.StatusUnauthorized},
		{viewPath + "/updates", "wrong", "", http.StatusUnauthorized},
		{viewPath + "/updates", token, "http://elsewhere.example", http.StatusForbidden},
		{viewPath + "/updates?after=x", token, "", http.StatusBadRequest},
		{viewPath + "/next", token, "", http.StatusOK},
		{viewPath + "/next", "", "", http.StatusUnauthorized},
		{viewPath + "/next?epoch=0&mark=x", token, "", http.StatusBadRequest},
		{viewPath + "/messages/1", token, "", http.StatusOK},
		{viewPath + "/messages/1", "", "", http.StatusUnauthorized},
		{viewPath + "/messages/0", token, "", http.StatusNotFound},
		{viewPath + "/messages/2", token, "", http.StatusNotFound},
		{viewPath + "/messages/x", token, "", http.StatusBadRequest},
	} {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+host+c.path, nil))
		request.Header.Set("Authorization", "Bearer "+c.token)
		request.Header.Set("Origin", c.origin)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body := string(must(io.ReadAll(response.Body)))
		_ = response.Body.Close() // it was only read
		served := c.status == http.StatusOK
		if response.StatusCode != c.status || strings.Contains(body, "x:secret") != served {
			t.Errorf("%+v: status %d", c, response.StatusCode)
		}
		if policy := response.Header.Get("Content-Security-Policy"); served && c.path == viewPath && !strings.Contains(policy, "frame-ancestors 'none'") {
			t.Errorf("the policy is %q", policy)
		}
	}
}

func TestLivePageFollowsTheConversation(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	bus := newBus()
	host, stop := serve(t, bus, "127.0.0.1:0")
	send(t, bus, `(ask #a.1 @a>@b (up))`)
	b.do(chromedp.Navigate("http://anyone:" + token + "@" + host + viewPath))
	b.await(texts("#connection, #verdict strong"), "live Waiting.")

	send(t, bus, `(ask #b.1 @b>@a (x:up))`)
	b.await(texts("#verdict strong, "+rowIDs), "Deadlock. #a.1 #b.1")
	b.await(texts("#summary section:last-of-type strong"), "unresolved-term") // once, though the stream replays it

	stop()
	b.await(texts("#connection"), "reconnecting")
	send(t, bus, `(tell #a.2 @a>@b ^b.1 true)`)
	serve(t, bus, host)
	b.await(texts("#connection, #verdict strong, "+rowIDs), "live Waiting. #a.1 #b.1 #a.2")

	if err := bus.Delete(t.Context(), conv); err != nil {
		t.Fatal(err)
	}
	send(t, bus, `(tell #c.1 @c>* (x:hello))`)
	b.await(texts("#verdict strong, "+rowIDs), "Nothing is open. #c.1")
	for _, address := range b.requested() {
		if !strings.Contains(address, host+viewPath) {
			t.Errorf("the page asked for %s", address)
		}
	}
}
