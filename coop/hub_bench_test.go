package coop_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
)

// BenchmarkGoal shows what a task costs in small and large plans, with a requester that looks at each change.
func BenchmarkGoal(b *testing.B) {
	for _, shape := range []string{"chain", "wide"} {
		for _, size := range []int{100, coop.MaxPlanTasks} {
			b.Run(fmt.Sprint(shape, "/", size), func(b *testing.B) {
				var plan coop.Plan
				for i := range size {
					task := coop.Task{ID: coop.TaskID(fmt.Sprint("t", i)), Skill: "work"}
					if shape == "chain" && i > 0 {
						task.In = coop.Inputs{"x": coop.From(plan.Tasks[i-1].ID)}
					}
					plan.Tasks = append(plan.Tasks, task)
				}
				for b.Loop() {
					pursue(b, plan, size)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/task")
			})
		}
	}
}

// BenchmarkEach reports how many times as long a task takes over 1,000 items as over 100.
// The two take turns with the same number of items in all, so that both bear their share of collections.
func BenchmarkEach(b *testing.B) {
	timeOf := func(size int) time.Duration {
		items := ast.NewList()
		for i := range size {
			items.Items = append(items.Items, ast.Int(int64(i)))
		}
		plan := coop.Plan{Tasks: []coop.Task{{ID: "t", Skill: "work", Each: items, In: coop.Inputs{"n": ast.Variable("item")}}}}
		start, runs := time.Now(), coop.MaxEachItems/size
		for range runs {
			pursue(b, plan, size)
		}
		return time.Since(start) / time.Duration(runs)
	}
	var small, large time.Duration
	for b.Loop() {
		for range 5 {
			small, large = small+timeOf(100), large+timeOf(coop.MaxEachItems)
		}
	}
	b.ReportMetric(float64(large)/float64(small), "1000/100")
}

func pursue(b *testing.B, plan coop.Plan, results int) {
	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	hub := coop.Hub{
		Planner:     coop.Recipes{List: []coop.Recipe{{Plan: plan}}},
		Specialists: []*coop.Specialist{{Name: "w", Skills: []coop.Skill{"work"}, Work: takes(0)}},
	}
	running.Go(func() { _ = hub.Run(ctx, bus) })
	p := must(coop.Requester{}.Send(ctx, bus, rigConv, rigGoal))
	var status coop.Status
	for entry, err := range p.Follow(ctx) {
		must(entry, err)
		status = p.Status()
	}
	if len(status.Artifacts) != results {
		b.Fatal(status.Failure)
	}
}
