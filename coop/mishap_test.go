package coop_test

// These are the failures that users of agent frameworks commonly report.

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
)

func TestATaskForAnAgentThatDoesNotExist(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t1 quick) (coop:task t2 ghost)"))
		r.ends(r.ask(), "ghost is unknown")
		r.holds(1, "(no #hub.1 @hub>@user ^user.1 ")
		r.ran("t1", 0)

		r.start(r.worker("ghost", takes(0)))() // it announces itself, and is gone
		r.ends(r.ask(), "timeout: t2 was not finished in time")
	})
}

func TestTwoAgentsThatDelegateToEachOtherForEver(t *testing.T) {
	passTo := func(self, other ast.Name) *coop.Agent {
		return &coop.Agent{Name: self, MaxMessages: 40, Rule: func(_ context.Context, c *coop.Conversation) (say []*ast.Message) {
			for _, do := range c.Awaiting() {
				if !c.Accepted(do) {
					say = append(say, do.Reply(ast.Ok, ""), ast.NewMessage(ast.Do, "", self, other, do.Body...))
				}
			}
			return say
		}}
	}
	inRig(t, func(r *rig) {
		r.start(passTo("a", "b"))
		r.start(passTo("b", "a"))
		r.say("(do #user.1 @user>@a (x:chore))")
		r.isClean()
		r.holds(strings.Count(r.transcript(), "(do "), ":code limit :why (coop:limit messages 40)")
		if n := strings.Count(r.transcript(), "\n"); n > 70 {
			r.Errorf("they exchanged %d messages", n)
		}
	})
}

func TestTwoSpecialistsThatDelegateToEachOtherForEver(t *testing.T) {
	inRig(t, func(r *rig) {
		var sent atomic.Int32
		for self, other := range map[ast.Name]ast.Name{"a": "b", "b": "a"} {
			s := r.worker("chore", func(ctx context.Context, job *coop.Job) (coop.Artifact, error) {
				do := ast.NewMessage(ast.Do, ast.ID(fmt.Sprint("pass.", sent.Add(1))), self, other, job.Task.Form())
				receipt := must(job.Bus.Send(ctx, job.Conv, do))
				for entry, err := range job.Bus.Follow(ctx, job.Conv, receipt.N) {
					if err != nil || (entry.Message.ReplyTo == do.ID && entry.Message.Act == ast.Fail) {
						break
					}
				}
				return coop.Artifact{}, coop.Failf(ast.FailLimit, "so did the other")
			})
			s.Name, s.MaxMessages = self, 20
			r.start(s)
		}
		r.say("(do #user.1 @user>@a (coop:task t1 chore))")
		r.isClean()
		r.holds(1, ":code limit :why (coop:limit messages 20)")
		r.holds(0, ":code timeout")
	})
}

func TestAWorkerThatDiesDoesNotLeaveItsTaskWorking(t *testing.T) {
	for want, standby := range map[string]bool{"timeout: t1 was not finished in time": false, "internal: it was interrupted": true} {
		inRig(t, func(r *rig) {
			crash := r.start(r.worker("far", takes(time.Minute)))
			if standby {
				r.start(r.worker("far", takes(time.Minute)))
			}
			r.start(r.hub("(coop:task t1 far)"))
			p := r.ask()
			time.Sleep(time.Second)
			crash()
			r.ends(p, want)
			r.ran("t1", 1)
		})
	}
}

func TestAClientThatDisconnectsKeepsItsResult(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub(chain))
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
		defer cancel()
		if _, err := r.ask().Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
			r.Fatalf("got %v", err)
		}
		time.Sleep(time.Hour)
		p := must(coop.Requester{}.Resume(r.Context(), r.bus, rigConv, rigGoal))
		if artifacts := r.ends(p, ""); !p.Resumed() || artifacts[2].Content != "made by t3" {
			r.Errorf("resumed %t with %v", p.Resumed(), artifacts)
		}
		r.ran("t1", 1)
	})
}

func TestOneAnswerServesOneRequest(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t1 far)"))
		r.say("(tell #far.1 @far>@hub (coop:capability far :agent @far))")
		first := r.ask()
		time.Sleep(time.Second)
		second := r.ask() // the same goal, and so the same task
		time.Sleep(time.Second)
		r.say("(ok #far.2 @far>@hub ^hub.6)")
		r.say(`(done #far.3 @far>@hub ^hub.6 (coop:artifact a :type text :task t1 :content "for the second"))`)
		r.ends(first, "timeout: t1")
		if got := r.ends(second, "")[0].Content; got != "for the second" {
			r.Errorf("got %q", got)
		}
	})
}

func TestARetriedSendRunsTheWorkOnce(t *testing.T) {
	inRig(t, func(r *rig) {
		lossy := &line{Bus: r.bus, lossy: true}
		r.startOn(lossy, r.hub(chain))
		p := must(coop.Requester{}.Send(r.Context(), lossy, rigConv, rigGoal))
		r.ends(p, "")
		goal, _, _ := strings.Cut(r.transcript(), "\n")
		if receipt := must(r.bus.Send(r.Context(), rigConv, must(codec.ParseMessage(goal)))); receipt.N != 1 {
			r.Errorf("the goal, sent again, is at %d", receipt.N)
		}
		r.isClean()
		r.holds(13, "\n")
		for _, task := range []coop.TaskID{"t1", "t2", "t3"} {
			r.ran(task, 1)
		}
	})
}
