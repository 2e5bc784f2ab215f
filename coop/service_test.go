package coop_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
)

func TestTheLanguagesFirstExample(t *testing.T) {
	inShop(t, func(s *shop) {
		s.open()
		s.say("(do #a.1 @a>@billing (rollout b1) :if (< (error-rate b1 :window PT10M) 0.5%))")
		s.say("(do #a.2 @a>@billing (rollout b1) :if (< (error-rate b1) 0.2%) :conv x)")
		s.hasPerformed(1)
		s.holds(1, "(ask #billing.1 @billing>@orders (error-rate b1 $value :window PT10M)")
		s.holds(1, ":src [(ref #orders.1)] :vocab")
		s.holds(1, `0.3% < 0.2% is false") :src [(ref #orders.2)] :why (coop:unmet (< (error-rate b1) 0.2%))`)
		s.isClean()
	})
}

func TestAsksAreAnsweredByTheWordsType(t *testing.T) {
	rows := func(text string) coop.Handler {
		return func(context.Context, *coop.Call) (result coop.Result, err error) {
			return result, codec.Unmarshal(must(codec.ParseTerm(text)), &result.Rows)
		}
	}
	for _, test := range []struct {
		request string
		handle  coop.Handler
		answer  string
	}{
		{"ask (paid A1 $v)", nil, "{$v 100EUR}"},
		{"ask (= $v (paid A1))", nil, "{$v 100EUR}"},
		{"ask (paid A1 100EUR)", nil, "^a.1 true"},
		{"ask (paid A1)", nil, "(= (paid A1) 100EUR)"},
		{"ask (is-open s1)", nil, "^a.1 true"},
		{"ask (paid A1 $v)", gives("", "null").Handle, "(none)"},
		{"ask (paid A1 $v)", gives("", `"many"`).Handle, `of paid`},
		{"ask (paid $o $v)", rows(`[{order "A1" value 5} {order "A2" value 6}]`), `[{$o "A1" $v 5EUR} {$o "A2" $v 6EUR}]`},
		{"ask (paid $o 6EUR)", rows(`[{order "A1" value 5} {order "A2" value 6}]`), `^a.1 {$o "A2"}`},
		{"ask (paid $o $v)", rows(`[]`), "(none)"},
		{"ask (paid $o $v)", rows(`[{order "A1"}]`), "row 1: paid lacks its value"},
		{"ask (paid $o $v)", rows(`[{order 7 value 5}]`), "row 1: "},
		{"ask (paid $o $v)", nil, "the input order is missing"},
		{"ask (paid $o $v)", gives("", "1").Handle, "must give rows"},
		{"ask (> (paid A1) 5EUR)", nil, "serves paid only as the whole body"},
		{"do (paid A1)", nil, "paid is a fact"},
	} {
		inShop(t, func(s *shop) {
			if test.handle != nil {
				handles(s.orders, "paid", test.handle)
			}
			s.open()
			act, body, _ := strings.Cut(test.request, " ")
			s.say(fmt.Sprintf("(%s #a.1 @a>@orders %s)", act, body))
			s.holds(1, test.answer)
			s.isClean()
		})
	}
}

func TestAnUndeclaredAtOrUnitReachesNoHandler(t *testing.T) {
	inShop(t, func(s *shop) {
		handles(s.orders, "paid", func(_ context.Context, call *coop.Call) (coop.Result, error) {
			return coop.Result{Value: ast.Int(int64(len(call.In.Entries)))}, nil
		})
		s.open()
		s.say("(ask #a.1 @a>@orders (paid A1 $v :unit EUR :at 2026-01-01))")
		s.holds(1, "{$v 1EUR}")
		s.say("(do #a.2 @a>@billing (refund A1 :amount 5EUR :unit thousands))")
		s.holds(1, "refund declares no key :unit")
		s.hasPerformed(0)
	})
}

func TestADamagedMessageStopsNoAgent(t *testing.T) {
	inShop(t, func(s *shop) {
		store := coop.NewMemoryStore()
		s.bus = coop.NewBus(store, coop.BusOptions{})
		must(s.bus.Send(s.Context(), "other", must(codec.ParseMessage("(ask #a.1 @a>@orders (paid A1 $v))"))))
		must(store.Append(s.Context(), "other", must(store.Last(s.Context(), "other")), []byte("(ask #a.2 @a>@orders (pa")))
		s.open()
		s.say("(ask #a.1 @a>@orders (paid A1 $v))")
		time.Sleep(24 * time.Hour)
		s.say("(ask #a.2 @a>@orders (paid A1 $v))")
		s.holds(2, "{$v 100EUR}")
	})
}

func TestWhatAnActionIsNeverGiven(t *testing.T) {
	inShop(t, func(s *shop) {
		s.billing.OnlyIn = "books"
		s.open()
		s.say("(ask #a.1 @a>@billing (rollout b1))")
		s.say("(do #a.2 @a>@billing (rollout $b))")
		s.say("(do #a.3 @a>@billing (refund A1 :amount (paid A1)))")
		s.say("(do #a.4 @a>@billing (rollout b1) (rollout b2))")
		s.say("(do #a.5 @a>@billing (rollout b1))")
		s.holds(5, "(no ")
		s.holds(1, `acts only in the conversation \"books\"`)
		s.hasPerformed(0)
		s.isClean()
	})
}

func TestASourceThatLetsARuleDown(t *testing.T) {
	for reason, handle := range map[string]coop.Handler{
		"must come from @orders, who is down": nil,
		"could not tell (paid A1): no database": func(context.Context, *coop.Call) (coop.Result, error) {
			return coop.Result{}, errors.New("no database")
		},
		"@orders did not answer the ask for (paid A1) in time": func(ctx context.Context, _ *coop.Call) (coop.Result, error) {
			<-ctx.Done()
			return coop.Result{}, ctx.Err()
		},
		"(qty EUR)": gives("", `"many"`).Handle,
	} {
		inShop(t, func(s *shop) {
			if s.orders.Timeout = time.Second; handle != nil {
				handles(s.orders, "paid", handle)
				s.start(s.orders)
			}
			s.start(s.billing)
			s.say("(do #a.1 @a>@billing (refund A1 :amount 5EUR))")
			pass(2 * time.Second)
			if _, no, _ := strings.Cut(s.transcript(), "(no #billing"); !strings.Contains(no, reason) {
				t.Errorf("no no says %q:\n%s", reason, s.transcript())
			}
			s.isClean()
		})
	}
	inShop(t, func(s *shop) { // it dies, and leaves its announcement
		s.startOn(&line{Bus: s.bus}, s.orders)()
		s.serve(s.bus, s.billing)
		s.say("(do #a.1 @a>@billing (refund A1 :amount 5EUR))")
		pass(20 * time.Second)
		s.holds(2, "@orders, who was asked for (paid A1), is down")
		s.isClean()
	})
}

func TestAnAgentTellsItsOwnFacts(t *testing.T) {
	inShop(t, func(s *shop) {
		s.billing.Parallel = 1
		s.open()
		s.say("(do #a.1 @a>@billing (ship tea))")
		s.holds(1, "(tell #billing.1 @billing>@a (stock tea 3)")
		s.holds(1, ":src [(ref #billing.1)]")
		s.hasPerformed(1)
		s.isClean()
	})
	inShop(t, func(s *shop) {
		handles(s.billing, "stock", gives("", "2.5").Handle)
		s.open()
		s.say("(do #a.1 @a>@billing (ship tea))")
		s.holds(1, "@billing could not tell (stock tea): ")
		s.hasPerformed(0)
		s.isClean()
	})
}

func TestARequestThatWaitsTakesNoSlot(t *testing.T) {
	inShop(t, func(s *shop) {
		s.billing.Parallel = 1
		s.open()
		s.say("(do #a.1 @a>@billing (refund A1 :amount 90EUR))")
		s.say("(do #a.2 @a>@billing (refund A1 :amount 20EUR))")
		s.hasPerformed(1)
		s.start(manager()) // who approves what no longer fits
		s.holds(2, "110EUR <= 100EUR is false")
		s.hasPerformed(1)
		s.isClean()
	})
}

func TestHowAnActionEnds(t *testing.T) {
	fails := func(err error) coop.Handler {
		return func(context.Context, *coop.Call) (coop.Result, error) { return coop.Result{}, err }
	}
	returns := func(value ast.Term) coop.Handler {
		return func(context.Context, *coop.Call) (coop.Result, error) { return coop.Result{Value: value}, nil }
	}
	for _, test := range []struct {
		handle coop.Handler
		says   string
		counts bool
	}{
		{fails(coop.Failf(ast.FailNotFound, "no such order")), ":code not-found", false},
		{fails(errors.New("the line dropped")), `:note (nl en "the line dropped") :why (coop:interrupted)`, true},
		{func(context.Context, *coop.Call) (coop.Result, error) { panic("oops") }, `"panic: oops") :why (coop:interrupted)`, true},
		{gives("", "{txn 7}").Handle, `{txn 7} :at 2000-01-01T00:00Z :note (nl en "the action ran, but `, true},
		{returns(ast.Str(strings.Repeat("x", coop.MaxMessageBytes))), "^a.1 (blob sha256:", true},
		{returns(ast.Sym("no symbol")), "^a.1 (blob sha256:", true},
		{returns(ast.NewForm("nl", ast.Int(1))), "^a.1 (blob sha256:", true},
	} {
		inShop(t, func(s *shop) {
			s.paid = 10
			handles(s.billing, "refund", test.handle)
			s.open()
			s.say("(do #a.1 @a>@billing (refund A1 :amount 10EUR))")
			s.holds(1, test.says)
			s.say("(do #a.2 @a>@billing (refund A1 :amount 10EUR))")
			if refused := strings.Contains(s.transcript(), "(coop:rule within-payment"); refused != test.counts {
				t.Errorf("the first counts as run: %v, want %v:\n%s", refused, test.counts, s.transcript())
			}
		})
	}
}

func TestAnActionThatTheNextProcessDoesNotServeCountsAsRun(t *testing.T) {
	inShop(t, func(s *shop) {
		s.say("(do #a.1 @a>@billing (greet ann))")
		s.say("(ok #billing.1 @billing>@a ^a.1)")
		s.billing.Serves = s.billing.Serves[:1]
		s.open()
		s.holds(1, "(coop:interrupted)")
		s.isClean()
	})
}

func TestAnOutcomeThatComesTooLate(t *testing.T) {
	inShop(t, func(s *shop) {
		handles(s.billing, "greet", func(context.Context, *coop.Call) (coop.Result, error) {
			time.Sleep(3 * time.Second)
			return coop.Result{Value: ast.Int(7)}, nil
		})
		s.open()
		s.say("(do #a.1 @a>@billing (greet ann))")
		s.say("(do #a.2 @a>@billing (greet bob) :by 2000-01-01T00:00:01Z)")
		s.say("(retract #a.3 @a>@billing ^a.1 :why (coop:cancelled))")
		s.isClean()
		s.holds(1, "(coop:outcome (ref #a.1) (done 7))")
		s.holds(1, "(coop:outcome (ref #a.2) (done 7))")
		s.holds(1, ":code timeout")
	})
}

func TestAQuestionSurvivesRestarts(t *testing.T) {
	inShop(t, func(s *shop) {
		runs := 0
		handles(s.billing, "greet", func(_ context.Context, call *coop.Call) (coop.Result, error) {
			if runs++; len(call.Answers) < 2 {
				return coop.Result{}, coop.Question("In which language?")
			}
			return coop.Result{Value: ast.NewList(call.Answers...)}, nil
		})
		crash := s.start(s.billing)
		s.say("(do #a.1 @a>@billing (greet ann))")
		s.holds(1, `(ask #billing.2 @billing>@a (coop:question (nl en "In which language?") $answer)`)
		crash()
		pass(time.Hour)
		s.say(`(tell #a.2 @a>@billing ^billing.2 {$answer "Greek"})`)
		s.start(s.billing)
		s.say(`(tell #a.3 @a>@billing ^billing.4 {$answer "Latin"})`)
		s.holds(1, `^a.1 ["Greek" "Latin"]`)

		s.say("(do #a.4 @a>@billing (greet bob))")
		s.say(`(no #a.5 @a>@billing ^billing.8 :why (nl en "any"))`)
		s.holds(1, "@a did not answer the question #billing.8: any")
		s.say("(do #a.6 @a>@billing (greet cy))")
		s.say("(retract #a.7 @a>@billing ^a.6 :why (coop:cancelled))")
		s.isClean()
		if runs != 5 {
			t.Errorf("the handler ran %d times", runs)
		}
	})
}

func TestATaskAsksWhoeverMadeTheGoal(t *testing.T) {
	inRig(t, func(r *rig) {
		r.start(r.hub("(coop:task t1 pick)", r.worker("pick", func(_ context.Context, job *coop.Job) (coop.Artifact, error) {
			if len(job.Answers) == 0 {
				return coop.Artifact{}, coop.Question("Which branch?")
			}
			return coop.Artifact{Value: job.Answers[0]}, nil
		})))
		p := r.ask()
		pass(time.Minute)
		r.say(`(tell #user.2 @user>@pick ^pick.2 {$answer "main"})`)
		if got := r.ends(p, "")[0]; got.Content != "main" || got.Value.String() != `"main"` {
			t.Errorf("got %+v", got)
		}
	})
}

func TestASubHasAnEventForEachChange(t *testing.T) {
	inShop(t, func(s *shop) {
		pay := func(amount int) {
			s.books.Lock()
			s.paid = amount
			s.books.Unlock()
			pass(time.Minute)
		}
		crash := s.start(s.orders)
		s.say("(sub #a.1 @a>@orders (paid A1 $v))")
		pay(100)
		pay(7)
		crash()
		s.start(s.orders)
		pay(7)
		pay(8)
		s.say("(unsub #a.2 @a>@orders ^a.1)")
		pay(9)
		s.holds(3, "^a.1 {$v ")
		s.holds(1, "{$v 8EUR}")
		s.isClean()
	})
	inShop(t, func(s *shop) {
		handles(s.orders, "paid", gives("", "many").Handle)
		s.open()
		s.say("(sub #a.1 @a>@orders (paid A1 $v))")
		s.isClean()
		s.holds(1, "(fail ")
	})
}

func TestServedWordsAreListedWithTheirTypes(t *testing.T) {
	inShop(t, func(s *shop) {
		stop := s.serve(s.bus, s.orders)
		words := must(coop.ReadWords(s.Context(), s.bus))
		if len(words) != 3 || words[2].Agent != "orders" || words[2].Word.Signature() != shopWords.Word("paid").Signature() {
			t.Errorf("got %+v", words)
		}
		if skills := must(coop.ReadCapabilities(s.Context(), s.bus)); skills != nil {
			t.Errorf("words are listed as skills: %+v", skills)
		}
		s.checkStrictly(coop.AgentsConv)
		if stop(); must(coop.ReadWords(s.Context(), s.bus)) != nil {
			t.Error("the words of an agent that has stopped are listed")
		}
	})
}

func TestASpecialistChecksWhatItServes(t *testing.T) {
	for fault, serves := range map[string][]coop.Service{
		"did you mean refund?": {gives("refnud", "1")},
		"twice":                {gives("ship", "1"), gives("ship", "1")},
		"is not its :source":   {gives("paid", "1")},
		"needs a handler":      {{Word: "ship"}},
	} {
		s := coop.Specialist{Name: "billing", Serves: serves, Options: coop.AgentOptions{Vocabulary: shopWords}}
		if err := s.Run(t.Context(), coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("got %v, want %q", err, fault)
		}
	}
	s := newShop(nil)
	hub := coop.Hub{Specialists: []*coop.Specialist{s.orders, s.billing}}
	if warnings := hub.Warnings(); len(warnings) != 2 || !strings.Contains(warnings[0], "greet-once counts what @billing") {
		t.Errorf("got %q", warnings)
	}
	if s.billing.OnlyIn = "books"; hub.Warnings() != nil {
		t.Errorf("got %q", hub.Warnings())
	}
}
