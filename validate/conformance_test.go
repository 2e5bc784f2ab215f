package validate_test

import (
	"bufio"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

func parse(t testing.TB, text string) []ast.Term {
	t.Helper()
	terms, err := codec.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return terms
}

func message(t testing.TB, text string) *ast.Message {
	t.Helper()
	m, err := codec.ParseMessage(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func instant(t testing.TB, text string) time.Time {
	t.Helper()
	if text == "" {
		return time.Time{}
	}
	return parse(t, text)[0].(*ast.Instant).Time
}

func check(terms []ast.Term, opts validate.Options, now time.Time) diag.List {
	log := validate.New(opts)
	var findings diag.List
	for _, term := range terms {
		findings = append(findings, log.AddTerm(term)...)
	}
	return slices.AppendSeq(findings, log.Unfinished(now))
}

// labels returns "level code id" for each finding, sorted.
func labels(findings diag.List) []string {
	var out []string
	for _, f := range findings {
		out = append(out, strings.TrimSpace(string(f.Level)+" "+string(f.Code)+" "+string(f.ID)))
	}
	slices.Sort(out)
	return out
}

func TestConformance(t *testing.T) {
	file, err := os.Open("../testdata/conformance/conversations.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		var c struct {
			Name, Input            string
			Known, Flags, Findings []string
		}
		if err := json.Unmarshal(lines.Bytes(), &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) {
			var now time.Time
			for flag := range slices.Chunk(c.Flags, 2) {
				if flag[0] == "--now" {
					now = instant(t, flag[1])
				} else {
					c.Known = append(c.Known, strings.Split(flag[1], ",")...)
				}
			}
			got := labels(check(parse(t, c.Input), validate.Options{Known: c.Known}, now))
			if slices.Sort(c.Findings); !slices.Equal(got, c.Findings) {
				t.Errorf("got %q, want %q in\n%s", got, c.Findings, c.Input)
			}
		})
	}
}
