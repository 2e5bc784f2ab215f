package coop_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
)

func TestARuleLeavesSlowWorkToTheBackground(t *testing.T) {
	inRig(t, func(r *rig) {
		var began, stopped atomic.Int32
		r.start(&coop.Agent{Name: "b", Rule: func(_ context.Context, c *coop.Conversation) (say []*ast.Message) {
			for _, ask := range c.Awaiting() {
				answer, done, err := coop.Background(c, string(ask.ID), func(ctx context.Context) (ast.Term, error) {
					if began.Add(1); ask.ID == "a.4" {
						panic("oops")
					}
					_, err := takes(time.Minute)(ctx, &coop.Job{})
					if err != nil {
						stopped.Add(1)
					}
					return ast.Bind("n", ast.Int(7)), err
				})
				if err != nil {
					say = append(say, ask.Reply(ast.No, "").With(ast.KeyWhy, ast.NL("en", err.Error())))
				} else if done {
					say = append(say, ask.Reply(ast.Tell, "", answer))
				}
			}
			return say
		}})
		r.say("(ask #a.1 @a>@b (x:count $n))")
		r.say("(ask #a.2 @a>@b (x:count $n))")
		r.say("(ask #a.3 @a>@b (riddle))") // answered without the rule
		r.say("(ask #a.4 @a>@b (x:count $n))")
		r.say("(retract #a.5 @a>@b ^a.2 :why (x:enough))")
		time.Sleep(time.Minute + time.Second)
		r.holds(1, "^a.1 {$n 7}")
		r.holds(1, "panic: oops")
		if began.Load() != 3 || stopped.Load() != 1 {
			r.Errorf("%d began and %d were stopped, want 3 and 1", began.Load(), stopped.Load())
		}
	})
}

func TestAnAgentIsWokenFromOutside(t *testing.T) {
	inRig(t, func(r *rig) {
		var rang atomic.Bool
		wake := make(chan coop.Conv)
		r.start(&coop.Agent{Name: "porch", Wake: wake, Rule: func(_ context.Context, c *coop.Conversation) []*ast.Message {
			if !rang.Load() || len(c.Messages()) > 0 {
				return nil
			}
			return []*ast.Message{ast.NewMessage(ast.Tell, "", "", ast.Everyone, ast.NewForm("home:ring"))}
		}})
		rang.Store(true)
		wake <- "" // no conversation's name
		wake <- rigConv
		synctest.Wait()
		r.holds(1, "(tell #porch.1 @porch>* (home:ring)")
	})
}
