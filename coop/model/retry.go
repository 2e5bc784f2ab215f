package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	maxAttempts = 4
	firstWait   = 500 * time.Millisecond // doubles with each attempt
	maxWait     = time.Minute            // a server that asks for longer is given up on at once
)

func (c *client) sendWithRetries(ctx context.Context, call call) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		r, err := c.send(ctx, call)
		if err != nil || r.status == http.StatusOK {
			return r.body, err
		}
		if !isTransient(r.status) {
			return nil, c.statusError(r)
		}
		if attempt == maxAttempts {
			return nil, fmt.Errorf("%w; gave up after %d attempts", c.statusError(r), attempt)
		}
		wait, asked := retryAfter(r.header.Get("Retry-After"), c.clock.Now())
		if !asked {
			wait = backoff(attempt)
		}
		if wait > maxWait {
			return nil, fmt.Errorf("%w; the server asks to wait %v, longer than the limit of %v", c.statusError(r), wait.Round(time.Second), maxWait)
		}
		c.log.WarnContext(ctx, "retrying a model call", "status", r.status, "attempt", attempt, "wait", wait)
		select {
		case <-c.clock.After(wait):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w while waiting to retry after %w", ctx.Err(), c.statusError(r))
		}
	}
}

func isTransient(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
}

// backoff takes up to a quarter off at random, so that agents that failed together do not return together.
func backoff(attempt int) time.Duration {
	wait := firstWait << (attempt - 1)
	return wait - rand.N(wait/4)
}

// retryAfter reads a Retry-After header, which holds seconds or a date.
func retryAfter(value string, now time.Time) (wait time.Duration, ok bool) {
	const mostSeconds = 1 << 32 // keeps the product in range
	if seconds, err := strconv.ParseFloat(value, 64); (err == nil || errors.Is(err, strconv.ErrRange)) && seconds >= 0 {
		return time.Duration(min(seconds, mostSeconds) * float64(time.Second)), true
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(date.Sub(now), 0), true
	}
	return 0, false
}
