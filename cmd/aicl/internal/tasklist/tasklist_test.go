package tasklist

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
)

var began = time.Unix(1000, 0)

func sample() []coop.TaskStatus {
	return []coop.TaskStatus{
		{ID: "t1", Skill: "draw", Agent: "ann", Stage: coop.StageDone, Began: began, Ended: began.Add(1500 * time.Millisecond), Artifact: &coop.Artifact{}},
		{ID: "t2", Skill: "ink", Agent: "bo", Stage: coop.StageFailed, Failure: coop.Failf(ast.FailInternal, "no\n\x1b[2Jink at all")},
		{ID: "t3", Skill: "dry", Agent: "bo", Stage: coop.StageWorking, Began: began},
		{ID: "last", Skill: "frame", Stage: coop.StageWaiting},
	}
}

func TestPlainTellsEachChangeOnce(t *testing.T) {
	var out strings.Builder
	l := Plain(&out)
	l.Show(sample())
	l.Show(sample())
	l.Close()
	if want := "t1 draw @ann: done in 1.5s\nt2 ink @bo: failed, internal: no ␛[2Jink at all\nt3 dry @bo: started\n"; out.String() != want {
		t.Errorf("got\n%s", &out)
	}
}

func TestLiveRowsFitTheTerminalAndGiveWayToOtherOutput(t *testing.T) {
	var out strings.Builder
	rows := 24
	l := Live(&out, func() (int, int) { return 40, rows })
	l.now = func() time.Time { return began.Add(2 * time.Second) }
	l.Show(sample())
	l.Tick()
	fmt.Fprintln(l.Above(&out), "a message")
	rows = 5
	l.Close()
	l.Tick()
	const working = "working 2.0s\n"
	want := "✓ t1    draw   @ann  done in 1.5s\n✗ t2    ink    @bo   failed, internal:…\n⠋ t3    dry    @bo   " + working + "· last  frame        waiting\n" +
		"\r\x1b[4A\x1b[Ja message\n" +
		"✗ t2  ink  @bo  failed, internal: no ␛…\n⠋ t3  dry  @bo  " + working + "1 of 4 tasks done\n"
	if out.String() != want {
		t.Errorf("got\n%q\nwant\n%q", &out, want)
	}
}
