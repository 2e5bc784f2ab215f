package grammar

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// These tests hand the grammars to the programs that will read them.
//
// An engine is called as COMMAND GRAMMAR-FILE COUNT, with texts on its input that each end with a NUL.
// It prints "y" or "n" for each, and then COUNT random sentences, each after a NUL.
type engine struct {
	command  []string
	notation func(*Grammar) string
	fed      int // how many of the grammar's own random sentences it must accept, besides the written ones
}

const proofSamples = 200

func TestLarkAgrees(t *testing.T) {
	needPython(t, "lark")
	engine{command: []string{"python3", "testdata/lark_proof.py"}, notation: (*Grammar).Lark}.prove(t)
}

// llguidance's lexer is greedy, so it may refuse a sentence of a grammar that it loads without a word.
func TestLLGuidanceAgrees(t *testing.T) {
	needPython(t, "llguidance")
	engine{command: []string{"python3", "testdata/llguidance_proof.py"}, notation: (*Grammar).Lark, fed: 500}.prove(t)
}

func needPython(t *testing.T, module string) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow")
	}
	if out, err := exec.CommandContext(t.Context(), "python3", "-c", "import "+module).CombinedOutput(); err != nil {
		if os.Getenv("AICL_REQUIRE_"+strings.ToUpper(module)) == "1" {
			t.Fatalf("python3 has no %s: %v\n%s", module, err, out)
		}
		t.Skip("python3 has no " + module)
	}
}

func TestLlamaCppAgrees(t *testing.T) {
	prefix := os.Getenv("AICL_LLAMA_PREFIX")
	if prefix == "" {
		t.Skip("AICL_LLAMA_PREFIX does not name the folder with llama.cpp's include/ and lib/")
	}
	program, lib := filepath.Join(t.TempDir(), "llama_proof"), filepath.Join(prefix, "lib")
	compile := exec.CommandContext(t.Context(), "cc", "-o", program, "testdata/llama_proof.c",
		"-I", filepath.Join(prefix, "include"), "-L", lib, "-Wl,-rpath,"+lib, "-lllama", "-lggml-base")
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	engine{command: []string{program}, notation: (*Grammar).GBNF}.prove(t)
}

func (e engine) prove(t *testing.T) {
	t.Run("any drafts", func(t *testing.T) {
		t.Parallel()
		for _, text := range e.run(t, Drafts(), validDrafts(t), faultyDrafts()) {
			checkParses(t, text)
		}
	})
	t.Run("a turn with words", func(t *testing.T) {
		t.Parallel()
		turn := shopTurn(t, "shop:count")
		for _, text := range e.run(t, narrowed(t, turn), wellTyped(), illTyped()) {
			checkTyped(t, turn, text)
		}
	})
	t.Run("a step", func(t *testing.T) {
		t.Parallel()
		turn, good, bad := stepTurn(t)
		for _, text := range e.run(t, narrowed(t, turn), good, bad) {
			if !strings.Contains(text, " (ref #a.1") {
				checkTyped(t, turn, text)
			}
		}
	})
	t.Run("a turn", func(t *testing.T) {
		t.Parallel()
		for _, text := range e.run(t, narrowed(t, turnAfter(t, busy)), legalWhenBusy(), illegalWhenBusy()) {
			checkValid(t, turnAfter(t, busy), text)
		}
	})
}

// run checks the engine's verdicts on good and bad texts, and returns what it generates.
func (e engine) run(t *testing.T, g *Grammar, good, bad []string) []string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "grammar")
	if err := os.WriteFile(file, []byte(e.notation(g)), 0o600); err != nil {
		t.Fatal(err)
	}
	good = slices.Concat(good, g.samples(3, e.fed))
	texts := slices.Concat(good, bad)
	var log bytes.Buffer
	command := exec.CommandContext(t.Context(), e.command[0], slices.Concat(e.command[1:], []string{file, strconv.Itoa(proofSamples)})...)
	command.Stdin, command.Stderr = strings.NewReader(strings.Join(texts, "\x00")+"\x00"), &log
	out, err := command.Output()
	records := strings.Split(string(out), "\x00")
	if err != nil || len(records[0]) != len(texts) || len(records) != 1+proofSamples {
		t.Fatalf("%v, after %d records:\n%s", err, len(records), &log)
	}
	for i, verdict := range records[0] {
		if accepted := verdict == 'y'; accepted != (i < len(good)) {
			t.Errorf("%q: accepted %v", texts[i], accepted)
		}
	}
	t.Logf("%d good texts and %d bad ones; it generated, among others:\n%s", len(good), len(bad), strings.Join(records[1:6], "\n"))
	return records[1:]
}
