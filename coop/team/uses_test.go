package team

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop"
)

func usingTeam(t *testing.T, keys string) (*file, error) {
	return parse(fmt.Appendf(nil, `(agent support :skills [help] :model "openai:m" %s)
		(action pay) (rule asked :on (pay) :approval @manager)
		(agent bank :serves [pay] :run ["go"]) (agent clerk :skills [sort] :run ["go"])
		(agent manager :human true :timeout PT4H) (agent expert :human true)`, keys), "team.aicl", t.TempDir(), coop.AgentOptions{}, nil)
}

func TestAModelHasTimeForThePeopleThatItMayWaitFor(t *testing.T) {
	for keys, want := range map[string]time.Duration{
		":uses [clerk]":              coop.DefaultTimeout,
		":uses [bank]":               coop.DefaultTimeout + 4*time.Hour,
		":uses [bank expert]":        coop.DefaultTimeout + 24*time.Hour,
		":uses [bank] :timeout PT1M": time.Minute,
	} {
		f, err := usingTeam(t, keys)
		if err != nil {
			t.Fatal(err)
		}
		if got := f.timeoutOf(f.agents[0]); got != want {
			t.Errorf("%s: %v, want %v", keys, got, want)
		}
	}
}

func TestWrongUsesAreReported(t *testing.T) {
	for keys, want := range map[string]string{":uses [support]": "cannot use itself", ":uses [hub]": "cannot use @hub", ":uses [bnak]": "no agent bnak", ":steps 0": "above zero"} {
		f, err := usingTeam(t, keys)
		if err == nil {
			err = f.warnings
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", keys, err)
		}
	}
}
