package take_test

import (
	"errors"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/take"
)

type unreadable struct{ directory }

func (unreadable) Servers(string, []ast.Name) ([]ast.Name, error) {
	return nil, errors.New("the bus is away")
}

func TestADirectoryThatCannotBeRead(t *testing.T) {
	inRig(t, func(r *rig) {
		asked := r.say("(do #user.1 @user>@billing (greet ann) :if (open s1))")
		r.reaches(asked, take.AwaitsFacts)
		r.performer.Directory = unreadable{}
		r.reaches(asked, take.AwaitsFacts) // nothing says that @doors is down
		r.reaches(r.refund(2, "10EUR"), take.AwaitsFacts)
		r.holds(1, "@billing>@orders (paid A1 $value)")
		r.isRefused(r.say("(do #user.3 @user>@billing (greet bob) :if (open s2))"), "it is not known who serves open: the bus is away")
	})
}

func TestARequesterIsNotAskedWhatAnotherServes(t *testing.T) {
	inRig(t, func(r *rig) {
		r.servers["open"] = []ast.Name{"user", "doors"}
		r.reaches(r.say("(do #user.1 @user>@billing (greet ann) :if (open s1))"), take.AwaitsFacts)
		r.holds(1, "@billing>@doors (open s1)")
	})
}
