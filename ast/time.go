package ast

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Instant is a moment with its offset from UTC: 2026-11-05T09:00+09:00.
// It is written to the microsecond.
type Instant struct {
	Pos  Pos
	Time time.Time
}

// AppendTo implements [Atom].
func (a *Instant) AppendTo(dst []byte) []byte {
	start, t := len(dst), a.Time.Truncate(time.Microsecond)
	dst = t.AppendFormat(dst, time.RFC3339Nano) // many times quicker than a layout of our own
	if t.Second() == 0 && t.Nanosecond() == 0 {
		seconds := start + bytes.IndexByte(dst[start:], 'T') + len("T15:04")
		return slices.Delete(dst, seconds, seconds+len(":00"))
	}
	return dst
}

// A Date is a day of the calendar, in no time zone: 2026-11-05.
type Date struct {
	Pos   Pos
	Year  int
	Month time.Month
	Day   int
}

// AppendTo implements [Atom].
func (a *Date) AppendTo(dst []byte) []byte {
	return time.Date(a.Year, a.Month, a.Day, 0, 0, 0, 0, time.UTC).AppendFormat(dst, time.DateOnly)
}

// A Duration is an ISO 8601 span of time, kept as it was written: PT30M.
type Duration struct {
	Pos  Pos
	Text string
}

// AppendTo implements [Atom].
func (a *Duration) AppendTo(dst []byte) []byte { return append(dst, a.Text...) }

// Length returns the span, with a day as 24 hours and at most the largest
// [time.Duration]. It is not ok if the span has months or years, whose length varies.
func (a *Duration) Length() (length time.Duration, ok bool) {
	rest, ok := strings.CutPrefix(a.Text, "P")
	if !ok {
		return 0, false
	}
	days, clock, _ := strings.Cut(rest, "T")
	parts := [...]struct {
		text   *string
		letter string
		unit   time.Duration // zero if it varies
	}{
		{&days, "Y", 0}, {&days, "M", 0}, {&days, "W", 7 * 24 * time.Hour}, {&days, "D", 24 * time.Hour},
		{&clock, "H", time.Hour}, {&clock, "M", time.Minute}, {&clock, "S", time.Second},
	}
	for _, part := range parts {
		digits, after, found := strings.Cut(*part.text, part.letter)
		if !found {
			continue
		}
		*part.text = after
		count, err := strconv.ParseFloat(digits, 64)
		if (err != nil && !math.IsInf(count, 1)) || (part.unit == 0 && count != 0) {
			return 0, false
		}
		if span := math.Round(count * float64(part.unit)); span >= float64(math.MaxInt64-length) {
			length = math.MaxInt64
		} else {
			length += time.Duration(span)
		}
	}
	return length, days == "" && clock == ""
}

// Span returns d in hours, minutes and seconds, such as PT1H30M. A negative span cannot be encoded.
func Span(d time.Duration) *Duration {
	if d < 0 {
		return &Duration{Text: d.String()}
	}
	text := "PT"
	if hours := d / time.Hour; hours > 0 {
		text += strconv.FormatInt(int64(hours), 10) + "H"
	}
	if minutes := d % time.Hour / time.Minute; minutes > 0 {
		text += strconv.FormatInt(int64(minutes), 10) + "M"
	}
	if seconds := d % time.Minute; seconds > 0 || d == 0 {
		text += strconv.FormatFloat(float64(seconds)/float64(time.Second), 'f', -1, 64) + "S"
	}
	return &Duration{Text: text}
}
