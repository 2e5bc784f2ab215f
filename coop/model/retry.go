package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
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
		// A server that was there a moment ago may be starting again.
		transient := errors.Is(err, errDropped) || attempt > 1 && errors.Is(err, errUnreachable)
		if err == nil {
			if transient, err = c.judge(r); err == nil {
				return r.body, nil
			}
		}
		if !transient {
			return nil, err
		}
		if attempt == maxAttempts {
			return nil, fmt.Errorf("%w; gave up after %d attempts", err, attempt)
		}
		wait, asked := r.askedWait(c.clock.Now())
		if !asked {
			wait = backoff(attempt)
		}
		if wait > maxWait {
			return nil, fmt.Errorf("%w; the server asks to wait %v, longer than the limit of %v", err, wait.Round(time.Second), maxWait)
		}
		c.log.WarnContext(ctx, "retrying a model call", "error", err, "attempt", attempt, "wait", wait)
		select {
		case <-c.clock.After(wait):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w while waiting to retry after %w", ctx.Err(), err)
		}
	}
}

// judge returns the error that r holds, if any, and whether the same request may yet succeed.
func (c *client) judge(r response) (transient bool, err error) {
	f, status, failed := hiddenFault(r.body)
	if r.status != http.StatusOK {
		f, status = readFault(r.body, 0), r.status
	} else if !failed {
		return false, nil
	}
	f.message = cmp.Or(f.message, string(r.body))
	err = c.statusError(status, f)
	if errors.Is(err, ErrContextFull) || errors.Is(err, ErrDenied) || f.says(noCredit) || r.header.Get("X-Should-Retry") == "false" {
		return false, err
	}
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500, err
}

// backoff takes up to a quarter off at random, so that agents that failed together do not return together.
func backoff(attempt int) time.Duration {
	wait := firstWait << (attempt - 1)
	return wait - rand.N(wait/4)
}

var (
	// waitMember is Gemini's "retryDelay": "37s", or seconds under a gateway's name. It may stand escaped in a gateway's string.
	waitMember = regexp.MustCompile(`(?i)"retry[_-]?(?:delay|after(?:_seconds)?)\\?"\s*:\s*\\?"?([\d.]+)`)
	// waitPhrase is OpenAI's and Groq's "try again in 1m3.5s", or Azure's "retry after 20 seconds".
	waitPhrase = regexp.MustCompile(`(?i)(?:try again|retry) (?:in|after) (?:((?:[\d.]+(?:ms|h|m|s))+)\b|([\d.]+) ?(millisecond|sec|min|hour))`)
	// resetMember is OpenRouter's time, in milliseconds since 1970.
	resetMember = regexp.MustCompile(`(?i)"x-ratelimit-reset"\s*:\s*"?(\d{13})\b`)
)

// askedWait returns how long the server asks to be left alone: in a header, or else in its error.
func (r response) askedWait(now time.Time) (wait time.Duration, ok bool) {
	if wait, ok := scaled(cmp.Or(r.header.Get("Retry-After-Ms"), r.header.Get("X-Ms-Retry-After-Ms")), time.Millisecond); ok {
		return wait, true
	}
	if wait, ok := scaled(r.header.Get("Retry-After"), time.Second); ok {
		return wait, true
	}
	if date, err := http.ParseTime(r.header.Get("Retry-After")); err == nil {
		return max(date.Sub(now), 0), true
	}
	if wait, ok := waitInBody(string(r.body), now); ok {
		return wait, true
	}
	for _, limit := range []string{"Requests", "Tokens"} {
		reset, err := time.ParseDuration(r.header.Get("X-Ratelimit-Reset-" + limit))
		if left := r.header.Get("X-Ratelimit-Remaining-" + limit); err == nil && (left == "0" || left == "") {
			wait, ok = max(wait, reset), true
		}
	}
	return wait, ok
}

// waitInBody returns the longest wait that body names, as Gemini rounds one of its two down.
func waitInBody(body string, now time.Time) (wait time.Duration, ok bool) {
	if parts := waitMember.FindStringSubmatch(body); parts != nil {
		wait, ok = scaled(parts[1], time.Second)
	}
	if parts := waitPhrase.FindStringSubmatch(body); parts != nil {
		units := map[string]string{"millisecond": "ms", "sec": "s", "min": "m", "hour": "h"}
		if said, err := time.ParseDuration(parts[1] + parts[2] + units[strings.ToLower(parts[3])]); err == nil {
			wait, ok = max(wait, said), true
		}
	}
	if parts := resetMember.FindStringSubmatch(body); parts != nil {
		at, _ := strconv.ParseInt(parts[1], 10, 64) // 13 digits
		wait, ok = max(wait, time.UnixMilli(at).Sub(now)), true
	}
	return wait, ok
}

// scaled reads a number of units that is not negative.
func scaled(number string, unit time.Duration) (time.Duration, bool) {
	const most = 1 << 32 // keeps the product in range
	count, err := strconv.ParseFloat(number, 64)
	if (err == nil || errors.Is(err, strconv.ErrRange)) && count >= 0 {
		return time.Duration(min(count, most) * float64(unit)), true
	}
	return 0, false
}
