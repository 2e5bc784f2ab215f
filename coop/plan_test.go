package coop_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/vocab"
)

// echo gives its input x as its value, after the seconds that its input wait names.
func (r *rig) echo() *coop.Specialist {
	return r.worker("echo", func(ctx context.Context, job *coop.Job) (coop.Artifact, error) {
		if wait, ok := job.Task.In["wait"].(*ast.Number); ok {
			if _, err := takes(time.Duration(wait.Float64())*time.Second)(ctx, job); err != nil {
				return coop.Artifact{}, err
			}
		}
		return coop.Artifact{Value: job.Task.In["x"]}, nil
	})
}

func (r *rig) askWith(in string) *coop.Pursuit {
	goal := rigGoal
	goal.In = must(codec.ParseTerm(in)).(*ast.Map)
	return must(coop.Requester{}.Send(r.Context(), r.bus, rigConv, goal))
}

// gave holds the artifacts against "task=value …".
func (r *rig) gave(artifacts []coop.Artifact, want string) {
	r.Helper()
	var got []string
	for _, a := range artifacts {
		if a.Value == nil {
			got = append(got, string(a.Task))
		} else {
			got = append(got, fmt.Sprintf("%s=%s", a.Task, codec.Sprint(a.Value)))
		}
	}
	if strings.Join(got, " ") != want {
		r.Errorf("the goal gave %s, want %s:\n%s", strings.Join(got, " "), want, r.transcript())
	}
}

func TestDataFlowsThroughAPlan(t *testing.T) {
	const list = "(coop:task list echo :in {x [3 1 2]}) "
	tooMany := "(coop:task list echo :in {x [" + strings.Repeat("0 ", coop.MaxEachItems+1) + "]}) "
	for name, c := range map[string]struct{ plan, in, gives, fails string }{
		"a value is handed on":   {plan: list + "(coop:task t echo :in {x {all (coop:from list)}})", gives: "list=[3 1 2] t={all [3 1 2]}"},
		"items keep their order": {plan: list + "(coop:task t echo :each (coop:from list) :in {x [$item] wait $item}) (coop:task u echo :in {x (coop:from t)})", gives: "list=[3 1 2] t=[[3] [1] [2]] u=[[3] [1] [2]]"},
		"no items":               {plan: "(coop:task t echo :each [] :in {x $item}) (coop:task u echo :in {x (coop:from t)})", gives: "t=[] u=[]"},
		"a list within a value":  {plan: "(coop:task a echo :in {x {files [p q]}}) (coop:task t echo :each (calc:get (coop:from a) files) :in {x $item})", gives: "a={files [p q]} t=[p q]"},
		"items that are files":   {plan: list + "(coop:task t quick :each (coop:from list))", gives: "list=[3 1 2] t.1 t.2 t.3"},
		"each over a number":     {plan: "(coop:task a echo :in {x 5}) (coop:task t echo :each (coop:from a))", fails: "the :each of task t is no list: (coop:from a) is 5"},
		"each over no value":     {plan: "(coop:task a quick) (coop:task t echo :each (coop:from a))", fails: "task a gave no value"},
		"each over too many":     {plan: tooMany + "(coop:task t echo :each (coop:from list))", fails: "limit: the :each of task t has 1001 items, and the limit is 1000"},
		"a true condition":       {plan: list + "(coop:task t echo :if (> (count (coop:from list)) 2) :in {x 1})", gives: "list=[3 1 2] t=1"},
		"a false condition":      {plan: list + "(coop:task t echo :if (in 7 (coop:from list))) (coop:task u echo :needs [t]) (coop:task v echo :in {x 1})", gives: "list=[3 1 2] v=1"},
		"a bound variable":       {plan: list + "(coop:task t echo :if (all $n (if (in $n (coop:from list)) (> $n 0))) :in {x 1})", gives: "list=[3 1 2] t=1"},
		"an unknown condition":   {plan: list + "(coop:task t echo :if (> (coop:from list) 2))", fails: "the :if of task t is neither true nor false"},
		"inputs":                 {plan: "(coop:task t echo :if (= $mode fast) :each $names :in {x [$goal $item]})", in: `{mode "fast" names [a b]}`, gives: `t=[["go" a] ["go" b]]`},
		"a missing input":        {plan: "(coop:task t echo :in {x $gaol})", fails: "the plan takes $gaol, which the goal does not give (did you mean $goal?)"},
		"a mistyped input":       {plan: "(coop:task t echo :in {x $folder})", in: "{fodler 1}", fails: "the goal gives fodler, which the plan does not take (did you mean folder?)"},
		"an input names a task":  {plan: "(coop:task a echo) (coop:task t echo :in {x $y})", in: "{y [(coop:from a)]}", fails: "y holds (coop:from a), which would be read as a part of the plan"},
		"an input is a variable": {plan: "(coop:task t echo :each [1] :in {x $y})", in: "{y $item}", fails: "y holds $item, which would be read as a part of the plan"},
		"an input computes":      {plan: "(coop:task t echo :if (= $y 3))", in: "{y (calc:add 1 2)}", fails: "y holds (calc:add 1 2), which would be read as a part of the plan"},
		"an input is no list":    {plan: "(coop:task a echo) (coop:task t echo :each $names)", in: `{names "a b"}`, fails: `the plan cannot run: the :each of task t is no list`},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.words = must(vocab.Load("coop"))
				r.start(r.hub(c.plan, r.echo()))
				p := r.askWith("{" + strings.Trim(c.in, "{}") + "}")
				r.gave(r.ends(p, c.fails), c.gives)
				if strings.Contains(c.fails, "the plan") {
					r.holds(0, "(ok ")
				}
			})
		})
	}
}

func TestAGoalSaysWhatWasSkipped(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t quick :if false) (coop:task u quick :each [1] :in {x (coop:from t)})"))
		p := r.ask()
		r.gave(r.ends(p, ""), "")
		r.holds(1, ":skipped [t u]")
		for _, task := range p.Status().Tasks {
			if task.Stage != coop.StageSkipped {
				t.Errorf("%s is %s", task.ID, task.Stage)
			}
		}
	})
}

func TestAPlanIsCheckedBeforeItRuns(t *testing.T) {
	for plan, want := range map[string]string{
		"(coop:task t s :in {x $item})":                   "$item stands only in the :in of a task with :each",
		"(coop:task t s :each [1] :if (> $item 0))":       "$item stands only in the :in of a task with :each",
		"(coop:task t s :each 5)":                         "the :each of task t is no list",
		"(coop:task t s :each (coop:from u))":             "needs u, which is not in the plan",
		"(coop:task t s :if (coop:from t))":               "wait for each other",
		"(coop:task t s :if (coop:form u))":               "did you mean coop:from?",
		"(coop:task t s :if (< (db:lag) 5))":              "a plan knows only the values of its tasks",
		"(coop:task t s :if 3)":                           "neither true nor false",
		"(coop:task t s :tries 101)":                      "from 1 to 100",
		"(coop:task t s :backoff PT1S)":                   "needs at least two",
		"(coop:task t s :each [1]) (coop:task t.1 s)":     "the id of an item of task t",
		"(coop:task t s :each $all :in {x $item y $own})": "",
	} {
		findings := coop.Recipe{Plan: must(coop.ParsePlan(must(codec.ParseTerm("(coop:plan [" + plan + "])"))))}.Check([]coop.Skill{"s"})
		var got string
		for _, d := range findings {
			got += d.Text + "; " + d.Help + "\n"
		}
		if (want == "") != (got == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", plan, got, want)
		}
	}
}

func TestARequesterBringsItsOwnPlan(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(&coop.Hub{Specialists: []*coop.Specialist{r.echo()}})
		send := func(tasks string) *coop.Pursuit {
			plan := must(coop.ParsePlan(must(codec.ParseTerm("(coop:plan [" + tasks + "])"))))
			return must(coop.Requester{}.Resume(r.Context(), r.bus, rigConv, coop.Goal{Text: "go", Plan: &plan}))
		}
		r.gave(r.ends(send("(coop:task t echo :each [1 2] :in {x $item})"), ""), "t=[1 2]")
		r.ends(send("(coop:task t echo :needs [t])"), "the tasks wait for each other")
		r.say(`(do #x.1 @x>@echo (coop:task t echo :each [1 2]))`)
		r.holds(1, "only a hub follows :each")
		r.ran("t", 0)
	})
}

func TestAFailedTaskIsTriedAgain(t *testing.T) {
	hang := func(ctx context.Context, job *coop.Job) (coop.Artifact, error) { return takes(time.Hour)(ctx, job) }
	for name, c := range map[string]struct {
		work       coop.Work
		idempotent bool
		failures   int32
		runs       int
		took       time.Duration
		fails      string
	}{
		"until it works":          {work: failsWith(coop.Failf(ast.FailConflict, "busy")), failures: 3, runs: 4, took: 70 * time.Second},
		"until the tries are up":  {work: failsWith(coop.Failf(ast.FailConflict, "busy")), failures: 4, runs: 4, fails: "conflict: busy"},
		"not after a timeout":     {work: hang, failures: 1, runs: 1, fails: "timeout"},
		"but if it is idempotent": {work: hang, idempotent: true, failures: 1, runs: 2, took: 130 * time.Second},
		"nor after its own":       {work: failsWith(coop.Failf(ast.FailTimeout, "no answer")), failures: 1, runs: 1, fails: "timeout"},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				var calls atomic.Int32
				flaky := r.worker("flaky", func(ctx context.Context, job *coop.Job) (coop.Artifact, error) {
					if calls.Add(1) <= c.failures {
						return c.work(ctx, job)
					}
					return coop.Artifact{Content: "at last"}, nil
				})
				flaky.Timeout, flaky.Idempotent = 2*time.Minute, c.idempotent
				r.start(r.hub("(coop:task t flaky :tries 4 :backoff PT10S) (coop:task sibling slow)", flaky))
				began, p := time.Now(), r.ask()
				r.ends(p, c.fails)
				r.ran("t", c.runs)
				if status := p.Status().Tasks; c.fails == "" && (status[1].Ended.Sub(began) != time.Minute || status[0].Ended.Sub(began).Round(time.Second) != c.took) {
					t.Errorf("want it done after %v, and its sibling after a minute: %+v", c.took, status)
				}
			})
		})
	}
}

func TestAnInterruptedTaskIsNotTriedAgain(t *testing.T) {
	inRig(t, func(r *rig) {
		crash := r.start(r.hub("(coop:task t slow :tries 3)"))
		p := r.ask()
		time.Sleep(time.Second)
		crash()
		r.start(r.hub("(coop:task t slow :tries 3)"))
		r.ends(p, "interrupted")
		r.ran("t", 1)
	})
}

func TestARetryKeepsTheGoalItsInputsAndItsFinishedItems(t *testing.T) {
	inRig(t, func(r *rig) {
		var mended atomic.Bool
		picky := r.worker("picky", func(_ context.Context, job *coop.Job) (coop.Artifact, error) {
			if job.Task.ID == "t.2" && !mended.Load() {
				time.Sleep(time.Second)
				return coop.Artifact{}, coop.Failf(ast.FailDenied, "not yet")
			}
			return coop.Artifact{Value: job.Task.In["x"]}, nil
		})
		r.start(r.hub("(coop:task t picky :each $names :in {x $item})", picky))
		if _, err := (coop.Requester{}).Retry(r.Context(), r.bus, rigConv, coop.Goal{}); err == nil {
			t.Error("there is no goal to retry")
		}
		r.ends(r.askWith("{names [a b c]}"), "not yet")
		r.ends(must(coop.Requester{}.Retry(r.Context(), r.bus, rigConv, coop.Goal{})), "not yet")
		mended.Store(true)
		artifacts := r.ends(must(coop.Requester{}.Retry(r.Context(), r.bus, rigConv, coop.Goal{})), "")
		r.gave(artifacts, "t=[a b c]")
		r.ran("t.1", 1)
		r.ran("t.2", 3)
		if bytes := must(io.ReadAll(must(artifacts[0].Open(r.Context(), r.bus)))); string(bytes) != `["a","b","c"]`+"\n" {
			t.Errorf("its bytes are %s", bytes)
		}
	})
}

func TestARetryKnowsAFinishedItemAtAnotherPlace(t *testing.T) {
	words := must(vocab.Parse(`(action pay :args [(x text)] :ret text)`))
	for _, skill := range []string{"pay", "picky"} {
		inRig(t, func(r *rig) {
			var paid []string
			pay := func(_ context.Context, in struct{ X string }) (string, error) {
				if in.X == "bad" {
					time.Sleep(time.Second)
					return "", coop.Failf(ast.FailDenied, "not that")
				}
				r.mu.Lock()
				defer r.mu.Unlock()
				paid = append(paid, in.X)
				return in.X, nil
			}
			picky := r.worker("picky", coop.Typed(func(ctx context.Context, _ *coop.Job, in struct{ X string }) (coop.Artifact, error) {
				x, err := pay(ctx, in)
				return coop.Artifact{Value: ast.Str(x)}, err
			}))
			picky.Serves, picky.Options.Vocabulary, r.words = []coop.Service{coop.Serve("pay", pay)}, words, words
			hub := r.hub("(coop:task t "+skill+" :each $names :in {x $item})", picky)
			hub.Options.Vocabulary = words
			r.start(hub)
			r.ends(r.askWith("{names [bad a b]}"), "not that")
			mended := coop.Goal{In: must(codec.ParseTerm("{names [b a c a]}")).(*ast.Map)}
			r.gave(r.ends(must(coop.Requester{}.Retry(r.Context(), r.bus, rigConv, mended)), ""), `t=["b" "a" "c" "a"]`)
			if slices.Sort(paid); !slices.Equal(paid, []string{"a", "a", "b", "c"}) {
				t.Errorf("%s ran for %v", skill, paid)
			}
		})
	}
}

func TestAServedWordIsASkill(t *testing.T) {
	words := must(vocab.Parse(`
		(fact   shop:paid   :args [(order text)] :ret (qty EUR) :source @orders)
		(action shop:refund :args [(order text)] :keys {amount (qty EUR)} :ret {txn text})
		(rule at-most-paid :gloss "No more than was paid." :on (shop:refund $o :amount $a) :must (<= $a (shop:paid $o)))`))
	const paid = "(coop:task paid shop:paid :in {order A1}) "
	for name, c := range map[string]struct {
		plan, gives, fails string
		refunds            int32
	}{
		"a fact feeds an action":  {plan: paid + "(coop:task t shop:refund :in {order A1 amount (coop:from paid)})", gives: `paid=40EUR t={txn "A1"}`, refunds: 1},
		"for each item":           {plan: "(coop:task t shop:refund :each [A1 A2] :in {order $item amount 5})", gives: `t=[{txn "A1"} {txn "A2"}]`, refunds: 2},
		"rules hold":              {plan: "(coop:task t shop:refund :tries 2 :in {order A1 amount 400})", fails: "No more than was paid"},
		"a mistyped name":         {plan: paid + "(coop:task t shop:refund :in {order A1 amuont (coop:from paid)})", fails: "the plan cannot run: in task t, shop:refund"},
		"an item of a wrong type": {plan: paid + "(coop:task t shop:refund :needs [paid] :each [5 x] :in {order A1 amount $item})", fails: "the plan cannot run: in task t.2"},
		"a computed input":        {plan: paid + "(coop:task t echo :in {x (calc:add (coop:from paid) 1EUR)})", fails: "the plan cannot run: task t would get (calc:add"},
		"each over no list":       {plan: paid + "(coop:task t echo :each (coop:from paid))", fails: "the plan cannot run: the :each of task t is no list: shop:paid gives (qty EUR)"},
		"a value of a wrong type": {plan: "(coop:task a echo :in {x [1]}) (coop:task t shop:refund :in {order A1 amount (coop:from a)})", fails: "unsupported: in task t"},
	} {
		for _, where := range []string{"own", "announced"} {
			t.Run(name+"/"+where, func(t *testing.T) {
				inRig(t, func(r *rig) {
					var refunds atomic.Int32
					type order struct{ Order string }
					options := coop.AgentOptions{Vocabulary: words}
					orders := &coop.Specialist{Name: "orders", Options: options, Serves: []coop.Service{
						coop.Serve("shop:paid", func(context.Context, order) (int, error) { return 40, nil }),
					}}
					billing := &coop.Specialist{Name: "billing", Options: options, Serves: []coop.Service{
						coop.Serve("shop:refund", func(_ context.Context, in order) (struct{ Txn string }, error) {
							refunds.Add(1)
							return struct{ Txn string }{in.Order}, nil
						}),
					}}
					hub := r.hub(c.plan, r.echo())
					if r.words = words; where == "own" {
						hub.Specialists, hub.Options = append(hub.Specialists, orders, billing), options
					} else {
						r.start(orders)
						r.start(billing)
					}
					r.start(hub)
					r.gave(r.ends(r.ask(), c.fails), c.gives)
					if refunds.Load() != c.refunds {
						t.Errorf("%d refunds, want %d", refunds.Load(), c.refunds)
					}
				})
			})
		}
	}
}

func TestARetryRepeatsNoActionThatWasUnderWay(t *testing.T) {
	words := must(vocab.Parse(`(action shop:pay :args [(seconds integer)] :ret text)`))
	for name, c := range map[string]struct {
		plan, fails, gives string
		withdrawn          bool
	}{
		"a sibling fails":       {plan: "(coop:task t shop:pay :in {seconds 3}) (coop:task u flaky) (coop:task v slow)", fails: "not yet", gives: `t="paid" u v`},
		"the goal is withdrawn": {plan: "(coop:task t shop:pay :in {seconds 3})", withdrawn: true, fails: "gave it up", gives: `t="paid"`},
		"it never ends":         {plan: "(coop:task t shop:pay :in {seconds 9999}) (coop:task u flaky)", fails: "not yet"},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				var payments, calls atomic.Int32
				options := coop.AgentOptions{Vocabulary: words}
				till := &coop.Specialist{Name: "till", Options: options, Serves: []coop.Service{
					coop.Serve("shop:pay", func(ctx context.Context, in struct{ Seconds int }) (string, error) {
						if payments.Add(1); c.withdrawn {
							ctx = context.WithoutCancel(ctx)
						}
						_, err := takes(time.Duration(in.Seconds)*time.Second)(ctx, &coop.Job{})
						return "paid", err
					}),
				}}
				flaky := r.worker("flaky", func(context.Context, *coop.Job) (coop.Artifact, error) {
					if time.Sleep(time.Second); calls.Add(1) == 1 {
						return coop.Artifact{}, coop.Failf(ast.FailConflict, "not yet")
					}
					return coop.Artifact{Content: "now"}, nil
				})
				hub := r.hub(c.plan, till, flaky)
				r.words, hub.Options = words, options
				r.start(hub)
				p := r.ask()
				if time.Sleep(2 * time.Second); c.withdrawn {
					if err := p.Retract(r.Context()); err != nil {
						t.Fatal(err)
					}
				}
				if r.ends(p, c.fails); c.gives != "" {
					r.gave(r.ends(must(coop.Requester{}.Retry(r.Context(), r.bus, rigConv, coop.Goal{})), ""), c.gives)
				}
				if payments.Load() != 1 {
					t.Errorf("%d payments:\n%s", payments.Load(), r.transcript())
				}
			})
		})
	}
}

func TestACrashInAFanOutRepeatsNoFinishedTask(t *testing.T) {
	const plan = "(coop:task list echo :in {x [1 2 3 4 5 6]}) (coop:task t echo :each (coop:from list) :in {x $item wait $item}) (coop:task all echo :in {x (coop:from t)})"
	for seed := range uint64(60) {
		inRig(t, func(r *rig) {
			team := func() *coop.Hub {
				echo := r.echo()
				echo.Idempotent, echo.Parallel = true, 3
				return r.hub(plan, echo)
			}
			var sends atomic.Int32
			last := int32(5 + rand.New(rand.NewPCG(seed, 7)).IntN(58))
			crash := r.startOn(&line{Bus: r.bus, fuse: func(bool) bool { return sends.Add(1) >= last }}, team())
			p := r.ask()
			time.Sleep(time.Minute)
			crash()
			before := r.transcript()
			r.start(team())
			r.gave(r.ends(p, ""), "list=[1 2 3 4 5 6] t=[1 2 3 4 5 6] all=[1 2 3 4 5 6]")
			for i := 1; i <= 6; i++ {
				id := fmt.Sprint("t.", i)
				if r.holds(1, "(coop:task "+id+" "); strings.Contains(before, id+"-out") {
					r.ran(coop.TaskID(id), 1)
				}
			}
		})
	}
}
