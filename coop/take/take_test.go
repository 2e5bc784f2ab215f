package take_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/vocab"
)

// Each step of these tests is taken by a new Taker, so each also shows a restart.

func (r *rig) refund(id int, amount string) int {
	return r.say(fmt.Sprintf("(do #user.%d @user>@billing (refund A1 :amount %s))", id, amount))
}

// proposed brings a refund as far as its proposal.
func (r *rig) proposed(id int, amount string) int {
	r.Helper()
	n := r.refund(id, amount)
	r.reaches(n, take.AwaitsFacts)
	r.answer(ast.Ask, "(tell {$value 500EUR})")
	r.reaches(n, take.AwaitsApproval)
	return n
}

func TestOkCitesFactsThatWereAskedAnew(t *testing.T) {
	inRig(t, func(r *rig) {
		r.say("(tell #orders.1 @orders>@billing (paid A1 500EUR))")
		n := r.refund(1, "10EUR")
		r.reaches(n, take.AwaitsFacts)
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell {$value 15EUR})")
		first, second := r.reaches(n, take.Taken), r.reaches(n, take.Taken)
		if !first.Fresh || second.Fresh || first.Answer.Text != second.Answer.Text {
			t.Errorf("got %+v and then %+v", first, second)
		}
		r.holds(1, `:src [(ref #orders.2)] :vocab "`+shop.Digest()+`"`)
		r.holds(1, "(ask ")
		r.finish(n)

		n = r.refund(2, "10EUR")
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell {$value 15EUR})")
		r.isRefused(n, `20EUR <= 15EUR is false ("No more than was paid.")`)
		r.holds(1, ":src [(ref #orders.3)] :why (coop:rule within-payment (nl en ")
		r.isClean()
	})
}

func TestASourceThatGivesNoValue(t *testing.T) {
	for name, test := range map[string]struct {
		source func(*rig)
		reason string
	}{
		"fails":      {func(r *rig) { r.answer(ast.Ask, `(fail :code internal :why (nl en "no database"))`) }, "@orders could not tell (paid A1): no database"},
		"knows none": {func(r *rig) { r.answer(ast.Ask, "(tell (none))") }, "cannot be shown to hold"},
		"is unsure":  {func(r *rig) { r.answer(ast.Ask, "(tell {$value 50EUR} ~0.9)") }, "cannot be shown to hold"},
		"is slow":    {func(*rig) { time.Sleep(61 * time.Minute) }, "@orders did not answer the ask for (paid A1) in time"},
		"goes down":  {func(r *rig) { delete(r.servers, "paid") }, "@orders, who was asked for (paid A1), is down"},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				n := r.refund(1, "10EUR")
				r.reaches(n, take.AwaitsFacts)
				test.source(r)
				r.isRefused(n, test.reason)
				r.isClean()
			})
		})
	}
	t.Run("answers with the wrong type", func(t *testing.T) {
		r := newRig(t, bus.New(bus.NewMemoryStore(), bus.Options{}))
		r.say("(tell #orders.1 @orders>@billing (paid A1 500EUR))")
		n := r.refund(1, "10EUR")
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell {$value 500USD})")
		r.isRefused(n, "@orders answered {$value 500USD}, but (paid A1) is of the type (qty EUR)")
	})
}

func TestRefusedAtOnce(t *testing.T) {
	for do, reason := range map[string]string{
		"(greet ann) :if (< (load web) 5)":                   "nobody serves load",
		"(greet ann) :if (> 1 2)":                            "the condition does not hold: 1 > 2 is false",
		"(greet ann) :iff true":                              "did you mean :if?",
		"(greet ann) :by 1999-01-01T00:00Z":                  "its :by has passed",
		"(greet ann) (greet ann)":                            "only once for each $name",
		`(write "/a")`:                                       `first do (read "/a")`,
		"(refund A1 :amount 5EUR) :if (and false (open s1))": "the condition does not hold",
	} {
		inRig(t, func(r *rig) {
			r.isRefused(r.say("(do #user.1 @user>@billing "+do+")"), reason)
			r.holds(0, "(ask ")
		})
	}
	inRig(t, func(r *rig) {
		r.performer.OnlyIn = "books"
		r.isRefused(r.refund(1, "5EUR"), `only in the conversation "books"`)
	})
	inRig(t, func(r *rig) {
		delete(r.servers, "paid")
		r.isRefused(r.refund(1, "5EUR"), "(paid A1) must come from @orders, who is down or does not serve paid")
	})
}

func TestARequesterSuppliesNeitherFactsNorApproval(t *testing.T) {
	inRig(t, func(r *rig) {
		n := r.say("(do #user.1 @user>@billing (refund A1 :amount 30EUR) :if (open s1))")
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell false)")
		r.answer(ast.Ask, "(tell {$value 40EUR})")
		r.say("(tell #user.2 @user>@billing (open s1))") // it has no :source, so the log believes this
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell false)")
		r.isRefused(n, "the condition does not hold")
		r.holds(1, ":why (coop:unmet (open s1))")

		n = r.refund(3, "60EUR")
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell {$value 40EUR})")
		r.say("(tell #user.4 @user>@billing (paid A1 999EUR))")
		r.isRefused(n, "60EUR <= 40EUR is false")

		r.say("(prop #friend.1 @friend>@user (refund A1 :amount 30EUR))")
		r.answer(ast.Prop, "(acc)")
		r.proposed(9, "30EUR")
	})
	inRig(t, func(r *rig) {
		n := r.say("(do #manager.1 @manager>@billing (refund A1 :amount 30EUR))")
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell {$value 40EUR})")
		r.isRefused(n, "nobody approves what they ask for")
	})
}

func TestApproval(t *testing.T) {
	inRig(t, func(r *rig) {
		n := r.proposed(1, "24EUR")
		if wait := r.reaches(n, take.AwaitsApproval).Wait; fmt.Sprint(wait.Approvers, wait.Proposals) != "[manager] [billing.2]" {
			t.Errorf("it waits for %+v", wait)
		}
		r.answer(ast.Prop, "(acc)")
		other := r.proposed(2, "240EUR") // which that approval does not pay
		equal := r.proposed(3, "24EUR")  // nor does another request get it
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell {$value 500EUR})")
		r.reaches(n, take.Taken)
		r.holds(1, ":src [(ref #manager.1) (ref #orders.4)]")
		r.finish(n)

		r.answer(ast.Prop, `(rej :why (nl en "too much"))`)
		r.isRefused(other, "the rule large wants the approval of @manager, and @manager declined: too much")
		time.Sleep(61 * time.Minute)
		r.isRefused(equal, "none came in time")
		r.holds(1, "(retract ")
		r.isClean()
	})
}

func TestFactsThatChangedWhileThePersonThought(t *testing.T) {
	inRig(t, func(r *rig) {
		n := r.proposed(1, "240EUR")
		r.answer(ast.Prop, "(acc)")
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell {$value 100EUR})")
		r.isRefused(n, "240EUR <= 100EUR is false")
		r.holds(1, "@billing>@manager ^billing.2") // the approval is withdrawn, so this one needs its own:
		r.proposed(2, "240EUR")
	})
}

func TestEqualRequestsApprovedInOneOrderAndTakenInAnother(t *testing.T) {
	inRig(t, func(r *rig) {
		dos := []int{r.proposed(1, "24EUR"), r.proposed(2, "24EUR"), r.proposed(3, "24EUR")}
		for range dos {
			r.answer(ast.Prop, "(acc)")
		}
		for _, n := range slices.Backward(dos) {
			r.reaches(n, take.AwaitsFacts)
			r.answer(ast.Ask, "(tell {$value 500EUR})")
			r.reaches(n, take.Taken)
			r.finish(n)
		}
		r.holds(3, "(prop ")
		r.holds(0, "(retract ")
		r.isClean()
	})
}

func TestAnyApproverWillDoAndEachFormTakesAnApproval(t *testing.T) {
	inRig(t, func(r *rig) {
		n := r.say("(do #user.1 @user>@billing (close s1) (close s1))")
		r.reaches(n, take.AwaitsApproval)
		r.holds(4, "(prop ")
		r.answer(ast.Prop, "(acc)")
		r.reaches(n, take.AwaitsApproval)
		r.holds(4, "(prop ")
		r.answer(ast.Prop, "(acc)")
		r.reaches(n, take.Taken)
		r.holds(2, "(retract ")
		r.finish(n)
		r.isClean()
	})
}

func TestNothingOutlivesItsCause(t *testing.T) {
	inRig(t, func(r *rig) {
		n := r.proposed(1, "24EUR")
		r.answer(ast.Prop, "(acc)")
		r.reaches(n, take.AwaitsFacts)
		r.say("(retract #user.2 @user>@billing ^user.1 :why (coop:cancelled))")
		r.reaches(n, take.Withdrawn)
		r.holds(2, ":why (ref #user.2)")

		r.say("(do #user.3 @user>@billing (close s1) :by " + ast.Time(time.Now().Add(time.Minute)).String() + ")")
		r.reaches(r.lastPending(), take.AwaitsApproval)
		time.Sleep(2 * time.Minute)
		if err := r.taker().Sweep(r.Context()); err != nil {
			t.Fatal(err)
		}
		r.isClean()
	})
}

func (r *rig) lastPending() int {
	pending := must(r.taker().Pending(r.Context()))
	return pending[len(pending)-1].N
}

func TestOwnFactsAndOldOnes(t *testing.T) {
	inRig(t, func(r *rig) {
		n := r.say("(do #user.1 @user>@billing (ship tea) :if (open s1))")
		fact := r.reaches(n, take.NeedsFacts).Needs[0]
		if err := r.taker().Tell(r.Context(), n, fact, ast.Str("many")); err == nil {
			t.Error("a value of the wrong type was told")
		}
		tell := func() {
			if err := r.taker().Tell(r.Context(), n, fact, ast.Int(3)); err != nil {
				t.Fatal(err)
			}
		}
		tell()
		r.answer(ast.Ask, "(tell true)")
		time.Sleep(2 * time.Minute) // so all is asked again
		r.reaches(n, take.AwaitsFacts)
		r.answer(ast.Ask, "(tell true)")
		r.reaches(n, take.NeedsFacts)
		tell()
		r.reaches(n, take.Taken)
		r.holds(1, ":src [(ref #doors.2) (ref #billing.4)]")
		r.finish(n)
		r.isClean()
	})
}

func TestWhatMayHaveRunCountsAsRun(t *testing.T) {
	for outcome, want := range map[string]take.State{
		"(fail :code not-found :why nobody)":            take.Taken,
		"(fail :code internal :why (coop:interrupted))": take.Refused,
	} {
		inRig(t, func(r *rig) {
			n := r.say("(do #user.1 @user>@billing (greet ann))")
			r.reaches(n, take.Taken)
			f := must(codec.ParseTerm(outcome)).(*ast.Form)
			must(r.taker().Finish(r.Context(), n, &ast.Message{Act: ast.Fail, Keys: f.Keys}))
			r.reaches(r.say("(do #user.2 @user>@billing (greet ann))"), want)
		})
	}
	inRig(t, func(r *rig) {
		n := r.say("(do #user.1 @user>@billing (read a))")
		r.reaches(n, take.Taken)
		r.say("(retract #billing.2 @billing>@user ^billing.1 :why oops)")
		r.isRefused(n, "taken on only once")
		r.holds(1, "(coop:interrupted)")
	})
}

func TestAnOutcomeThatComesTooLateIsTold(t *testing.T) {
	inRig(t, func(r *rig) {
		retracted := r.say("(do #user.1 @user>@billing (greet ann))")
		late := r.say("(do #user.2 @user>@billing (greet bob) :by " + ast.Time(time.Now().Add(time.Second)).String() + ")")
		if _, err := r.taker().Finish(r.Context(), late, &ast.Message{Act: ast.Done}); !errors.Is(err, bus.ErrNotFound) {
			t.Errorf("a do was finished before its ok: %v", err)
		}
		r.reaches(retracted, take.Taken)
		r.reaches(late, take.Taken)
		r.say("(retract #user.3 @user>@billing ^user.1 :why (coop:cancelled))")
		time.Sleep(time.Minute)
		must(r.taker().Finish(r.Context(), retracted, &ast.Message{Act: ast.Done, Body: []ast.Term{ast.Variable("x")}}))
		must(r.taker().Finish(r.Context(), late, &ast.Message{Act: ast.Done, Body: []ast.Term{ast.Int(7)}}))
		r.holds(1, `(coop:outcome (ref #user.1) (done "(done $x)"))`)
		r.holds(1, "(coop:outcome (ref #user.2) (done 7))")
		r.holds(1, ":code timeout")
		r.isClean()
	})
}

func TestTakeWaits(t *testing.T) {
	inRig(t, func(r *rig) {
		n, taker, results := r.say("(do #user.1 @user>@billing (close s1))"), r.taker(), make(chan take.Result)
		if got := must(taker.Take(r.Context(), n, time.Minute)); got.State != take.AwaitsApproval {
			t.Errorf("after the wait: %+v", got)
		}
		for _, taker := range []*take.Taker{taker, taker, r.taker()} {
			go func() { results <- must(taker.Take(r.Context(), n, 24*time.Hour)) }()
		}
		synctest.Wait()
		r.answer(ast.Prop, "(acc)")
		began, fresh := time.Now(), 0
		for range 3 {
			if got := <-results; got.State != take.Taken {
				t.Errorf("got %+v", got)
			} else if got.Fresh {
				fresh++
			}
		}
		if fresh != 1 || time.Since(began) > time.Second {
			t.Errorf("%d were told that the ok is theirs, after %v", fresh, time.Since(began))
		}
		n = r.say("(do #user.2 @user>@billing (close s2))")
		if got := must(taker.Take(r.Context(), n, 24*time.Hour)); got.State != take.Refused || time.Since(began) > 61*time.Minute {
			t.Errorf("after %v: %+v", time.Since(began), got)
		}
		if _, err := taker.Find(r.Context(), "billing.1"); !errors.Is(err, bus.ErrNotFound) {
			t.Errorf("a prop was found as a do: %v", err)
		}
	})
}

func TestABusWithOtherRules(t *testing.T) {
	r := newRig(t, bus.New(bus.NewMemoryStore(), bus.Options{Vocabulary: shop}))
	r.performer.Client.Vocabulary = nil
	r.isRefused(r.refund(1, "5EUR"), "the bus refused the ok")

	r.performer.Client.Bus = struct{ bus.Bus }{r.bus}
	if _, err := r.taker().Take(r.Context(), r.say("(do #user.2 @user>@billing (read a))"), 0); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("on a bus without SendAfter: %v", err)
	}
}

func TestWarningsAndApprovalTime(t *testing.T) {
	p := newRig(t, nil).performer
	for head, want := range map[string]int{"refund": 1, "greet": 1, "ship": 0} {
		if got := p.Warnings(ast.NewForm(head)); len(got) != want {
			t.Errorf("%s: %q", head, got)
		}
	}
	if p.OnlyIn = conv; p.Warnings(ast.NewForm("greet")) != nil {
		t.Error("an agent with :only-in is warned of")
	}
	loose := must(vocab.Parse("(action read :args [path]) (fact seen :args [path] :ret any :from [(read $path)])"))
	if len(take.VocabularyWarnings(loose)) != 1 || take.VocabularyWarnings(shop) != nil {
		t.Errorf("got %q and %q", take.VocabularyWarnings(loose), take.VocabularyWarnings(shop))
	}
	if p.ApprovalTime(ast.NewForm("close")) != time.Hour || p.ApprovalTime(ast.NewForm("greet")) != 0 {
		t.Error("the time for approvals is wrong")
	}
}
