package coop_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/internal/testing/bustest"
)

// A fullLine also passes on the optional methods of a bus.
type fullLine struct {
	coop.Bus
	bus.HoldReporter
	bus.ConditionalSender
}

// startHub runs hub on a bus that tells it of leases.
func (r *rig) startHub(hub *coop.Hub) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := hub.Run(ctx, fullLine{r.bus, r.bus.(bus.HoldReporter), r.bus.(bus.ConditionalSender)}); err != nil {
			r.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	r.Cleanup(stop)
	synctest.Wait()
	return stop
}

// farWorker has the skill far, whose tasks take a second, with three allowed.
func (r *rig) farWorker(name ast.Name, parallel int) *coop.Specialist {
	s := r.worker("far", takes(time.Second))
	s.Name, s.Parallel, s.Timeout = name, parallel, 3*time.Second
	return s
}

func wide(skill string, n int) string {
	var tasks strings.Builder
	for i := range n {
		fmt.Fprintf(&tasks, "(coop:task t%d %s)", i+1, skill)
	}
	return tasks.String()
}

func (r *rig) askIn(conv coop.Conv) *coop.Pursuit {
	p := must(coop.Requester{}.Send(r.Context(), r.bus, conv, rigGoal))
	synctest.Wait()
	return p
}

func (r *rig) announce(text string) {
	r.Helper()
	bustest.Send(r, r.bus, coop.AgentsConv, text)
	synctest.Wait()
}

func TestWorkersShareASkillByWhatTheyCanRun(t *testing.T) {
	inRig(t, func(r *rig) {
		r.startHub(r.hub(wide("far", 20)))
		r.start(r.farWorker("small", 1))
		r.start(r.farWorker("large", 3))
		began, p := time.Now(), r.ask()
		must(p.Wait(r.Context()))
		if took := time.Since(began); took != 5*time.Second {
			r.Errorf("20 tasks in 4 slots took %v", took)
		}
		r.holds(5, "@hub>@small (coop:task")
		r.isClean()
	})
}

func TestIdleWorkersTakeTurns(t *testing.T) {
	inRig(t, func(r *rig) {
		r.startHub(r.hub(wide("far", 1)))
		r.start(r.farWorker("a", 0))
		r.start(r.farWorker("b", 0))
		for range 4 {
			must(r.ask().Wait(r.Context()))
		}
		r.holds(2, "@hub>@a (coop:task")
	})
}

func TestAHubsOwnAgentsKeepTheirOrder(t *testing.T) {
	inRig(t, func(r *rig) {
		r.startHub(r.hub(wide("far", 6), r.farWorker("first", 1), r.farWorker("second", 0)))
		r.start(r.farWorker("elsewhere", 0))
		r.ends(r.ask(), "")
		r.holds(6, "@hub>@first (coop:task")
	})
}

func TestConversationsTakeTurnsAtABusyWorker(t *testing.T) {
	for _, restart := range []bool{false, true} {
		inRig(t, func(r *rig) {
			hub := r.hub(wide("far", 5))
			stop := r.startHub(hub)
			r.start(r.farWorker("w", 1))
			began := time.Now()
			var goals []*coop.Pursuit
			for i := range 40 { // more than a session opens at once
				goals = append(goals, r.askIn(coop.Conv(fmt.Sprint("g", i))))
			}
			if restart {
				time.Sleep(1500 * time.Millisecond)
				stop()
				r.startHub(hub)
			}
			for _, p := range goals {
				must(p.Wait(r.Context()))
				first := slices.MinFunc(p.Status().Tasks, func(a, b coop.TaskStatus) int { return a.Began.Compare(b.Began) })
				if wait := first.Began.Sub(began); wait > 43*time.Second {
					r.Fatalf("a goal waited %v for its first task", wait)
				}
			}
			if took := time.Since(began); took != 200*time.Second {
				r.Errorf("200 tasks took %v", took)
			}
		})
	}
}

func TestASlotIsFreedWhenItsConversationIsDeleted(t *testing.T) {
	inRig(t, func(r *rig) {
		r.startHub(r.hub("(coop:task t1 far)"))
		r.start(r.farWorker("w", 1))
		r.askIn("running")
		r.askIn("waiting")
		p := r.askIn(rigConv)
		bustest.Check(r, errors.Join(r.bus.Delete(r.Context(), "waiting"), r.bus.Delete(r.Context(), "running")))
		r.ends(p, "")
	})
}

func TestATaskThatWaitsIsNeitherTimedNorTakenOn(t *testing.T) {
	inRig(t, func(r *rig) {
		crash := r.start(r.farWorker("w", 1))
		r.start(r.farWorker("w", 1)) // a standby
		for i := range 8 {
			r.say(fmt.Sprintf("(do #a.%d @a>@w (coop:task t%[1]d far))", i+1))
		}
		time.Sleep(4500 * time.Millisecond)
		crash()
		r.isClean()
		r.holds(1, "(coop:interrupted)")
		r.holds(7, "(done ")
	})
}

func TestADeadWorkerGetsNoTask(t *testing.T) {
	inRig(t, func(r *rig) {
		r.startHub(r.hub(wide("far", 4)))
		r.start(r.farWorker("live", 1))
		r.start(r.farWorker("dead", 1))()
		r.ends(r.ask(), "")
		r.holds(0, "@dead")
	})
}

func TestADeadWorkerIsAwaitedForAWhile(t *testing.T) {
	for want, downtime := range map[string]time.Duration{"": 10 * time.Second, "unsupported: far is unknown": 20 * time.Second} {
		inRig(t, func(r *rig) {
			r.startHub(r.hub(wide("far", 2)))
			r.start(r.farWorker("w", 1))()
			p := r.ask()
			time.Sleep(downtime)
			r.start(r.farWorker("w", 1))
			r.ends(p, want)
		})
	}
}

// The stuck worker announces itself with and without the keys that older workers lack.
func TestTasksThatADeadWorkerHadNotTakenOnGoToAnother(t *testing.T) {
	for _, told := range []string{"[(coop:capability far :agent @stuck :parallel 2)] :lease true", "[(coop:capability far :agent @stuck)]"} {
		inRig(t, func(r *rig) {
			r.startHub(r.hub(wide("far", 4)))
			r.start(r.farWorker("live", 2))
			_, release, err := r.bus.Hold(r.Context(), "stuck")
			bustest.Check(r, err)
			r.announce("(tell #stuck.1 @stuck>* " + told + ")")
			p := r.ask()
			time.Sleep(30 * time.Second)
			release()
			r.ends(p, "")
			r.holds(2, ":why (coop:reassigned)")
			for _, task := range p.Status().Tasks {
				if r.ran(task.ID, 1); task.Agent != "live" || task.Stage != coop.StageDone {
					r.Errorf("%+v", task)
				}
			}
		})
	}
}

func TestATaskThatWasTakenOnIsNotGivenToAnother(t *testing.T) {
	inRig(t, func(r *rig) {
		stop := r.startHub(r.hub("(coop:task t1 far)"))
		r.announce("(tell #w.1 @w>* [(coop:capability far :agent @w)])")
		p := r.askIn(rigConv)
		stop()
		r.say("(ok #w.1 @w>@hub ^hub.3)")
		r.say("(retract #hub.4 @hub>@w ^hub.3 :why (coop:reassigned))") // as on a bus that sends on no condition
		r.start(r.farWorker("other", 1))
		r.startHub(r.hub("(coop:task t1 far)"))
		r.ends(p, "its agent took it on just as")
		r.ran("t1", 0)
	})
}

func TestAWorkerWithoutALeaseYieldsOnlyToALaterOneWithIt(t *testing.T) {
	inRig(t, func(r *rig) {
		r.announce("(tell #old.1 @old>* [(coop:capability far :agent @old)])")
		r.start(r.farWorker("live", 0))
		r.announce("(tell #script.1 @script>* [(coop:capability far :agent @script)])")
		r.startHub(r.hub(wide("far", 4)))
		r.askIn(rigConv)
		time.Sleep(time.Minute)
		r.holds(0, "@old")
		r.holds(2, "@hub>@script (coop:task")
		r.holds(0, "(retract")
	})
}

func TestADrainingWorkerGetsTasksOnlyForItsSuccessor(t *testing.T) {
	for _, other := range []ast.Name{"other", "old"} {
		inRig(t, func(r *rig) {
			r.startHub(r.hub(wide("far", 1)))
			old := r.worker("far", takes(time.Minute))
			old.Name, old.Grace = "old", time.Hour
			ctx, stop := context.WithCancel(r.Context())
			go func() { bustest.Check(r, old.Run(ctx, r.bus)) }()
			synctest.Wait()
			begun := r.askIn("begun")
			r.start(r.farWorker(other, 1))
			stop()
			synctest.Wait()
			began, later := time.Now(), []*coop.Pursuit{r.askIn("a"), r.askIn("b"), r.askIn("c")}
			for _, p := range later {
				must(p.Wait(r.Context()))
			}
			if took := time.Since(began); other == "other" && took != 3*time.Second {
				r.Errorf("three tasks of a second took %v", took)
			}
			must(begun.Wait(r.Context()))
			r.checkStrictly(coop.AgentsConv)
		})
	}
}
