package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

type conformanceCase struct {
	Name, Input, Hex, Ext string
	Canonical, JSON, CBOR string
	Dense, Prints         *string
	Lossy                 bool
	Files                 map[string]json.RawMessage
	First                 [][]string
	Args, Says            []string
	Status                int
}

func eachCase(t *testing.T, suite string, check func(*testing.T, conformanceCase)) {
	lines, err := os.ReadFile("../../testdata/conformance/" + suite + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(lines) {
		var c conformanceCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(suite+"/"+c.Name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			check(t, c)
		})
	}
}

func caseFile(t *testing.T, name, content, inHex string) string {
	t.Helper()
	data, err := hex.AppendDecode([]byte(content), []byte(inHex))
	if err = cmp.Or(err, os.WriteFile(name, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return name
}

func requireStatus(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	if got := run(t.Context(), args, strings.NewReader(""), &out, &errOut); got != status {
		t.Fatalf("%q: status %d, want %d\n%s%s", args, got, status, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func requirePrints(t *testing.T, want string, args ...string) (stderr string) {
	t.Helper()
	stdout, stderr := requireStatus(t, statusOK, args...)
	if stdout != want+"\n" {
		t.Fatalf("%q:\n got %s\nwant %s", args, stdout, want)
	}
	return stderr
}

func requireSays(t *testing.T, text string, patterns []string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?im)" + pattern).MatchString(text) {
			t.Errorf("nothing matches /%s/ in\n%s", pattern, text)
		}
	}
}

func TestConformanceOfEncodings(t *testing.T) {
	eachCase(t, "encodings", func(t *testing.T, c conformanceCase) {
		source := caseFile(t, "in.aicl", c.Input, "")
		if warnings := requirePrints(t, c.Canonical, "fmt", source); strings.Contains(warnings, "precision-lost") != c.Lossy {
			t.Errorf("lossy is %t, but the warnings are %q", c.Lossy, warnings)
		}
		requirePrints(t, fmt.Sprintf("%x", sha256.Sum256([]byte(c.Canonical))), "hash", source)
		requirePrints(t, c.JSON, "json", "--compact", source)
		requirePrints(t, c.CBOR, "cbor", source)
		laidOut, _ := requireStatus(t, statusOK, "pretty", "--width", "30", source)
		spellings := []string{caseFile(t, "pretty.aicl", laidOut, ""), caseFile(t, "in.json", c.JSON, ""), caseFile(t, "in.cbor", "", c.CBOR)}
		if c.Dense == nil {
			requireStatus(t, statusFailed, "dense", source)
		} else {
			requirePrints(t, *c.Dense, "dense", source)
			spellings = append(spellings, caseFile(t, "in.kd", *c.Dense, ""))
		}
		for _, file := range spellings {
			requirePrints(t, c.Canonical, "fmt", file)
		}
	})
}

func TestConformanceOfRejects(t *testing.T) {
	eachCase(t, "rejects", func(t *testing.T, c conformanceCase) {
		_, stderr := requireStatus(t, statusFailed, "fmt", caseFile(t, "in."+cmp.Or(c.Ext, "aicl"), c.Input, c.Hex))
		requireSays(t, stderr, c.Says)
	})
}

func TestConformanceOfCommands(t *testing.T) {
	for _, suite := range []string{"files", "codebooks", "signatures"} {
		eachCase(t, suite, func(t *testing.T, c conformanceCase) {
			for name, raw := range c.Files {
				var content struct{ Text, Hex string }
				if json.Unmarshal(raw, &content.Text) != nil && json.Unmarshal(raw, &content) != nil {
					t.Fatalf("%s is neither text nor hex", name)
				}
				caseFile(t, name, content.Text, content.Hex)
			}
			for _, call := range c.First {
				requireStatus(t, statusOK, call...)
			}
			if c.Prints != nil {
				requirePrints(t, *c.Prints, c.Args...)
				return
			}
			stdout, stderr := requireStatus(t, c.Status, c.Args...)
			requireSays(t, stdout+stderr, c.Says)
		})
	}
}
