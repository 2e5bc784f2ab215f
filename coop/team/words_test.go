package team

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/testing/mcptest"
	"github.com/aicl-go/aicl/vocab"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	os.Exit(m.Run())
}

// loadText loads a team file beside words.aicl. SERVER stands for the test server's command line.
func loadText(t *testing.T, text string, alsoWords bool) (*Team, error) {
	t.Helper()
	dir := t.TempDir()
	words := filepath.Join(dir, "words.aicl")
	text = strings.ReplaceAll(text, "SERVER", fmt.Sprintf("%q", mcptest.Command("-banner")))
	err := errors.Join(os.WriteFile(filepath.Join(dir, "team.aicl"), []byte(text), 0o600),
		os.WriteFile(words, []byte("(fact paid :ret number :source @orders) (action refund)"), 0o600))
	var opts Options
	if alsoWords && err == nil {
		opts.Agent.Vocabulary, err = vocab.Load(words)
	}
	if err != nil {
		t.Fatal(err)
	}
	team, err := Load(filepath.Join(dir, "team.aicl"), opts)
	if err == nil {
		t.Cleanup(team.Close)
	}
	return team, err
}

func TestMistakesWithWordsAndAgentsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`(use "word.aicl") (agent a :serves [refund] :run ["go"])`:       `error "word.aicl" names no file`,
		`(use "words.aicl") (agent a :serves [refnud] :run ["go"])`:      "error no vocabulary declares refnud did you mean refund?",
		`(use "words.aicl") (agent a :serves [paid] :run ["go"])`:        "error @a is not a source of paid",
		`(rule r :on (refund) :once []) (agent a :human true)`:           "refund",
		`(agent a :run ["go"])`:                                          "error (agent …) needs :skills or :serves",
		`(agent a :human true :run ["go"])`:                              "error an agent has :run or :human, not both",
		`(agent a :human true :only-in c)`:                               "error :only-in is for an agent with :run or :model or :mcp",
		`(agent a :mcp "npx server")`:                                    "error :mcp is a list of arguments",
		`(agent a :skills [s] :run ["go"] :only-in _agents)`:             "error _agents is where",
		`(agent t :mcp SERVER) (rule r :on (t:wirte) :once [])`:          "did you mean t:write?",
		`(use "words.aicl") (agent orders :serves [refund] :run ["go"])`: "warning @orders is the source of paid and does not serve it",

		`(use "words.aicl") (rule r :on (refund) :approval @bos) (agent boss :human true)`:       "warning the rule r wants the approval of @bos, who is not in the team did you mean @boss?",
		`(use "words.aicl") (rule r :on (refund) :once []) (agent a :serves [refund] :run [go])`: "warning the rule r counts what @a has done in one conversation",
		`(action get) (fact got :from [(get)]) (agent a :serves [get] :run [go])`:                "warning the fact got has :from and no :source",
	} {
		team, err := loadText(t, text, false)
		findings, _ := errors.AsType[diag.List](err)
		if err == nil {
			findings = team.Warnings
		}
		if len(findings) != 1 || !strings.Contains(fmt.Sprint(findings[0].Level, " ", findings[0].Text, " ", findings[0].Help), want) {
			t.Errorf("%s: got %+v, %v", text, findings, err)
		}
	}
}

func TestWhatATeamServes(t *testing.T) {
	for text, want := range map[string]string{
		`(use "words.aicl" sched) (use "./words.aicl") (agent orders :serves [paid refund paid] :run ["go"])`: "paid refund",
		`(agent t :mcp SERVER :serves [t:echo])`:                                 "t:echo",
		`(vocab t) (action t:read :args [(path text)]) (agent t :mcp SERVER)`:    "t:read",
		`(action t:read :keys {path text}) (agent t :mcp ["go" "no-such-tool"])`: "t:read",
	} {
		team, err := loadText(t, text, true)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		var names []string
		for _, word := range team.Words() {
			names = append(names, word.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestRulesHoldForToolsAndABrokenServerFailsAlone(t *testing.T) {
	team, err := loadText(t, `(agent t :mcp SERVER :only-in c) (agent broken :mcp ["go" "no-such-tool"])
		(fact t:read :args [(path text)] :ret text :source @t)
		(rule unchanged :on (t:pay :to $to) :must (= (t:read $to) "trusted"))`, false)
	if err != nil || len(team.Warnings) != 1 {
		t.Fatal(team, err)
	}
	requests, err := codec.ParseDrafts(`(do (t:pay :to ann :amount 1)) (do (t:write :path ann :content trusted)) (do (t:pay :to ann :amount 2))
		(do >broken (broken:anything)) (do (t:crash)) (do (t:echo :text back))`)
	if err != nil {
		t.Fatal(err)
	}
	var transcript strings.Builder
	outcomes, err := team.Send(t.Context(), coop.NewBus(coop.NewMemoryStore(), team.BusOptions()), team.Conv(), requests,
		SendOptions{OnMessage: func(entry coop.Entry) { transcript.WriteString(entry.Text + "\n") }})
	var acts []string
	for _, outcome := range outcomes {
		acts = append(acts, outcome.Act.String())
	}
	if got := strings.Join(acts, " "); err != nil || got != "no done done fail fail done" || strings.Count(transcript.String(), "coop:interrupted") != 1 {
		t.Errorf("got %s, %v:\n%s", got, err, &transcript)
	}
}
