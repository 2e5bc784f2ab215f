package guard

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/wording/spelling"
)

const (
	keyFile    = "redact.key"
	keyHeader  = "aicl-redact-1 "
	hashPrefix = "hmac:"
	// shortestSecret is the length from which a redacted text is also taken out of its call's result.
	shortestSecret = 6
)

// A redactor replaces arguments by hashes under a store's key.
type redactor struct {
	names []string // folded
	key   []byte
}

func newRedactor(names []string, folder string) (r *redactor, err error) {
	r = new(redactor)
	for _, name := range names {
		r.names = append(r.names, spelling.Fold(name))
	}
	if r.hides() {
		if r.key, err = loadKey(filepath.Join(folder, keyFile)); err != nil {
			return nil, fmt.Errorf("the key for redacting: %w", err)
		}
	}
	return r, nil
}

func (r *redactor) hides() bool { return len(r.names) > 0 }

func loadKey(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeKey(path); err == nil {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, err
	}
	digits, ok := strings.CutPrefix(strings.TrimSpace(string(text)), keyHeader)
	key, err := hex.DecodeString(digits)
	if !ok || err != nil || len(key) != sha256.Size {
		return nil, fmt.Errorf("%s is damaged; restore it, or delete it, after which no hash equals an earlier one", path)
	}
	return key, nil
}

// makeKey links a finished file into place, so that guards that start at once get the same key.
func makeKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), keyFile)
	if err != nil {
		return err
	}
	key := make([]byte, sha256.Size)
	_, _ = rand.Read(key) // it never fails
	_, err = fmt.Fprintf(file, "%s%x\n", keyHeader, key)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		if err = os.Link(file.Name(), path); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return errors.Join(err, os.Remove(file.Name()))
}

func (r *redactor) hash(value string) *ast.String {
	mac := hmac.New(sha256.New, r.key)
	mac.Write([]byte(value))
	return ast.Str(hashPrefix + hex.EncodeToString(mac.Sum(nil)[:16]))
}

// redactJSON returns arguments with hashes for those that are redacted, and the texts among these.
func (r *redactor) redactJSON(arguments jsontext.Value) (redacted []byte, secrets []string) {
	if !r.hides() {
		return arguments, nil
	}
	var members [][]byte
	for _, m := range objectOf(arguments) {
		if slices.Contains(r.names, spelling.Fold(m.name)) {
			secrets = append(secrets, object{m}.text(m.name))
			m.value = quoted(r.hash(string(m.value)).Value)
		}
		members = append(members, slices.Concat(quoted(m.name), []byte(":"), m.value))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), secrets
}

// scrubText takes the secrets out of a text that repeats them, as they are or quoted as in JSON.
func (r *redactor) scrubText(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			inJSON := quoted(secret)
			text = strings.NewReplacer(secret, "[redacted]", string(inJSON[1:len(inJSON)-1]), "[redacted]").Replace(text)
		}
	}
	return text
}

// scrub is scrubText for each string of a valid JSON value.
func (r *redactor) scrub(value jsontext.Value, secrets []string) jsontext.Value {
	if len(secrets) == 0 {
		return value
	}
	var out bytes.Buffer
	d, e := jsontext.NewDecoder(bytes.NewReader(value), lenient), jsontext.NewEncoder(&out, lenient)
	for token, err := d.ReadToken(); err == nil; token, err = d.ReadToken() {
		if token.Kind() == '"' {
			token = jsontext.String(r.scrubText(token.String(), secrets))
		}
		_ = e.WriteToken(token) // the tokens are those of a valid value
	}
	return out.Bytes()
}
