package secret_test

import (
	"strings"
	"testing"

	"github.com/aicl-go/aicl/internal/secret"
)

// random is made up, and joined to its prefixes here so that no scanner takes this file for a leak.
const random = "q7RtZ0pLw3XvB9nKd2YhM5sJc8FgA1eU"

func TestKeysAreMasked(t *testing.T) {
	t.Setenv("OTHER_API_KEY", "correct horse battery")
	for _, key := range []string{
		"sk-ant-api03-" + random, "sk-proj-made-up", "sk-" + strings.ToLower(random), "AIza" + random, "AQ." + random, "hf_" + random,
		random, random + "-_" + random[:9], strings.Repeat("0a1b", 8), "correct horse battery",
	} {
		if got, want := secret.Mask(`open "x:`+key+`": no`), `open "x:`+strings.Repeat("*", len(key))+`": no`; got != want {
			t.Errorf("got %s", got)
		}
	}
}

func TestNamesStay(t *testing.T) {
	t.Setenv("OTHER_API_KEY", "none")
	for _, name := range []string{
		"none", "sk-telecom-notes.aicl", "task-0123456789abcdef0123", "Meta-Llama-3-70B-Instruct-AWQ-INT4-GPTQ", "/tmp/TestKeysAreMaskedInEveryCommand1234567890/001",
		"sha256:" + strings.Repeat("0a1b", 16), "DeepSeek-R1-Distill-Qwen-32B-Q4_K_M.gguf",
	} {
		if got := secret.Mask(name); got != name {
			t.Errorf("%s became %s", name, got)
		}
	}
}

func TestWhatAnExcerptLeavesOfAKeyIsMasked(t *testing.T) {
	if got := secret.Mask("…" + random[20:] + " :key " + random[:9] + "… :timeout…"); got != "…************ :key *********… :timeout…" {
		t.Error(got)
	}
}

func TestANameThatMatchedNothingIsShownUnlessItMayBeAKey(t *testing.T) {
	for name, shown := range map[string]bool{
		"3f2504e0-4f89-11d3-9a0c-0305e82c3301": false, strings.Repeat("0a1b", 16): false, "abcdef0123.AbCdEfGh12345678": false, "sk-made-up-key": false,
		"gpt-4o": true, "transcript-2026-01-01.aicl": true, "logs/3f2504e0-4f89-11d3-9a0c": true, "a-long-name-without-digits": true, "sk-telecom-notes.aicl": true,
	} {
		if got := secret.Unmatched(name); (got == name) != shown || len(got) != len(name) {
			t.Errorf("%s became %s", name, got)
		}
	}
}
