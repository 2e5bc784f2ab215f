package llm

import (
	"context"
	"errors"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
)

func (run *session) checkRoom(messages int) error {
	if run.log.Len()+messages > run.budget {
		return coop.OverLimit("messages", ast.Int(int64(run.budget)))
	}
	return nil
}

// deadlock returns what is wrong, if anything, with a talk in which neither side is due.
func (run *session) deadlock() error {
	if open := run.log.Open(); len(open) > 0 {
		return coop.Failf(ast.FailConflict, "each side waits for the other, with %s open", listRequests(open))
	}
	return nil
}

func interruption(ctx context.Context) *coop.Failure {
	if failure, ok := errors.AsType[*coop.Failure](context.Cause(ctx)); ok {
		return failure
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return coop.Failf(ast.FailTimeout, "the talk's deadline has passed")
	}
	return coop.Failf(ast.FailInternal, "the talk was interrupted")
}

// closeDown has the speaker withdraw its requests, fail those that it owes, and
// end. The latest goes first, since withdrawing a counter reopens what it answered.
func (run *session) closeDown(failure *coop.Failure) error {
	for open := run.log.Open(); len(open) > 0; open = run.log.Open() {
		latest := open[len(open)-1]
		closer := &ast.Message{Act: ast.Fail, ReplyTo: latest.ID}
		switch {
		case latest.From == run.speaker.Name:
			closer.Act = ast.Retract
		case latest.Act == ast.Prop:
			closer.Act = ast.Rej
		case latest.Act == ast.Unsub:
			closer.Act = ast.Ok
		}
		if _, err := run.compose(run.speaker, explained(closer, failure)); err != nil {
			return err
		}
		if entry, _ := run.log.At(latest.N); !entry.Closed && !entry.Retracted {
			break // it cannot be closed from this side
		}
	}
	_, err := run.compose(run.speaker, explained(&ast.Message{Act: ast.End}, failure))
	return err
}

func explained(m *ast.Message, failure *coop.Failure) *ast.Message {
	if m.Act == ast.Fail || m.Act == ast.End {
		m = m.With(ast.KeyCode, ast.Sym(string(failure.Code)))
	}
	return m.With(ast.KeyWhy, failure.Why)
}
