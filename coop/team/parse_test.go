package team

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
)

const goodTeam = `; ページ
(agent img :skills [draw ink] :run ["go" "version"] :timeout PT1M :idempotent true)
(agent code :skills [code] :model "openai:small" :url "http://127.0.0.1:8080/v1" :encoding readable)
(recipe :match ["ページ"] :plan (coop:plan [(coop:task t1 draw :in {p $goal}) (coop:task t2 code :in {x (coop:from t1)})]))
(limits :messages 200 :model-calls 50 :time PT10M)
`

const badTeam = `(agent img :skils [draw] :run "./draw --svg" :timeout 30)
(agent img :skills [code] :run ["./absent"] :timeout P5M)
(agnet x)
(agent hub :skills [ink] :key "absent.key" :idempotent yes)
(recipe :plan (coop:plan [(coop:task t1 cod :in {p $gaol})
  (coop:task t2 code :in {p (coop:from t3)} :need [t1])]))
(limits :message 9 :model-calls 0)
`

func TestATeamReadsTheSameHoweverItWasSaved(t *testing.T) {
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+goodTeam)))
	for name, source := range map[string]string{
		"plain": goodTeam, "BOM": "\ufeff" + goodTeam, "CRLF": strings.ReplaceAll(goodTeam, "\n", "\r\n"), "UTF-16": string(wide),
	} {
		team, err := parse([]byte(source), "team.aicl", t.TempDir(), coop.AgentOptions{}, nil)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		img, code := team.agents[0], team.agents[1]
		got := fmt.Sprintln(img.Skills, img.Run, img.Timeout, img.Idempotent, code.Model, code.Encoding, team.recipes[0].Match, team.limits, len(team.warnings))
		if got != "[draw ink] [go version] 1m0s true openai:small readable [ページ] {200 50 0 0 10m0s} 0\n" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAWrongTeamIsReportedWhole(t *testing.T) {
	_, err := parse([]byte(badTeam), "team.aicl", t.TempDir(), coop.AgentOptions{}, nil)
	faults, _ := errors.AsType[diag.List](err)
	want := []string{
		"1:12 did you mean :skills?", "1:31 never a shell line", "1:55 write PT30S",
		"2:8 the agent img is given twice", `2:33 no program "./absent"`, "2:54 minutes come after T",
		"3:1 did you mean agent?",
		"4:1 needs :run or :model", "4:8 the name hub is taken", "4:31 relative to the team file", "4:56 true or false",
		"5:27 did you mean code?", "5:52 did you mean $goal?", "6:3 t3, which is not in the plan", "6:45 did you mean :needs?",
		"7:9 did you mean :messages?", "7:33 above zero",
	}
	if len(faults) != len(want) {
		t.Fatalf("%d faults, want %d:\n%v", len(faults), len(want), err)
	}
	for i, d := range faults {
		place, text, _ := strings.Cut(want[i], " ")
		if got := fmt.Sprint(d.Place.Pos.Line, ":", d.Place.Pos.Column); got != place || !strings.Contains(d.Text+d.Help, text) {
			t.Errorf("got %s %s (%s), want %s", got, d.Text, d.Help, want[i])
		}
	}
}

func TestMistakesInRecipesAreNamed(t *testing.T) {
	const agent, plan = `(agent a :skills [s] :run ["go"])`, ":plan (coop:plan [(coop:task t1 s)])"
	team, err := parse([]byte(agent+"(recipe :match [a] "+plan+") (recipe "+plan+")\n(recipe :match [b] "+plan+")"), "team.aicl", t.TempDir(), coop.AgentOptions{}, nil)
	if err != nil || len(team.warnings) != 1 || team.warnings[0].Place.Pos.Line != 2 {
		t.Errorf("a recipe that is never used: got %+v, %v", team, err)
	}
	_, err = parse([]byte(agent+"(recipe :plan (coop:plan [(coop:task t1 s) (coop:task t2 s :in {x (from t1)})]))"), "team.aicl", t.TempDir(), coop.AgentOptions{}, nil)
	if faults, _ := errors.AsType[diag.List](err); len(faults) != 1 || faults[0].Help != "did you mean coop:from?" {
		t.Errorf("(from t1): got %v", err)
	}
}

func FuzzTeamFile(f *testing.F) {
	for _, seed := range []string{
		`(use sched "absent") (fact f :source @a) (agent a :serves [f] :run ["go"] :only-in c) (agent b :human true) (agent m :mcp ["go"])`,
		goodTeam, badTeam, "", "(agent", `(agent @a :skills [] :run [] :run [1]) (hub :keys 3) (hub) (planner) ~0.5 "x"`,
		`(agent a :skills [s] :run ["" "\u0000"] :codebook aicl.sched.1 :role x ~0.3) (recipe :plan (coop:plan))`,
		`(agent a :skills [s] :run null) (agent b :skills [s] :model null) (recipe :plan (coop:plan [(coop:task t s)]))`,
		`(agent a :skills [s] :run ["go"] :run []) (agent b :skills [s] :model "" :url 3) (planner :model null) (recipe :plan null)`,
		`(recipe :match [""] :plan (coop:plan [(coop:task t s :needs [t] :in {a (f $goal) "a" (coop:from)})]))`,
	} {
		f.Add([]byte(seed))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, source []byte) {
		team, err := parse(source, "team.aicl", dir, coop.AgentOptions{}, nil)
		if err != nil {
			faults, ok := errors.AsType[diag.List](err)
			if ok && (!faults.HasErrors() || len(faults) > codec.MaxErrors || slices.ContainsFunc(faults, func(d diag.Diagnostic) bool { return d.Place.Pos.Line < 1 })) {
				t.Fatalf("the report is empty or too long, or lacks a position: %v", err)
			}
			return
		}
		for _, agent := range team.agents {
			if isOwn := !agent.Human && agent.server == nil; agent.Name == "" ||
				isOwn && (len(agent.Skills)+len(agent.Serves) == 0 || (len(agent.Run) == 0) == (agent.Model == "")) {
				t.Fatalf("an agent that cannot run was let through: %+v", agent)
			}
		}
		for _, recipe := range team.recipes {
			for _, d := range recipe.For("a goal").Check(nil) {
				if d.Code != coop.CodeUnknownSkill {
					t.Fatalf("a plan that cannot run was let through: %v", d)
				}
			}
		}
	})
}
