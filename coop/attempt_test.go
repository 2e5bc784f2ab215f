package coop

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
)

// The messages come in any order, also one that no bus would admit.
func TestAnAttemptThatIsKeptUpToDateEqualsOneReadAnew(t *testing.T) {
	const plan = "(coop:plan [(coop:task t0 s :tries 2) (coop:task t1 s :each [1 2]) (coop:task t2 s :needs [t0]) (coop:task t3 s :if (= (coop:from t1) [1 1]))])"
	describe := func(a *attempt) (lines []string) {
		for _, planned := range a.steps {
			for _, s := range append(planned.parts(), planned) {
				lines = append(lines, fmt.Sprintf("%p %p %t %d %s", s.do, s.setback, s.isReady(), s.failed, a.statusOf(s).Stage))
			}
		}
		return append(lines, fmt.Sprint(a.running, a.left))
	}
	for seed := range uint64(200) {
		chance, c := rand.New(rand.NewPCG(seed, 4)), foldGoals(&Conversation{self: "hub", log: validate.New(validate.Options{})})
		say := func(act, format string, args ...any) {
			m, err := codec.ParseMessage(fmt.Sprintf("(%s #m%d %s)", act, len(c.messages), fmt.Sprintf(format, args...)))
			if err != nil {
				t.Fatal(err)
			}
			c.log.Replay(m)
			c.add(&message{Message: m})
		}
		say("do", `@user>@hub (coop:goal (nl en "go"))`)
		say("do", `@user>@hub (coop:goal (nl en "go")) :retry (ref #m0)`)
		say("tell", "@hub>@user ^m0 %s", plan)
		say("tell", "@hub>@user ^m1 %s", plan)
		for range 40 {
			switch recent := max(len(c.messages)-1-chance.IntN(5), 0); chance.IntN(8) {
			case 0, 1, 2:
				say("do", "@hub>@w (coop:task %s s) :goal (ref #m%d)", []string{"t0", "t1.1", "t1.2", "t2", "t3", "t4"}[chance.IntN(6)], chance.IntN(2))
			case 3, 4:
				say("done", `@w>@hub ^m%d (coop:artifact a :type text :content "x" :value 1)`, recent)
			case 5:
				say([]string{"ok", "no", "fail"}[chance.IntN(3)], "@w>@hub ^m%d :code internal :why x", recent)
			default:
				say("retract", "@%s>@%s ^m%d :why %s", c.messages[recent].From, c.messages[recent].To, recent, []string{"x", "(coop:reassigned)"}[chance.IntN(2)])
			}
			for _, goal := range c.messages[:2] {
				if kept, anew := describe(c.attempt(c.goal(goal))), describe(c.readAttempt(c.goal(goal))); !reflect.DeepEqual(kept, anew) {
					t.Fatalf("seed %d, goal %s, after %d messages:\n%v\nwant\n%v", seed, goal.ID, len(c.messages), kept, anew)
				}
			}
		}
	}
}
