package coop

import (
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/take"
)

// longestBackoff bounds the wait between two tries.
const longestBackoff = 24 * time.Hour

// wait returns how long after its present try has failed s is ordered again.
func (s *step) wait() time.Duration {
	wait := min(s.Backoff, longestBackoff)
	for range s.failed {
		wait = min(2*wait, longestBackoff)
	}
	return wait
}

func (s *step) hasTriesLeft() bool { return s.failed+1 < s.Tries }

// mayRunTwice reports whether the hub has ordered s as work that may be repeated when its outcome is unknown.
func (s *step) mayRunTwice() bool { return s.do.Keys.Get(keyIdempotent) != nil }

// isTriedAgain reports whether another try follows the setback of s.
func (s *step) isTriedAgain() bool {
	if !s.hasTriesLeft() || s.setback.forged {
		return false
	}
	f := failureIn(s.setback.Message)
	switch {
	case s.setback.Act == ast.Retract: // by the hub, for this task's own deadline
		return s.mayRunTwice() && f.Why != nil && codec.Equal(f.Why, overdue(s.ID).Why)
	case s.setback.Act != ast.Fail:
		return false
	case take.MayHaveRun(s.setback.Message):
		return s.mayRunTwice()
	}
	return true
}

// outlivesTimeout reports whether a running task is tried again if it passes its deadline.
func (a *attempt) outlivesTimeout(do *message) bool {
	s := a.byID[taskIDOf(do)]
	return s != nil && s.do == do && s.hasTriesLeft() && s.mayRunTwice()
}
