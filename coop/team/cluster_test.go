package team

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/testing/natstest"
	"github.com/aicl-go/aicl/validate"
)

// The stream's leader stops while the first hub is at work, and later that hub does.
func TestTwoHubsOnAClusterThatLosesANodeRunNoTaskTwice(t *testing.T) {
	if testing.Short() {
		t.Skip("a cluster takes seconds to choose its leaders")
	}
	t.Parallel()
	const goals, tasks = 6, 4
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cluster := natstest.NewCluster(t)
	connect := func() coop.Bus {
		store, err := natsstore.Connect(ctx, cluster.URL(), natsstore.ClusterOptions{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = store.Close() })
		return coop.NewBus(store, coop.BusOptions{})
	}
	plan := coop.Plan{Tasks: []coop.Task{{ID: "t1", Skill: "work"}}}
	for i := 1; i < tasks; i++ {
		plan.Tasks = append(plan.Tasks, coop.Task{ID: coop.TaskID(fmt.Sprint("t", i+1)), Skill: "work", Needs: []coop.TaskID{plan.Tasks[i-1].ID}})
	}
	var ran sync.Map
	var runs [2]atomic.Int32
	progress := make(chan struct{}, 10*goals*tasks)
	startHub := func(i int) (stop func() error) {
		work := func(_ context.Context, job *coop.Job) (coop.Artifact, error) {
			if _, again := ran.LoadOrStore(fmt.Sprint(job.Conv, job.Task.ID), true); again {
				t.Errorf("%s of %s ran twice", job.Task.ID, job.Conv)
			}
			runs[i].Add(1)
			progress <- struct{}{}
			return coop.Artifact{Content: "made"}, nil
		}
		_, stop = (&Team{Hub: &coop.Hub{
			Planner:     coop.Recipes{List: []coop.Recipe{{Plan: plan}}},
			Specialists: []*coop.Specialist{{Name: "w", Skills: []coop.Skill{"work"}, Work: work, Grace: time.Minute}},
		}}).Start(ctx, connect())
		stop = sync.OnceValue(stop)
		t.Cleanup(func() { _ = stop() })
		return stop
	}
	await := func(tasks int) {
		for range tasks {
			select {
			case <-progress:
			case <-ctx.Done():
				t.Fatal("the work has stalled")
			}
		}
	}
	bus := connect()
	var clients sync.WaitGroup
	defer clients.Wait()
	pursue := func(first, last int) {
		for i := first; i < last; i++ {
			clients.Go(func() { pursueCleanly(ctx, t, bus, coop.Conv(fmt.Sprint("goal", i))) })
		}
	}

	stopFirst := startHub(0)
	pursue(0, 1)
	await(1)
	startHub(1)
	pursue(1, goals-1)
	await(tasks)
	cluster.StopLeader(t)
	await(tasks)
	if err := stopFirst(); err != nil {
		t.Error(err)
	}
	pursue(goals-1, goals)
	clients.Wait()
	if runs[0].Load() == 0 || runs[1].Load() == 0 {
		t.Errorf("the hubs ran %d and %d tasks", runs[0].Load(), runs[1].Load())
	}
}

// pursueCleanly wants the goal done or, if a lease ran out during the election, interrupted.
func pursueCleanly(ctx context.Context, t *testing.T, bus coop.Bus, conv coop.Conv) {
	pursuit, err := coop.Requester{}.Send(ctx, bus, conv, coop.Goal{Text: "work"})
	if err != nil {
		t.Error(err)
		return
	}
	log := validate.New(validate.Options{})
	for entry, err := range pursuit.Follow(ctx) {
		if err != nil {
			t.Error(err)
		} else if findings := log.Add(entry.Message); len(findings) > 0 {
			t.Errorf("%s: %v", conv, findings)
		}
	}
	if failure := pursuit.Status().Failure; failure != nil {
		if why, ok := failure.Why.(*ast.Form); !ok || why.Head != "coop:interrupted" {
			t.Errorf("%s: %v", conv, failure)
		}
	}
	if open := log.Open(); len(open) > 0 {
		t.Errorf("%s leaves %v open", conv, open)
	}
}
