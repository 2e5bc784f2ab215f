package grammar

import (
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
)

func TestATurnForAPlan(t *testing.T) {
	turn := turnAfter(t, `(D a.1>b (coop:goal (nl en "a page")))`)
	turn.Skills, turn.Heads, turn.Acts = []coop.Skill{"draw", "write"}, []string{"coop:from"}, []ast.Act{ast.Tell, ast.No}
	g := narrowed(t, turn)
	for text, want := range map[string]bool{
		`(T ^a.1 (coop:plan [(coop:task t1 draw :in {prompt $goal}) (coop:task t2 write :in {text "x" picture (coop:from t1)} :needs [t1])]))`: true,
		`(T ^a.1 (coop:plan [(coop:task t1 sing)]))`:                     false,
		`(T ^a.1 (coop:plan []))`:                                        false,
		`(T ^a.1 (coop:plan [(coop:task t1 draw :needs [t1])]))`:         false,
		`(T ^a.1 (coop:plan [(coop:task t1 draw) (coop:task t1 draw)]))`: false,
		`(T >a true)`: false,
		`(N :w x)`:    true,
	} {
		if g.accepts(text) != want {
			t.Errorf("%s: accepted %v", text, !want)
		}
	}
	for _, text := range g.samples(1, 100) {
		if _, err := codec.ParseDrafts(text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}
