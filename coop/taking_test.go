package coop_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

// The agents crash before or after a seeded send, again and again, while the manager is away and when she is back.
func TestCrashesOnTheWayToTheDone(t *testing.T) {
	seeds, interrupted := 150, 0
	if testing.Short() {
		seeds = 30
	}
	for seed := range seeds {
		inShop(t, func(s *shop) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			run := func(crashes int) (crash func()) {
				for {
					var left atomic.Int64
					if left.Store(1 + random.Int64N(16)); crashes == 0 {
						left.Store(-1)
					}
					l := &line{Bus: s.bus, lossy: seed%3 == 0, fuse: func(bool) bool { return left.Add(-1) == 0 }}
					crash := s.startOn(l, &coop.Hub{Specialists: []*coop.Specialist{s.orders, s.billing}})
					if pass(10 * time.Second); crashes == 0 {
						return crash
					}
					crash()
					crashes--
				}
			}
			s.say("(do #a.1 @a>@billing (refund A1 :amount 60EUR))")
			s.say("(do #a.2 @a>@billing (refund A1 :amount 60EUR))")
			s.say("(do #a.3 @a>@billing (ship tea) :if (is-open s1))")
			run(2)()
			s.holds(2, "(prop ")
			pass(time.Hour)
			s.start(manager())
			run(3)
			s.isClean()
			s.holds(2, "(prop ")
			s.holds(2, "(ok ")
			s.holds(1, "(no ")
			done := strings.Count(s.transcript(), "(done ")
			if ran := s.performed(); ran < done || ran > 2 {
				t.Errorf("seed %d: %d ran, and %d are done", seed, ran, done)
			}
			s.holds(2-done, "(coop:interrupted)")
			interrupted += 2 - done
		})
	}
	if interrupted == 0 || interrupted == 2*seeds {
		t.Errorf("%d actions were interrupted, so the crashes miss what they are for", interrupted)
	}
}

func TestFiftyRequestsToOneAgent(t *testing.T) {
	inShop(t, func(s *shop) {
		s.billing.Parallel = 4
		s.open()
		s.start(manager())
		var requests sync.WaitGroup
		for i := range 50 {
			for j, body := range []string{"(refund A1 :amount 15EUR)", "(refund A2 :amount 30EUR)", "(greet ann)"} {
				requests.Go(func() {
					do := fmt.Sprintf("(do #u%d.%d @u%[1]d>@billing %[3]s)", i, j, body)
					must(s.bus.Send(s.Context(), rigConv, must(codec.ParseMessage(do))))
				})
			}
		}
		requests.Wait()
		synctest.Wait()
		s.hasPerformed(6 + 3 + 1)
		s.holds(140, "(no ")
		s.isClean()
	})
}

func (s *shop) signs(names ...ast.Name) map[ast.Name]sign.PrivateKey {
	private := map[ast.Name]sign.PrivateKey{}
	s.keys = sign.Keys{}
	for _, name := range names {
		private[name] = sign.GenerateKey()
		s.keys[name] = private[name].Public()
	}
	s.orders.Options.Key, s.billing.Options.Key, s.billing.Options.Keys = private["orders"], private["billing"], s.keys
	return private
}

func TestTheOkItsEvidenceAndItsApprovalVerifyFromTheTranscript(t *testing.T) {
	inShop(t, func(s *shop) {
		private, approver := s.signs("a", "orders", "billing", "manager"), manager()
		approver.Options.Key = private["manager"]
		s.open()
		s.start(approver)
		me := client.Client{Bus: s.bus, Name: "a", Key: private["a"], Keys: s.keys}
		must(me.Ask(s.Context(), rigConv, must(codec.ParseMessage("(do #a.1 @a>@billing (refund A1 :amount 24EUR))"))))
		s.isClean()
		s.holds(1, ":src [(ref #manager.1) (ref #orders.2)]")
		for _, change := range [][2]string{{"{$value 100EUR}", "{$value 900EUR}"}, {"@manager (refund A1 :amount 24EUR)", "@manager (refund A1 :amount 24EUR) x"}} {
			altered := must(codec.Parse(strings.ReplaceAll(s.transcript(), change[0], change[1])))
			if found := validate.Check(altered, validate.Options{Keys: s.keys, Vocabulary: shopWords}); !found.Has(validate.RuleUnproven) && !found.Has(validate.ApprovalMissing) {
				t.Errorf("with %s the ok still stands: %v", change[1], found)
			}
		}
	})
}

// The bus has no keys here, so it stores what is forged.
func TestForgedFactsAndApprovalsDoNotCount(t *testing.T) {
	inShop(t, func(s *shop) {
		s.signs("orders", "billing", "manager")
		stop := s.serve(s.bus, s.orders)
		s.start(s.billing)
		s.say("(prop #a.1 @a>@manager (refund A1 :amount 24EUR))")
		s.say("(acc #manager.1 @manager>@a ^a.1)")
		s.say("(do #a.2 @a>@billing (refund A1 :amount 24EUR))")
		s.say("(acc #manager.2 @manager>@billing ^billing.2)")
		s.holds(1, "and #manager.2 does not carry the signature of @manager")
		stop()
		s.say("(do #a.3 @a>@billing (refund A1 :amount 5EUR))")
		s.say("(tell #orders.9 @orders>@billing ^billing.4 {$value 900EUR})")
		s.holds(1, "hold: #orders.9 does not carry the signature of @orders")
		s.hasPerformed(0)
	})
	inShop(t, func(s *shop) {
		s.signs("billing")
		handles(s.billing, "greet", func(ctx context.Context, _ *coop.Call) (coop.Result, error) {
			<-ctx.Done()
			return coop.Result{}, ctx.Err()
		})
		s.open()
		s.say("(do #a.1 @a>@billing (greet ann))")
		s.say("(fail #billing.2 @billing>@a ^a.1 :code not-found :why nobody)")
		s.say("(do #a.2 @a>@billing (greet ann))")
		s.holds(1, "(coop:rule greet-once")
	})
	inShop(t, func(s *shop) {
		s.signs("billing")
		s.billing.Idempotent = true // so an ok that it finds would be leave to act
		s.bus = coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
		s.open()
		s.say("(do #a.1 @a>@billing (refund A1 :amount 24EUR))")
		s.say("(ok #billing.9 @billing>@a ^a.1)")
		s.holds(1, "the ok to #a.1 does not carry the signature of @billing")
		s.hasPerformed(0)
	})
	inShop(t, func(s *shop) {
		s.signs("billing")
		s.billing.Options.Key = sign.PrivateKey{}
		s.open()
		s.say("(do #a.1 @a>@billing (refund A1 :amount 5EUR))")
		s.holds(1, "@billing lacks its own key")
	})
}

func TestARulesOkIsJudged(t *testing.T) {
	inShop(t, func(s *shop) {
		opts := coop.AgentOptions{Vocabulary: shopWords}
		s.start(&coop.Agent{Name: "orders", Serves: []string{"paid"}, Options: opts, Rule: func(_ context.Context, c *coop.Conversation) (said []*ast.Message) {
			for _, ask := range c.Awaiting() {
				said = append(said, ask.Reply(ast.Tell, "", must(codec.ParseTerm("{$value 25EUR}"))))
			}
			return said
		}})
		s.say("(do #a.1 @a>@billing (refund A1 :amount 20EUR))")
		s.say("(do #a.2 @a>@billing (refund A1 :amount 20EUR))")
		s.say("(do #a.3 @a>@billing (rollout b1))")
		s.say("(do #a.4 @a>@billing (ship tea))")
		s.start(&coop.Agent{Name: "billing", Options: opts, Rule: func(_ context.Context, c *coop.Conversation) (said []*ast.Message) {
			for _, do := range c.Awaiting() {
				if !c.Accepted(do) {
					said = append(said, do.Reply(ast.Ok, "").With(ast.KeyEta, ast.Span(time.Second)))
				}
				said = append(said, do.Reply(ast.Done, ""))
			}
			return said
		}})
		s.holds(2, "(done ")
		s.holds(1, ":eta PT1S :nonce")
		s.holds(1, "^a.3 :at 2000-01-01T00:00Z :eta PT1S)")
		s.holds(1, "40EUR <= 25EUR is false")
		s.holds(1, "@billing is the source of stock, and has not told it")
		s.isClean()
	})
}

func TestWhatARuleHasDoneCountsThoughItsDoneIsRefused(t *testing.T) {
	for name, test := range map[string]struct {
		keys, meanwhile string
		result          ast.Term
		want            []string
	}{
		"too large": {result: ast.Str(strings.Repeat("x", 2<<20)), want: []string{":code limit", ":why (coop:interrupted)"}},
		"late":      {keys: ":by 2000-01-01T00:00:30Z", result: ast.Int(7), want: []string{"(coop:outcome (ref #a.1) (done 7))", ":code timeout"}},
		"stale":     {meanwhile: "(retract #a.2 @a>@billing ^a.1 :why (coop:cancelled))", result: ast.Int(7), want: []string{"(coop:outcome (ref #a.1) (done 7))"}},
	} {
		t.Run(name, func(t *testing.T) {
			inShop(t, func(s *shop) {
				finished := time.Now().Add(time.Minute)
				s.start(&coop.Agent{Name: "billing", Options: coop.AgentOptions{Vocabulary: shopWords}, Rule: func(_ context.Context, c *coop.Conversation) (said []*ast.Message) {
					for _, do := range c.Awaiting() {
						if !c.Accepted(do) {
							said = append(said, do.Reply(ast.Ok, ""))
						}
					}
					if first := c.Messages()[0]; c.Now().Before(finished) {
						c.WakeAt(finished)
					} else if !strings.Contains(s.transcript(), "(fail ") {
						said = append(said, first.Reply(ast.Done, "", test.result))
					}
					return said
				}})
				s.say("(do #a.1 @a>@billing (greet ann) " + test.keys + ")")
				if test.meanwhile != "" {
					s.say(test.meanwhile)
				}
				time.Sleep(2 * time.Minute)
				s.say("(do #a.3 @a>@billing (greet ann))")
				for _, text := range append(test.want, "(ok ", "(no ") {
					s.holds(1, text)
				}
			})
		})
	}
}

func (s *shop) team(tasks string, own ...*coop.Specialist) *coop.Hub {
	hub := s.hub(tasks, append(own, s.orders)...)
	hub.Options.Vocabulary, hub.People = shopWords, []coop.Person{{Name: "manager", Skills: []coop.Skill{"review"}, Timeout: 48 * time.Hour}}
	for _, specialist := range hub.Specialists {
		specialist.Options.Vocabulary = shopWords
	}
	return hub
}

func TestAGoalWithACondition(t *testing.T) {
	inShop(t, func(s *shop) {
		s.start(s.team("(coop:task t1 quick)"))
		s.say(`(do #a.1 @a>@hub (coop:goal (nl en "go")) :if (is-open s1))`)
		s.say(`(do #a.2 @a>@hub (coop:goal (nl en "go")) :if (not (is-open s1)))`)
		s.isClean()
		s.ran("t1", 1)
		s.holds(1, ":nonce") // the task's ok is a plain one
		s.holds(1, "(coop:unmet (not (is-open s1)))")
	})
}

func TestATaskThatWantsApproval(t *testing.T) {
	inShop(t, func(s *shop) {
		model := s.worker("publish", takes(time.Second))
		model.Skills, model.DeferOK, model.Parallel = []coop.Skill{"publish", "draft"}, true, 1
		s.start(s.team("(coop:task t1 publish) (coop:task t2 draft)", model))
		p := s.ask()
		pass(40 * time.Hour)
		s.holds(1, "(coop:task t1 publish) :at 2000-01-01T00:00Z :by 2000-01-03T00:10Z")
		s.ran("t1", 0)
		s.ran("t2", 1)
		s.start(manager())
		s.ends(p, "")
		s.ran("t1", 1)
	})
	inShop(t, func(s *shop) {
		s.start(s.team("(coop:task t1 publish)", s.worker("publish", takes(time.Second))))
		p := s.ask()
		pass(time.Hour)
		s.say(`(rej #manager.1 @manager>@publish ^publish.1 :why (nl en "not yet"))`)
		s.ends(p, "denied: the rule publishing wants the approval of @manager, and @manager declined: not yet")
	})
}

func TestAnyDoneOfAPersonCompletesATask(t *testing.T) {
	for result, content := range map[string]string{"true": "true", "": "", `(nl en "fine")`: "fine"} {
		inShop(t, func(s *shop) {
			s.start(s.team("(coop:task t1 review) (coop:task t2 quick :in {verdict (coop:from t1)})"))
			p := s.ask()
			pass(40 * time.Hour)
			s.say("(ok #manager.1 @manager>@hub ^hub.3)")
			s.say("(done #manager.2 @manager>@hub ^hub.3 " + result + ")")
			if got := s.ends(p, "")[0]; got.Content != content {
				t.Errorf("got %+v, want %q", got, content)
			}
			if timeout := coop.NewDirectory(s.bus, coop.AgentOptions{}).Timeout("manager"); timeout != 48*time.Hour {
				t.Errorf("others wait %v for the person", timeout)
			}
			s.checkStrictly(coop.AgentsConv)
		})
	}
}
