package relay

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/secret"
)

// The limits of tokens.
const (
	maxTokenBytes = 4096
	maxTokensFile = 4 << 20
)

// Tokens gives agents their own tokens.
type Tokens map[ast.Name]Grant

// A Grant is an agent's token, and what the operator allows it.
type Grant struct {
	Token string `json:"token"`
	// Serves are the words and skills that it may announce, beside those that name it as a :source.
	Serves []string `json:"serves"`
}

// ReadTokens reads a JSON object from names to tokens, or to objects
// {"token":…,"serves":[…]}. Its errors name the member, and never quote a token.
func ReadTokens(r io.Reader) (Tokens, error) {
	data, err := io.ReadAll(io.LimitReader(codec.UTF8(r), maxTokensFile+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxTokensFile {
		return nil, fmt.Errorf("a file of tokens holds at most %d bytes", maxTokensFile)
	}
	const shape = `write one object, such as {"billing": "TOKEN"}`
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok && len(bytes.TrimSpace(data)) > 0 {
		return nil, fmt.Errorf("line %d is not JSON; %s", 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")), shape)
	}
	members := json.NewDecoder(bytes.NewReader(data))
	if first, _ := members.Token(); first != json.Delim('{') || !members.More() {
		return nil, errors.New("it names no agent; " + shape)
	}
	tokens := Tokens{}
	for members.More() {
		key, _ := members.Token() // the syntax is sound
		name := ast.Name(strings.TrimPrefix(fmt.Sprint(key), "@"))
		if _, twice := tokens[name]; twice {
			return nil, memberErrorf(name, "it is given twice; keep one")
		}
		if tokens[name], err = readGrant(members); err != nil {
			return nil, memberErrorf(name, `write a token in quotes, or {"token": "TOKEN", "serves": ["WORD"]} with no other member`)
		}
	}
	if err := tokens.check(""); err != nil {
		return nil, err
	}
	return tokens, nil
}

func readGrant(from *json.Decoder) (grant Grant, err error) {
	var value json.RawMessage
	if err := from.Decode(&value); err != nil || json.Unmarshal(value, &grant.Token) == nil {
		return grant, err
	}
	strict := json.NewDecoder(bytes.NewReader(value))
	strict.DisallowUnknownFields()
	err = strict.Decode(&grant)
	return grant, err
}

// memberErrorf masks a name that looks like a token, as the two are easily swapped.
func memberErrorf(name ast.Name, format string, args ...any) error {
	return fmt.Errorf("the member %.80q: %s", secret.Mask(string(name)), fmt.Sprintf(format, args...))
}

func (t Tokens) check(operatorToken string) error {
	owners := map[string]string{operatorToken: "the operator"}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		token := t[name].Token
		switch bad := slices.IndexFunc(t[name].Serves, func(word string) bool { return !codec.ValidSymbol(word) }); {
		case !codec.ValidName(name):
			return memberErrorf(name, "that is no agent's name")
		case token == "" || len(token) > maxTokenBytes || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
			return memberErrorf(name, "a token is 1 to %d characters of ASCII, without spaces", maxTokenBytes)
		case owners[token] != "":
			return memberErrorf(name, "it has the same token as %s; give each its own", owners[token])
		case bad >= 0:
			return memberErrorf(name, `item %d of "serves" is no word`, bad+1)
		}
		owners[token] = fmt.Sprintf("%.80q", secret.Mask(string(name)))
	}
	return nil
}

// A keyring finds a token's owner by its hash, so the time taken tells nothing of any token.
// The operator has the empty name. A nil keyring takes everybody for the operator.
type keyring map[[sha256.Size]byte]ast.Name

func newKeyring(opts Options) keyring {
	if opts.Token == "" && opts.Tokens == nil {
		return nil
	}
	ring := keyring{}
	if opts.Token != "" {
		ring[sha256.Sum256([]byte(opts.Token))] = ""
	}
	for name, grant := range opts.Tokens {
		ring[sha256.Sum256([]byte(grant.Token))] = name
	}
	return ring
}

func (k keyring) owner(token string) (ast.Name, bool) {
	name, ok := k[sha256.Sum256([]byte(token))]
	return name, ok || k == nil
}
