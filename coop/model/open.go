package model

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aicl-go/aicl/internal/secret"
)

// Options are what a model takes from outside.
type Options struct {
	// URL replaces the provider's address, such as "http://127.0.0.1:8080/v1".
	URL string
	// Server says what answers for an "openai:" model, and so how a grammar is passed.
	Server Server
	// Getenv looks up the API key and the provider's address; programs pass [os.Getenv].
	// If it is nil there are no keys, and no provider's own service can be opened.
	Getenv func(name string) string
	// Client sends the requests; nil means [http.DefaultClient]. Redirects are never followed.
	Client *http.Client
	// Clock times the waits between attempts; nil means the system's.
	Clock Clock
	// Logger is told of retries, a grammar that the server does not take and a prompt that it cut; nil means silence.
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
	url          string
	urlVariable  string   // replaces url, as in the maker's SDKs
	domain       string   // where the maker's key may go, subdomains included
	keyVariables []string // the first that is set counts, and the last is the one to recommend
	keylessURL   bool     // a server at another address may need no key
	adapt        func(model string, c *client, server Server) Model
}

func providerNamed(name string) (provider, bool) {
	switch name {
	case "anthropic":
		return provider{"https://api.anthropic.com", "ANTHROPIC_BASE_URL", "api.anthropic.com", []string{"ANTHROPIC_API_KEY"}, false, newAnthropic}, true
	case "gemini":
		const host = "generativelanguage.googleapis.com"
		return provider{"https://" + host, "GOOGLE_GEMINI_BASE_URL", host, []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"}, false, newGemini}, true
	case "openai":
		return provider{"https://api.openai.com/v1", "OPENAI_BASE_URL", "api.openai.com", []string{"OPENAI_API_KEY"}, true, newOpenAI}, true
	}
	return provider{}, false
}

// Open returns the model "anthropic:MODEL", "gemini:MODEL" or "openai:MODEL". It sends nothing.
//
// The key comes from ANTHROPIC_API_KEY, GOOGLE_API_KEY or else GEMINI_API_KEY, or OPENAI_API_KEY.
// It goes only to its maker, to loopback, or to where ANTHROPIC_BASE_URL, GOOGLE_GEMINI_BASE_URL
// or OPENAI_BASE_URL points if options has no URL. Any other URL gets AICL_MODEL_API_KEY, which
// also comes first on loopback. A server compatible with OpenAI needs no key.
func Open(name string, options Options) (Model, error) {
	const how = "write anthropic:MODEL, gemini:MODEL or openai:MODEL, the last with a URL for Ollama, llama-server or vLLM"
	providerName, modelName, _ := strings.Cut(name, ":")
	p, known := providerNamed(providerName)
	switch {
	case secret.IsKey(modelName), !known && secret.Mask(name) != name: // it would be sent, logged and stored as the model's name
		return nil, errors.New("an API key stands where the model's name belongs: put it in the provider's variable, and " + how)
	case !known || modelName == "":
		return nil, fmt.Errorf("%q names no model: %s", secret.Unmatched(name), how)
	}
	m, err := p.open(name, modelName, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

func (p provider) open(name, modelName string, options Options) (Model, error) {
	env := variables(options.Getenv)
	address := env.get(p.urlVariable)
	// A Getenv may answer every name with its one key.
	fromEnv := options.URL == "" && address != "" && address != env.get(p.keyVariable(env))
	if !fromEnv {
		address = cmp.Or(options.URL, p.url)
	}
	base, err := parseURL(address)
	if err != nil && fromEnv {
		return nil, fmt.Errorf("%s: %w", p.urlVariable, err)
	} else if err != nil {
		return nil, err
	}
	key, err := p.keyFor(base, fromEnv, env)
	if err != nil {
		return nil, err
	}
	server, err := options.Server.orDefault(p.owns(base))
	if err != nil {
		return nil, err
	}
	c := newClient(name, base, key, options)
	m := &checked{Model: p.adapt(modelName, c, server), name: name, log: c.log}
	m.maxTokens.Store(DefaultMaxTokens)
	if p.owns(base) || fromEnv && !p.keylessURL { // the maker, or a gateway to it
		m.maxTokens.Store(hostedMaxTokens)
	}
	return m, nil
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

// spoken returns the turn's text, or a stand-in for a blank one, which providers refuse.
// A model's empty reply is such a turn when it is being corrected.
func (t Turn) spoken() string {
	if strings.TrimSpace(t.Text) == "" {
		return "[empty]"
	}
	return t.Text
}
