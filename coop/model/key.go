package model

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/aicl-go/aicl/internal/secret"
)

// otherKeyVariable holds the key for a server that is not the provider's own.
const otherKeyVariable = "AICL_MODEL_API_KEY"

// An apiKey is a secret and the variable that holds it, or that would if it is empty.
type apiKey struct {
	variable string
	reveal   func() string // a function, so that printing a model does not show the secret
}

// variables looks up the environment. If it is nil, none is set.
type variables func(name string) string

func (e variables) get(name string) string {
	if e == nil {
		return ""
	}
	return strings.TrimSpace(e(name))
}

func (p provider) keyVariable(env variables) (variable string) {
	for _, variable = range p.keyVariables {
		if env.get(variable) != "" {
			break
		}
	}
	return variable
}

// keyFor picks the key for base. A URL from a file or a flag is no leave to
// hand out the maker's key; one from the environment that holds the key is.
func (p provider) keyFor(base *url.URL, fromEnv bool, env variables) (apiKey, error) {
	variable := otherKeyVariable
	if p.owns(base) || fromEnv || (isLoopback(base) && env.get(otherKeyVariable) == "") {
		variable = p.keyVariable(env)
	}
	secret := env.get(variable)
	switch {
	case strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return apiKey{}, fmt.Errorf("%s holds a space or a character that no key has", variable)
	case secret != "" || (p.keylessURL && !p.owns(base)):
		return apiKey{variable, func() string { return secret }}, nil
	case variable == otherKeyVariable:
		return apiKey{}, fmt.Errorf("no API key: set %s (%s is not sent to %s://%s)", variable, p.keyVariable(env), base.Scheme, base.Host)
	}
	return apiKey{}, fmt.Errorf("no API key: set %s", variable)
}

func (p provider) owns(u *url.URL) bool {
	return u.Scheme == "https" && strings.HasSuffix("."+strings.ToLower(u.Hostname()), "."+p.domain)
}

func isLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || (err == nil && address.IsLoopback())
}

// redact removes the secret from text, as it is and as a URL or JSON would spell it.
func (k apiKey) redact(text string) string {
	secret := k.reveal()
	if secret == "" {
		return text
	}
	const mark = "[redacted]"
	return strings.NewReplacer(secret, mark, url.QueryEscape(secret), mark, strings.ReplaceAll(secret, "/", `\/`), mark).Replace(text)
}

// redactReply is redact for a model's own words.
func (k apiKey) redactReply(text string) string {
	if len(k.reveal()) < secret.MinBytes {
		return text
	}
	return k.redact(text)
}
