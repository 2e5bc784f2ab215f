package relay

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
)

// admit applies the rules that come before any route.
func (s *server) admit(w http.ResponseWriter, r *http.Request, bearsToken bool) error {
	switch escaped := r.URL.EscapedPath(); {
	case r.Context().Value(surplusKey{}) != nil:
		w.Header().Set("Retry-After", "1")
		return statusErrorf(http.StatusServiceUnavailable, "too many open connections: the limit is %d", s.opts.MaxConnections)
	case !s.expectsHost(r.Host):
		return statusErrorf(http.StatusForbidden, "unexpected Host %.100q: if that is this relay's name, start it with --allow-host", r.Host)
	case isForeign(r):
		return statusErrorf(http.StatusForbidden, "a request from a web page of another Origin is refused")
	case !bearsToken && escaped != "/health" && escaped != "/healthz":
		w.Header()["Www-Authenticate"] = []string{"Bearer", `Basic realm="aicl relay"`}
		return statusErrorf(http.StatusUnauthorized, "this relay needs its token: send Authorization: Bearer TOKEN")
	case escaped != path.Clean(escaped):
		return errNoEndpoint() // which the mux would redirect
	}
	return nil
}

// expectsHost stops a page whose own name was made to resolve to the relay.
// An address cannot be rebound, so only names need listing.
func (s *server) expectsHost(hostPort string) bool {
	host := strings.TrimSuffix((&url.URL{Host: hostPort}).Hostname(), ".")
	if slices.ContainsFunc(s.opts.Hosts, func(name string) bool { return strings.EqualFold(name, host) }) {
		return true
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || !s.loopback
	}
	return host == "" || strings.EqualFold(host, "localhost")
}

// isForeign reports whether a browser sent r for another site's page, other
// than to follow a link.
func isForeign(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	// The browser's own word holds also behind a proxy that changes the Host.
	if origin := r.Header.Get("Origin"); origin != "" && site != "same-origin" {
		u, err := url.Parse(origin)
		return err != nil || u.Host == "" || !strings.EqualFold(u.Host, r.Host)
	}
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return (site == "cross-site" || site == "same-site") && !followsLink
}

// tokenOf takes the token as a password too, which is all a browser can ask for.
func tokenOf(r *http.Request) string {
	_, token, _ := r.BasicAuth()
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(bearer)
	}
	return token
}

// connCount counts open connections. One past the limit is told so and closed;
// far past the limit it is just closed.
type connCount struct {
	limit int64
	open  atomic.Int64
}

type surplusKey struct{}

func (c *connCount) opened(ctx context.Context, conn net.Conn) context.Context {
	open := c.open.Add(1)
	if open <= c.limit {
		return ctx
	}
	if open-c.limit > max(c.limit, DefaultMaxConnections) {
		_ = conn.Close()
	}
	return context.WithValue(ctx, surplusKey{}, true)
}

func (c *connCount) changed(_ net.Conn, state http.ConnState) {
	if state == http.StateClosed || state == http.StateHijacked {
		c.open.Add(-1)
	}
}
