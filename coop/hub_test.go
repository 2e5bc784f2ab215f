package coop_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/sign"
)

const chain = "(coop:task t1 quick) (coop:task t2 slow :in {x (coop:from t1)}) (coop:task t3 quick :needs [t2])"

func TestIndependentTasksRunAtOnceAndArtifactsKeepThePlansOrder(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t1 slow) (coop:task t2 slow) (coop:task t3 quick) (coop:task t4 quick :needs [t1 t3])"))
		began, p := time.Now(), r.ask()
		if got := fmt.Sprint(r.ends(p, "")[0].Task, p.Status().Artifacts[2].Task); got != "t1t3" {
			r.Errorf("the artifacts are out of order: %v", p.Status().Artifacts)
		}
		if last := p.Status().Tasks[3]; last.Began.Sub(began) != time.Minute {
			r.Errorf("t4 began after %v, want a minute", last.Began.Sub(began))
		}
	})
}

func TestASetbackClosesTheGoalAndStopsTheOtherTasks(t *testing.T) {
	for name, c := range map[string]struct {
		work coop.Work
		want string
	}{
		"error":   {failsWith(errors.New("no ink")), "internal: no ink"},
		"code":    {failsWith(coop.Failf(ast.FailNotFound, "no paper")), "not-found: no paper"},
		"refusal": {failsWith(coop.Refusef("not today")), "denied: not today"},
		"clar":    {failsWith(coop.AskBack(ast.NewForm("unk", ast.Sym("ink")))), "unknown-term: ink is unknown"},
		"flood":   {failsWith(errors.New(strings.Repeat("é", 1<<20))), "internal: ééé"},
		"panic":   {func(context.Context, *coop.Job) (coop.Artifact, error) { panic("oops") }, "internal: panic: oops"},
		"hang":    {takes(100 * time.Hour), "timeout: t2 was not finished in time"},
		"inputs": {coop.Typed(func(context.Context, *coop.Job, struct{ N int }) (coop.Artifact, error) { return coop.Artifact{}, nil }),
			"unsupported: the input n is missing"},
	} {
		for _, deferOK := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/", deferOK), func(t *testing.T) {
				inRig(t, func(r *rig) {
					bad := r.worker("bad", c.work)
					bad.Timeout, bad.DeferOK = 10*time.Second, deferOK
					r.start(r.hub("(coop:task t1 slow) (coop:task t2 bad) (coop:task t3 quick :needs [t2])", bad))
					r.ends(r.ask(), c.want)
					r.holds(0, "(done ")
					r.ran("t2", 1)
					r.ran("t3", 0)
				})
			})
		}
	}
}

func TestAnArtifactlessDoneFailsTheGoal(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t1 far)"))
		r.say("(tell #far.1 @far>@hub (coop:capability far :agent @far))")
		p := r.ask()
		time.Sleep(time.Second)
		r.say("(ok #far.2 @far>@hub ^hub.3)")
		r.say("(done #far.3 @far>@hub ^hub.3 true)")
		r.ends(p, "holds no artifact")
	})
}

func TestBudgetsEndAGoal(t *testing.T) {
	for want, limits := range map[string]coop.Limits{
		"limit: the limit on time, PT30S, was reached": {Time: 30 * time.Second},
		"limit: the limit on messages, 7, was reached": {Messages: 7},
		"limit: the limit on messages, 1, was reached": {Messages: 1},
	} {
		inRig(t, func(r *rig) {
			hub := r.hub(chain)
			hub.Limits = limits
			r.start(hub)
			r.ends(r.ask(), want)
			r.ran("t3", 0)
		})
	}
	inRig(t, func(r *rig) {
		calls := coop.NewCallBudget(2)
		thinker := r.worker("think", func(context.Context, *coop.Job) (coop.Artifact, error) { return coop.Artifact{}, calls.Spend() })
		r.start(r.hub("(coop:task t1 think) (coop:task t2 think :needs [t1]) (coop:task t3 think :needs [t2])", thinker))
		r.ends(r.ask(), "limit: the limit on model-calls, 2, was reached")
		r.holds(2, "(done ")
	})
}

func TestAGoalsDeadlineHoldsAndItsBudgetIsRefused(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub(chain))
		send := func(goal coop.Goal) *coop.Pursuit {
			return must(coop.Requester{}.Send(r.Context(), r.bus, rigConv, goal))
		}
		r.ends(send(coop.Goal{Text: "go", Deadline: time.Now().Add(5 * time.Second)}), "timeout: t2 was not finished in time")
		r.ends(send(coop.Goal{Text: "go", Budget: ast.Qty(5, "EUR")}), "@hub cannot enforce :budget")
	})
}

func TestAPlanThatCannotRunStartsNothing(t *testing.T) {
	for tasks, want := range map[string]string{
		"(coop:task t1 quick :needs [t2]) (coop:task t2 quick :needs [t1])": "t1 needs t2 needs t1",
		"(coop:task t1 quick) (coop:task t1 quick)":                         "two tasks are called t1",
		"(coop:task t1 quick) (coop:task t2 quick :in {x (coop:from t9)})":  "t9, which is not in the plan",
	} {
		inRig(t, func(r *rig) {
			r.start(r.hub(tasks))
			r.ends(r.ask(), want)
			r.ran("t1", 0)
		})
	}
}

// The retract comes at the very moments at which tasks are sent, taken on and done.
func TestARetractedGoalLeavesACleanLogWheneverItComes(t *testing.T) {
	chance := rand.New(rand.NewPCG(4, 1))
	for range 150 {
		inRig(t, func(r *rig) {
			r.start(r.hub("(coop:task t1 quick) (coop:task t2 quick) (coop:task t3 quick :needs [t1]) (coop:task t4 slow :needs [t2])"))
			p, last := r.ask(), 1+chance.IntN(13)
			for entry, err := range p.Follow(r.Context()) {
				if must(entry, err).N >= last {
					break
				}
			}
			if err := p.Retract(r.Context()); err != nil {
				r.Fatal(err)
			}
			r.ends(p, "its requester gave it up")
			r.holds(0, "(done #slow")
		})
	}
}

func TestAfterACrashOnlyIdempotentWorkRunsAgain(t *testing.T) {
	for _, idempotent := range []bool{false, true} {
		inRig(t, func(r *rig) {
			hub := r.hub(chain)
			hub.Specialists[1].Idempotent = idempotent
			crash, p := r.start(hub), r.ask()
			time.Sleep(10 * time.Second)
			crash()
			r.start(hub)
			if !idempotent {
				r.ends(p, "internal: it was interrupted")
				r.holds(1, ":code internal :why (coop:interrupted)")
				r.ran("t2", 1)
				p = must(coop.Requester{}.Retry(r.Context(), r.bus, rigConv, rigGoal))
			} else {
				defer r.holds(1, "(ok #slow")
			}
			if artifacts := r.ends(p, ""); len(artifacts) != 3 {
				r.Errorf("got %v", artifacts)
			}
			r.ran("t1", 1)
			r.ran("t2", 2)
			r.ran("t3", 1)
		})
	}
}

func TestDowntimeCounts(t *testing.T) {
	inRig(t, func(r *rig) {
		hub := r.hub(chain)
		hub.Specialists[1].Idempotent = true
		crash, p := r.start(hub), r.ask()
		time.Sleep(10 * time.Second)
		crash()
		time.Sleep(coop.DefaultTimeout)
		r.start(hub)
		r.ends(p, "timeout: t2")
		r.ran("t2", 1)
	})
}

func TestLargeContentTravelsAsABlob(t *testing.T) {
	for _, content := range []string{strings.Repeat("x", coop.MaxInlineBytes), strings.Repeat("x", coop.MaxInlineBytes+1), "\xff"} {
		inRig(t, func(r *rig) {
			maker := r.worker("make", func(context.Context, *coop.Job) (coop.Artifact, error) { return coop.Artifact{Content: content}, nil })
			copier := r.worker("copy", coop.Typed(func(ctx context.Context, job *coop.Job, in struct{ X coop.Artifact }) (coop.Artifact, error) {
				return coop.Artifact{Content: string(must(io.ReadAll(must(in.X.Open(ctx, job.Bus)))))}, nil
			}))
			r.start(r.hub("(coop:task t1 make) (coop:task t2 copy :in {x (coop:from t1)})", maker, copier))
			last := r.ends(r.ask(), "")[1]
			if got := must(io.ReadAll(must(last.Open(r.Context(), r.bus)))); string(got) != content || (last.Data == nil) != (len(content) == coop.MaxInlineBytes) {
				r.Errorf("%d bytes came back as %d, in the blob %v", len(content), len(got), last.Data)
			}
		})
	}
}

func TestAMessageTooLargeToSendFailsWithLimit(t *testing.T) {
	inRig(t, func(r *rig) {
		maker := r.worker("make", func(context.Context, *coop.Job) (coop.Artifact, error) {
			return coop.Artifact{Content: strings.Repeat("x", coop.MaxInlineBytes)}, nil
		})
		r.start(r.hub("(coop:task t1 make) (coop:task t2 quick :in {x ["+strings.Repeat("(coop:from t1) ", 70)+"]})", maker))
		r.ends(r.ask(), "limit: the do could not be sent")
	})
}

func TestTheHubSignsAndHeedsOnlySignedMessages(t *testing.T) {
	inRig(t, func(r *rig) {
		hubKey, userKey, slowKey := sign.GenerateKey(), sign.GenerateKey(), sign.GenerateKey()
		r.keys = sign.Keys{"hub": hubKey.Public(), "user": userKey.Public(), "slow": slowKey.Public()}
		hub := r.hub("(coop:task t1 slow)")
		hub.Options, hub.Specialists = coop.AgentOptions{Key: hubKey, Keys: r.keys}, hub.Specialists[1:]
		hub.Specialists[0].Options.Key = slowKey
		r.start(hub)
		user := coop.Requester{Options: coop.AgentOptions{Key: userKey, Keys: r.keys}}
		r.ends(must(user.Send(r.Context(), r.bus, rigConv, rigGoal)), "")
		r.holds(7, ":sig (ed25519")

		r.keys = nil // what follows is unsigned on purpose
		r.ends(r.ask(), "does not carry the signature of @user")
		r.ran("t1", 1)
		p := must(user.Send(r.Context(), r.bus, rigConv, rigGoal))
		time.Sleep(time.Second)
		r.say(`(done #slow.99 @slow>@hub ^hub.8 (coop:artifact a :type text :task t1 :content "unsigned"))`)
		r.ends(p, "denied: #slow.99 does not carry the signature of @slow")
	})
}

func TestAHubRefusesTwoAgentsOfOneName(t *testing.T) {
	inRig(t, func(r *rig) {
		if err := r.hub(chain, r.worker("quick", takes(0))).Run(r.Context(), r.bus); !errors.Is(err, coop.ErrBadName) {
			r.Errorf("got %v", err)
		}
	})
}

func TestBuiltInAgentsDoNotGuess(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub(chain))
		r.say("(do #a.1 @a>@hub (fly))")
		r.holds(1, "(clar #hub.1 @hub>@a ^a.1 (unk fly)")
		r.say("(do #a.2 @a>@quick (coop:task t1 slow))")
		r.holds(1, ":why (unk slow)")
		r.say("(do #a.3 @a>@quick (coop:task t1 quick) :if (x:sunny))")
		r.holds(1, "(coop:unmet (x:sunny))")
		r.say("(ask #a.4 @a>@hub (coop:capability slow :agent $who))")
		r.holds(1, "^a.4 {$who @slow}")
		r.say("(ask #a.5 @a>@hub (coop:capability fly :agent $who))")
		r.holds(1, "^a.5 (none)")
		r.ran("t1", 0)
	})
}

func TestTheHubTellsHowARequestStands(t *testing.T) {
	const do, ok = "(do #a.1 @a>@b (x:go))", "(ok #b.1 @b>@a ^a.1)"
	for _, c := range [][]string{
		{"unknown", "(tell #a.1 @a>@b true)"},
		{"pending", do, ok},
		{"done", do, ok, "(clar #b.2 @b>@a ^a.1 (unk z))", "(done #b.3 @b>@a ^a.1)"},
		{"failed", "(do #a.1 @a>* (x:go))", "(no #b.1 @b>@a ^a.1 :why (x:busy))"},
		{"failed", do, "(retract #a.2 @a>@b ^a.1 :why (x:no))"},
	} {
		inRig(t, func(r *rig) {
			r.start(r.hub(chain))
			for _, text := range c[1:] {
				r.say(text)
			}
			r.say("(ask #a.9 @a>@hub (status (ref #a.1) $s))")
			r.holds(1, "^a.9 {$s "+c[0]+"}")
		})
	}
}

func TestARetryKeepsAPlanThatUsesAKnownHead(t *testing.T) {
	inRig(t, func(r *rig) {
		plans, options := 0, coop.AgentOptions{Known: []string{"size"}}
		bad := r.worker("bad", failsWith(errors.New("no ink")))
		bad.Options = options
		r.start(&coop.Hub{Options: options, Specialists: []*coop.Specialist{bad}, Planner: coop.Recipes{
			Otherwise: coop.PlannerFunc(func(context.Context, coop.PlanRequest) (coop.Plan, error) {
				plans++
				return coop.Plan{Tasks: []coop.Task{{ID: "t1", Skill: "bad", In: coop.Inputs{"x": ast.NewForm("size", ast.Int(4))}}}}, nil
			}),
		}})
		for range 2 {
			if _, err := must(coop.Requester{}.Retry(r.Context(), r.bus, rigConv, rigGoal)).Wait(r.Context()); err == nil {
				r.Fatal("the goal was done")
			}
		}
		if r.ran("t1", 2); plans != 1 {
			r.Errorf("it was planned %d times", plans)
		}
	})
}
