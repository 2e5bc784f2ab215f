package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Options are what a model takes from outside.
type Options struct {
	// URL replaces the provider's address, such as "http://127.0.0.1:8080/v1".
	URL string
	// Server says what answers for an "openai:" model, and so how a grammar is passed.
	Server Server
	// Getenv looks up the API key by its variable's name; programs pass [os.Getenv].
	// If it is nil there are no keys, and no provider's own service can be opened.
	Getenv func(name string) string
	// Client sends the requests; nil means [http.DefaultClient]. Redirects are never followed.
	Client *http.Client
	// Clock times the waits between attempts; nil means the system's.
	Clock Clock
	// Logger is told of retries and of a grammar that the server does not take; nil means silence.
	Logger *slog.Logger
}

// A Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	After(d time.Duration) <-chan time.Time
}

type systemClock struct{}

func (systemClock) Now() time.Time                         { return time.Now() }
func (systemClock) After(d time.Duration) <-chan time.Time { return time.After(d) }

// A provider is what [Open] knows of one maker's service.
type provider struct {
	url         string
	domain      string // where the maker's key may go, subdomains included
	keyVariable string
	keylessURL  bool // a server at another address may need no key
	adapt       func(model string, c *client, server Server) Model
}

func providerNamed(name string) (provider, bool) {
	switch name {
	case "anthropic":
		return provider{"https://api.anthropic.com", "api.anthropic.com", "ANTHROPIC_API_KEY", false, newAnthropic}, true
	case "gemini":
		return provider{"https://generativelanguage.googleapis.com", "generativelanguage.googleapis.com", "GEMINI_API_KEY", false, newGemini}, true
	case "openai":
		return provider{"https://api.openai.com/v1", "api.openai.com", "OPENAI_API_KEY", true, newOpenAI}, true
	}
	return provider{}, false
}

// Open returns the model "anthropic:MODEL", "gemini:MODEL" or "openai:MODEL". It sends nothing.
//
// The key comes from ANTHROPIC_API_KEY, GEMINI_API_KEY or OPENAI_API_KEY, and goes
// only to its maker or to loopback. Any other URL gets AICL_MODEL_API_KEY, which
// also comes first on loopback. A server compatible with OpenAI needs no key.
func Open(name string, options Options) (Model, error) {
	providerName, modelName, _ := strings.Cut(name, ":")
	p, known := providerNamed(providerName)
	if !known || modelName == "" {
		return nil, fmt.Errorf("%q names no model: write anthropic:MODEL, gemini:MODEL or openai:MODEL, the last with a URL for Ollama, llama-server or vLLM", name)
	}
	base, err := parseURL(cmp.Or(options.URL, p.url))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	key, err := p.keyFor(base, options.Getenv)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	server, err := options.Server.orDefault(p.owns(base))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return checked{name, p.adapt(modelName, newClient(name, base, key, options), server)}, nil
}

// parseURL does not quote a bad address, which may hold a password.
func parseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		return nil, errors.New("the URL is not of the form http://HOST[:PORT]/PATH or https://…")
	}
	if u.User != nil {
		return nil, errors.New("the URL holds a user name or password; put the key in " + otherKeyVariable)
	}
	return u, nil
}

// checked does for every adapter what does not depend on the wire format.
type checked struct {
	name string
	Model
}

func (m checked) Generate(ctx context.Context, request Request) (Reply, error) {
	if err := request.check(); err != nil {
		return Reply{}, fmt.Errorf("%s: %w", m.name, err)
	}
	request.MaxTokens = cmp.Or(request.MaxTokens, DefaultMaxTokens)
	reply, err := m.Model.Generate(ctx, request)
	if err != nil {
		return Reply{}, fmt.Errorf("%s: %w", m.name, err)
	}
	return reply, nil
}

func (r Request) check() error {
	if len(r.Turns) == 0 {
		return errors.New("the request has no turns")
	}
	if r.MaxTokens < 0 {
		return fmt.Errorf("the request's MaxTokens is %d", r.MaxTokens)
	}
	for i, turn := range r.Turns {
		if turn.Role != User && turn.Role != Assistant {
			return fmt.Errorf("turn %d has the role %q, not user or assistant", i+1, turn.Role)
		}
	}
	return nil
}

// spoken returns the turn's text, or a stand-in for a blank one, which providers refuse.
// A model's empty reply is such a turn when it is being corrected.
func (t Turn) spoken() string {
	if strings.TrimSpace(t.Text) == "" {
		return "[empty]"
	}
	return t.Text
}
