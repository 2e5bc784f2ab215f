package coop_test

import (
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
)

// hire starts a worker elsewhere with the skill far, whose tasks take ten seconds.
func (r *rig) hire(name ast.Name) (stop func()) {
	worker := r.worker("far", takes(10*time.Second))
	worker.Name, worker.Idempotent = name, true
	return r.serve(&line{Bus: r.bus}, worker)
}

func TestTheTasksOfAWorkerThatStoppedGoToAnother(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t1 far)"))
		r.hire("first")
		r.hire("last")()
		r.ends(r.ask(), "")
		r.holds(1, "@hub>@first (coop:task")
		if left := must(coop.ReadCapabilities(r.Context(), r.bus)); left[0].Agent != "first" {
			r.Errorf("announced are %v", left)
		}
		r.checkStrictly(coop.AgentsConv)
	})
}

func TestNobodyWaitsLongForAWorkerThatStopped(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t1 far)"))
		r.hire("w")()
		p := r.ask()
		time.Sleep(6 * time.Second)
		r.holds(1, "(fail #hub")
		r.ends(p, "unsupported: far is unknown")
		r.ends(r.ask(), "far is unknown")
		r.holds(1, "(no #hub")
	})
}

func TestATaskThatAStoppingWorkerLeftUnansweredFailsSoon(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t1 far)"))
		worker := r.worker("far", takes(time.Minute))
		worker.DeferOK = true
		stop, p := r.serve(&line{Bus: r.bus}, worker), r.ask()
		time.Sleep(time.Second)
		stop()
		time.Sleep(6 * time.Second)
		r.holds(1, "(fail #hub")
		r.ends(p, "unsupported: far is unknown")
	})
}

func TestAGoalOutlastsARestartOfItsWorker(t *testing.T) {
	for name, restart := range map[string]func(r *rig, stop func()){
		"standby": func(r *rig, stop func()) { r.hire("w"); time.Sleep(time.Second); stop() },
		"between tasks": func(r *rig, stop func()) {
			time.Sleep(10500 * time.Millisecond)
			stop()
			time.Sleep(3 * time.Second)
			r.hire("successor")
		},
		"in a task, slow": func(r *rig, stop func()) { time.Sleep(time.Second); stop(); time.Sleep(time.Minute); r.hire("w") },
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.start(r.hub("(coop:task t1 far) (coop:task t2 quick :needs [t1]) (coop:task t3 far :needs [t2])"))
				stop, p := r.hire("w"), r.ask()
				restart(r, stop)
				r.ends(p, "")
				r.checkStrictly(coop.AgentsConv)
			})
		})
	}
}
