package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
)

// untilInterrupted returns a context that ends at Ctrl-C or SIGTERM. A second signal kills.
func untilInterrupted(c *cli.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	// Some wrappers, such as timeout(1), deliver one interruption twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(200*time.Millisecond, stop) })
	return ctx, stop
}

// outliveClosedPipe makes a write to a closed pipe an error, where it would end the process, until restore is called.
func outliveClosedPipe() (restore func()) {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGPIPE)
	return func() { signal.Stop(caught) }
}
