package sign

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

const keysFileShape = `a keys file is one JSON object: {"NAME": "PUBLIC KEY", …}`

// Keys holds the public keys of agents.
type Keys map[ast.Name]PublicKey

// Verify checks m against its sender's key. It returns nil, [ErrNoKey], [ErrUnsigned] or [ErrInvalid].
func (keys Keys) Verify(m *ast.Message) error {
	key, ok := keys[m.From]
	if !ok {
		return ErrNoKey
	}
	return key.Verify(m)
}

// MarshalJSON returns the keys as a keys file.
func (keys Keys) MarshalJSON() ([]byte, error) {
	if keys == nil { // to a validator that is not the same as no entries
		return []byte("null"), nil
	}
	entries := make(map[ast.Name]string, len(keys))
	for name, key := range keys {
		if strings.HasPrefix(string(name), "_") { // or else it would be read as a note
			name = "@" + name
		}
		entries[name] = key.String()
	}
	return json.Marshal(entries)
}

// UnmarshalJSON is [ParseKeys]. It leaves keys alone after an error, and for null.
func (keys *Keys) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	parsed, err := ParseKeys(data)
	if err == nil {
		*keys = parsed
	}
	return err
}

// ParseKeys reads a keys file: a JSON object from agent names, with or without
// "@", to public keys. Entries whose names start with "_" are notes. The error
// names every bad entry and quotes no value, as one may be a misplaced secret.
func ParseKeys(data []byte) (Keys, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	file := keysFile{text: text, keys: Keys{}, line: 1}
	// Names and keys are ASCII, so the encoding of a note does not matter.
	file.json = jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err := file.read(); err != nil {
		file.faults = append(file.faults, err)
	}
	if len(file.faults) > 0 && (!utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0) {
		file.faults = append(file.faults, errors.New("the file is not UTF-8; save it in that encoding"))
	}
	if len(file.faults) > 0 {
		return nil, errors.Join(file.faults...)
	}
	return file.keys, nil
}

type keysFile struct {
	text   []byte
	json   *jsontext.Decoder
	keys   Keys
	faults []error

	line, counted int // the line of text[counted]
}

// read collects the entries and their faults, and returns the fault that stopped it.
func (f *keysFile) read() error {
	if open, err := f.json.ReadToken(); err != nil || open.Kind() != '{' {
		return errors.New(keysFileShape)
	}
	for {
		token, err := f.json.ReadToken()
		if err != nil {
			return f.notJSON(err)
		}
		if token.Kind() == '}' {
			break
		}
		name := token.String()
		if err := f.entry(name); err != nil {
			return fmt.Errorf("entry %q: %w", diag.Shorten(name), f.notJSON(err))
		}
	}
	if _, err := f.json.ReadToken(); !errors.Is(err, io.EOF) {
		return f.notJSON(err)
	}
	return nil
}

func (f *keysFile) entry(name string) error {
	if strings.HasPrefix(name, "_") {
		return f.json.SkipValue()
	}
	line := f.lineAt(f.json.InputOffset())
	fault := errors.New("a public key is a string in double quotes")
	if f.json.PeekKind() == '"' {
		value, err := f.json.ReadToken()
		if err != nil {
			return err
		}
		fault = f.add(ast.Name(strings.TrimPrefix(name, "@")), value.String())
	} else if err := f.json.SkipValue(); err != nil {
		return err
	}
	if fault != nil {
		f.faults = append(f.faults, fmt.Errorf("line %d: entry %q: %w", line, diag.Shorten(name), fault))
	}
	return nil
}

func (f *keysFile) add(name ast.Name, text string) error {
	if !codec.ValidName(name) {
		return errors.New("not an agent's name, which has ASCII letters, digits and _ . : / - only")
	}
	key, err := ParsePublicKey(text)
	if err != nil {
		return err
	}
	if earlier, twice := f.keys[name]; twice && earlier != key {
		return fmt.Errorf("@%s already has another key; keep one", name)
	}
	f.keys[name] = key
	return nil
}

// notJSON drops the decoder's own words, which quote the input.
func (f *keysFile) notJSON(err error) error {
	offset := f.json.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
	}
	return fmt.Errorf("line %d: not valid JSON; %s", f.lineAt(offset), keysFileShape)
}

func (f *keysFile) lineAt(offset int64) int {
	end := max(f.counted, min(int(offset), len(f.text)))
	f.line += bytes.Count(f.text[f.counted:end], []byte("\n"))
	f.counted = end
	return f.line
}
