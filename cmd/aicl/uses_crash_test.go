//go:build unix

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/internal/testing/modeltest"
)

// The model pays each of six bills. It knows what it has done only from what it is shown.
func TestAModelSurvivesKill9AtAnyPoint(t *testing.T) {
	t.Parallel()
	const team = `(action bank:pay :args [(bill text)] :ret text)
		(agent bank :serves [bank:pay] :run ["sh" "work.sh"])
		(agent clerk :skills [pay] :model "openai:m" :url %q :uses [bank])
		(recipe :plan (coop:plan [(coop:task t1 pay)]))`
	const script = `grep -o 'bill-[0-9]' >> ledger && echo '{"value":"paid"}'`
	const bills = 6
	seeds := uint64(4)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			server := modeltest.Script(t, func(_ int, call modeltest.Call) modeltest.Reply {
				if paid := (len(call.Messages) - 2) / 2; paid < bills {
					return modeltest.Reply{Text: fmt.Sprintf("(D >bank (bank:pay bill-%d))", paid)}
				}
				return modeltest.Reply{Text: `(Z (coop:artifact a1 :type text :task t1 :content "all paid"))`}
			})
			f, chance := newTeamFolder(t, fmt.Sprintf(team, server.URL), script), rand.New(rand.NewPCG(seed, 15))
			var told string
			for kills, done := 0, false; !done; kills++ {
				cmd, stdout, stderr := f.start()
				var printed strings.Builder
				if kills < 8 {
					for range strings.Count(told, "\n") + 1 + chance.IntN(4) {
						line, _ := stdout.ReadString('\n')
						printed.WriteString(line)
					}
					time.Sleep(time.Duration(chance.ExpFloat64() * float64(2*time.Millisecond)))
					_ = cmd.Process.Kill() // it may have ended
				}
				_, _ = io.Copy(&printed, stdout)
				if done, told = cmd.Wait() == nil, printed.String(); cmd.ProcessState.Exited() && !done {
					t.Fatalf("the run failed: %s\n%s", stderr, told)
				}
			}
			f.checkStrictly(told)
			ledger, _ := os.ReadFile(filepath.Join(f.dir, "ledger")) // there is none if each was interrupted
			for i := range bills {
				bill := fmt.Sprint("bill-", i)
				orders := regexp.MustCompile(`\(do #(clerk\.\d+) .*`+bill).FindAllStringSubmatch(told, -1)
				if len(orders) != 1 {
					t.Fatalf("%s was ordered %d times:\n%s", bill, len(orders), told)
				}
				if runs := strings.Count(string(ledger), bill); runs > 1 || runs == 0 && strings.Contains(told, "^"+orders[0][1]+` "paid"`) {
					t.Errorf("%s was paid %d times:\n%s", bill, runs, told)
				}
			}
			if oks, usages := strings.Count(told, "(ok #clerk."), strings.Count(told, ":usage {in 100 out 10}"); oks != 1 || usages != bills+1 {
				t.Errorf("%d oks and %d usages:\n%s", oks, usages, told)
			}
		})
	}
}
