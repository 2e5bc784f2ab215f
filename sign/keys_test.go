package sign_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/aicl-go/aicl/sign"
)

const keysFile = "{\r\n\"_note\": [1, {}],\r\n\"@a\": \"" + public + "\"}\r\n"

func asSaved(text string) []string {
	return []string{
		text, "\ufeff" + text,
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)),
	}
}

func TestKeysFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range asSaved(keysFile) {
		if keys, err := sign.ParseKeys([]byte(text)); err != nil || len(keys) != 1 || keys["a"].String() != public {
			t.Errorf("%q: %v, %v", text, keys, err)
		}
	}
}

func TestABadKeysFileNamesTheEntry(t *testing.T) {
	for text, want := range map[string]string{
		`{"ann": "abc",` + "\n" + `"bob": 5}`:             `line 2: entry "bob": a public key is a string`,
		`{"ann": "` + secret + `="}`:                      `entry "ann": not a public key: it is in standard base64`,
		`{"ann": "` + secret[:42] + `"}`:                  "42 characters",
		`{"ann": "` + secret[:42] + `F"}`:                 "canonical",
		`{"a": "` + public + `", "@a": "` + secret + `"}`: `entry "@a": @a already has another key`,
		`{"a b": "` + public + `"}`:                       `entry "a b": not an agent's name`,
		`{"ann": ` + secret + `}`:                         `entry "ann": line 1: not valid JSON`,
		"{\n\"a\": \"" + public + "\"\n\"b\": \"\"}":      "line 3: not valid JSON",
		`{"a": "` + public + `"} {"b": "` + public + `"}`: "one JSON object",
		secret: "one JSON object", "": "one JSON object", "[]": "one JSON object", "{": "not valid JSON",
	} {
		keys, err := sign.ParseKeys([]byte(text))
		if keys != nil || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret[:6]) {
			t.Errorf("%s: got %v, want %q and no secret", text, err, want)
		}
	}
}

func FuzzParseKeys(f *testing.F) {
	for _, seed := range append(asSaved(keysFile), "{}", `{"@_a":"`+public+`"}`, `{"a":null,"a":[`, "\xff\xfe{") {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		keys, err := sign.ParseKeys(data)
		if err != nil {
			return
		}
		entries := map[string]string{}
		for name, key := range keys {
			entries["@"+string(name)] = key.String()
		}
		if again, err := sign.ParseKeys(must(json.Marshal(entries))); err != nil || keys == nil || !maps.Equal(again, keys) {
			t.Errorf("%v read back as %v, %v", keys, again, err)
		}
	})
}

func TestAPrivateKeyDoesNotShow(t *testing.T) {
	key := must(sign.ParsePrivateKey(secret))
	var out bytes.Buffer
	for _, value := range []any{key, &key, struct{ hidden sign.PrivateKey }{key}} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x", "%d"} {
			fmt.Fprintf(&out, verb, value)
		}
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "key", value)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "key", value)
	}
	for _, spelling := range []string{secret[:8], "1 1 1 1", "01010101", "0x1, 0x1", "\x01"} {
		if strings.Contains(out.String(), spelling) {
			t.Errorf("%q shows in %s", spelling, &out)
		}
	}
}

func TestKeyFiles(t *testing.T) {
	path, key := filepath.Join(t.TempDir(), "a.key"), must(sign.ParsePrivateKey(secret))
	if err := key.Save(path); err != nil {
		t.Fatal(err)
	}
	if mode := must(os.Stat(path)).Mode().Perm(); runtime.GOOS != "windows" && mode != 0o600 {
		t.Errorf("mode %o", mode)
	}
	if err := sign.GenerateKey().Save(path); !errors.Is(err, fs.ErrExist) || must(sign.LoadPrivateKey(path)).Reveal() != secret {
		t.Errorf("saving over a key: %v", err)
	}
	load := func(text string) (sign.PrivateKey, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return sign.LoadPrivateKey(path)
	}
	for _, text := range append(asSaved(secret+"\r\n"), "private: "+secret+"\npublic:  "+public) {
		if got, err := load(text); err != nil || got.Public().String() != public {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{secret + "x", strings.Repeat(secret, sign.MaxKeyFileBytes/len(secret)+1)} {
		if _, err := load(text); err == nil || strings.Contains(err.Error(), secret[:6]) || !strings.Contains(err.Error(), "a.key") {
			t.Errorf("got %v", err)
		}
	}
}

func TestKeysMarshalAsAKeysFile(t *testing.T) {
	keys := sign.Keys{"ann": sign.GenerateKey().Public(), "_bot": sign.GenerateKey().Public()}
	var back sign.Keys
	if err := json.Unmarshal(must(json.Marshal(keys)), &back); err != nil || !maps.Equal(back, keys) {
		t.Errorf("got %v, %v; want %v", back, err, keys)
	}
	if parsed := must(sign.ParseKeys(must(json.Marshal(keys)))); !maps.Equal(parsed, keys) {
		t.Errorf("got %v, want %v", parsed, keys)
	}
}
