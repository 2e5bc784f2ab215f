package coop_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
)

const goalText = `(do #%s @%s>@hub (coop:goal (nl en "go")) %s)`

func TestARetryOfAnOpenGoalWaitsAndReusesItsWork(t *testing.T) {
	inRig(t, func(r *rig) {
		hub := r.hub(chain)
		hub.Specialists[1].Work, hub.Specialists[1].Timeout = r.worker("slow", takes(20*time.Minute)).Work, time.Hour // longer than planning may take
		r.start(hub)
		r.ask()
		r.say(fmt.Sprintf(goalText, "user.2", "user", ":retry (ref #user.1)"))
		time.Sleep(5 * time.Second)
		r.say(fmt.Sprintf(goalText, "user.3", "user", ":retry (ref #user.1)"))
		r.say(fmt.Sprintf(goalText, "user.4", "user", ":retry #user.1"))
		r.say(fmt.Sprintf(goalText, "other.1", "other", ":retry (ref #user.1)"))
		r.isClean()
		r.holds(3, "(done #hub")
		r.holds(2, "#user.1 is still open; only @user can retry it")
		r.ran("t1", 1)
		r.ran("t2", 1)
		r.ran("t3", 1)
	})
}

func TestTwoRetriesOfAFailedGoalRunItOnce(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub(chain))
		r.ends(must(coop.Requester{}.Send(r.Context(), r.bus, rigConv, coop.Goal{Text: "go", Deadline: time.Now().Add(5 * time.Second)})), "timeout")
		r.say(fmt.Sprintf(goalText, "user.2", "user", ":retry (ref #user.1)"))
		r.say(fmt.Sprintf(goalText, "user.3", "user", ":retry (ref #user.1)"))
		r.isClean()
		r.holds(2, "(done #hub")
		r.ran("t2", 2)
		r.ran("t3", 1)
	})
}

func TestAGuardThatWouldNotBeHeededIsAskedAbout(t *testing.T) {
	for keys, meant := range map[string]string{
		":iff false": "if", ":IF false": "if", ":unless true": "if", ":only-if false": "if", ":byy 1999-01-01T00:00Z": "by",
		":deadline 1999-01-01T00:00Z": "by", ":Dead_line 1999-01-01T00:00Z": "by", ":timeout PT1S": "by", ":Budget 5EUR": "budget",
		":retrry (ref #a.1)": "retry", ":retyr (ref #a.1)": "retry", ":fi false": "if", ":dedline 1999-01-01T00:00Z": "by", ":buget 5EUR": "budget",
		":not-after 1999-01-01T00:00Z": "by", `:trace "abc" :priority 3 :id 7 :headline x :bucket b :code c`: "",
	} {
		inRig(t, func(r *rig) {
			r.start(r.hub("(coop:task t1 quick)"))
			r.say("(tell #a.1 @a>@hub true)")
			r.say(fmt.Sprintf(goalText, "a.2", "a", keys))
			r.say("(do #a.3 @a>@quick (coop:task t1 quick) " + keys + ")")
			time.Sleep(time.Minute)
			if meant == "" {
				r.ran("t1", 2)
			} else {
				r.ran("t1", 0)
				r.holds(2, "did you mean :"+meant+"?")
			}
		})
	}
}

func TestAResultTooLargeForOneMessageComesInSlices(t *testing.T) {
	inRig(t, func(r *rig) {
		maker := r.worker("make", func(context.Context, *coop.Job) (coop.Artifact, error) {
			return coop.Artifact{Content: strings.Repeat("\x01", coop.MaxInlineBytes)}, nil // each is six bytes of text
		})
		hub := r.hub(wide("make", 21), maker)
		breaking := &line{}
		breaking.Bus = sendHook{r.bus, func(m *ast.Message) {
			if m.Keys.Get(ast.KeyPart) != nil {
				breaking.cut.Store(true)
			}
		}}
		crash, p := r.startOn(breaking, hub), r.askIn(rigConv)
		r.holds(1, ":part [")
		crash()
		r.start(hub)
		for i, artifact := range r.ends(p, "") {
			if want := coop.TaskID(fmt.Sprint("t", i+1)); artifact.Task != want || len(artifact.Content) != coop.MaxInlineBytes {
				r.Errorf("artifact %d is of %s, with %d bytes", i, artifact.Task, len(artifact.Content))
			}
		}
		if r.holds(3, ":part ["); len(p.Status().Artifacts) != 21 {
			r.Errorf("%d artifacts came", len(p.Status().Artifacts))
		}
	})
}

type sendHook struct {
	coop.Bus
	before func(*ast.Message)
}

func (h sendHook) Send(ctx context.Context, conv coop.Conv, m *ast.Message) (coop.Receipt, error) {
	h.before(m)
	return h.Bus.Send(ctx, conv, m)
}

func TestAnArtifactThatFillsAMessageIsReferredTo(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t1 far)"))
		r.say("(tell #far.1 @far>@hub (coop:capability far :agent @far))")
		p, content := r.askIn(rigConv), strings.Repeat("x", coop.MaxMessageBytes-80)
		r.say("(ok #far.2 @far>@hub ^hub.3)")
		r.say(`(done #far.3 @far>@hub ^hub.3 (coop:artifact a :type text :content "` + content + `"))`)
		if artifacts := r.ends(p, ""); len(artifacts) != 1 || artifacts[0].Content != content {
			r.Errorf("%d artifacts came", len(artifacts))
		}
	})
}

func TestAGoalSpendsOnlyItsOwnMessages(t *testing.T) {
	inRig(t, func(r *rig) {
		hub := r.hub("(coop:task t1 slow)")
		hub.Limits.Messages, hub.Specialists[1].MaxMessages = 7, 7
		r.start(hub)
		var goals []*coop.Pursuit
		for range 20 {
			goals = append(goals, r.askIn(rigConv))
		}
		for _, p := range goals {
			r.ends(p, "")
		}
	})
}
