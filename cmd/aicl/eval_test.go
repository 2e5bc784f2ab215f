package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aicl-go/aicl/internal/eval"
)

// An examinee is a server with OpenAI's API. Its function gives the status, the text and the finish reason of the nth call.
type examinee struct {
	url   string
	calls atomic.Int32
}

func newExaminee(t *testing.T, answer func(n int, shown, grammar string) (status int, text, finish string)) *examinee {
	t.Helper()
	t.Setenv("OPENAI_API_KEY", "")
	e := new(examinee)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Messages []struct{ Content string }
			Grammar  string
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Messages) != 2 {
			t.Errorf("%d messages, %v", len(request.Messages), err)
			return
		}
		status, text, finish := answer(int(e.calls.Add(1)), request.Messages[1].Content, request.Grammar)
		quoted, _ := json.Marshal(text)
		if w.WriteHeader(status); status != http.StatusOK {
			_, _ = w.Write([]byte(`{"error":{"message":` + string(quoted) + `}}`))
			return
		}
		_, _ = w.Write([]byte(`{"choices":[{"finish_reason":"` + finish + `","message":{"content":` + string(quoted) + `}}],"usage":{"prompt_tokens":9,"completion_tokens":4}}`))
	}))
	t.Cleanup(server.Close)
	e.url = server.URL
	return e
}

// sit runs aicl eval, which must end with status and print a match of each pattern.
func (e *examinee) sit(t *testing.T, status int, args []string, patterns ...string) {
	t.Helper()
	var out bytes.Buffer
	got := run(t.Context(), slices.Concat([]string{"eval", "--model", "openai:fake", "--url", e.url, "--tokenizer", "chars"}, args), nil, &out, &out)
	for _, pattern := range patterns {
		if got != status || !regexp.MustCompile("(?m)"+pattern).Match(out.Bytes()) {
			t.Fatalf("%v: want status %d and %s, got %d:\n%s", args, status, pattern, got, &out)
		}
	}
}

func TestEvalGoesOnWhereItStopped(t *testing.T) {
	echo := newExaminee(t, func(n int, shown, _ string) (int, string, string) {
		if n == 4 {
			return http.StatusBadRequest, "out of credit", ""
		}
		return http.StatusOK, shown, "stop"
	})
	file := filepath.Join(t.TempDir(), "result.json")
	echo.sit(t, statusOK, []string{"-o", file, "--dry-run"}, "a run makes 40 calls")
	echo.sit(t, statusFailed, []string{"-o", file, "--limit", "2"}, `^3/8 dense 1: act$`, "out of credit", "the same command goes on")
	echo.sit(t, statusOK, []string{"-o", file, "--limit", "2"}, `\A4/8 dense 2`, `^readable +2 +100% +2 +0 `, `^packed-chars +2 +0% +0 +2 .* 8$`)
	echo.sit(t, statusOK, []string{"-o", file, "--limit", "3"}, `\A3/12 readable 3: correct$`)
	echo.sit(t, statusFailed, []string{"-o", file, "--limit", "2"}, "replies to other cases")
	echo.sit(t, statusFailed, []string{"-o", file, "--temperature", "0"}, "other settings")
	if calls := echo.calls.Load(); calls != 12+1 {
		t.Errorf("%d calls for 12 questions and one failure", calls)
	}
	var result eval.Result
	saved, _ := os.ReadFile(file)
	if err := json.Unmarshal(saved, &result); err != nil || result.Version != 1 || len(result.Trials) != 12 ||
		*result.Modes[0].Accuracy != 1 || result.Modes[1].Outcomes[eval.WrongAct] != 3 || result.Modes[1].Input != 3*9 {
		t.Errorf("%v:\n%s", err, saved)
	}
}

func TestEvalWritesInThreeModes(t *testing.T) {
	writer := newExaminee(t, func(n int, shown, grammar string) (int, string, string) {
		switch {
		case n == 2:
			return http.StatusOK, "(K bot.1>ops ^ops.1)", "length"
		case n == 4:
			return http.StatusOK, "", "content_filter"
		case strings.Contains(grammar, "^ops.1") && strings.Contains(shown, "You are bot"):
			return http.StatusOK, "(K)", "stop"
		}
		return http.StatusOK, "(T {$n 40})", "stop"
	})
	writer.sit(t, statusOK, []string{"--task", "write", "--limit", "2"},
		"full bind: header", "full take-on: cut-off", "draft bind: correct", "draft take-on: refused", `^draft +2 +50% `, `^draft-grammar +2 +100% `)
}

func TestEvalCountsNoReplyAsConstrainedThatWasNot(t *testing.T) {
	plain := newExaminee(t, func(_ int, _, grammar string) (int, string, string) {
		if grammar != "" {
			return http.StatusBadRequest, "unknown field: grammar", ""
		}
		return http.StatusOK, "(T {$n 40})", "stop"
	})
	plain.sit(t, statusOK, []string{"--task", "write", "--limit", "2"}, "draft-grammar was not run")
	plain.sit(t, statusOK, []string{"--task", "write", "--limit", "1", "--server", "plain"}, "draft-grammar was not run")
}
