package codec

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

const fractionDigits = 6 // an instant is kept to the microsecond

// A moment holds the fields of a date or an instant as they were written.
type moment struct {
	year, month, day, hour, minute, second, micros int
	offsetHours, offsetMinutes                     int
	west                                           bool
}

// decimal returns the value of a few digits.
func decimal(digits string) int {
	n := 0
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// impossible says why m names no day or time, or returns "".
func (m moment) impossible() string {
	switch {
	case m.year < 1 || m.year > 9999:
		return "years go from 0001 to 9999"
	case m.month < 1 || m.month > 12:
		return "months go from 01 to 12, and the order is year, month, day"
	case m.hour > 23:
		return "hours go from 00 to 23; midnight is 00:00 of the next day"
	case m.minute > 59 || m.second > 59:
		return "minutes and seconds go from 00 to 59"
	case m.offsetHours > 23 || m.offsetMinutes > 59:
		return "an offset goes up to 23:59"
	}
	if last := time.Date(m.year, time.Month(m.month)+1, 0, 0, 0, 0, 0, time.UTC).Day(); m.day < 1 || m.day > last {
		return fmt.Sprintf("%s %d has the days 01 to %d", time.Month(m.month), m.year, last)
	}
	return ""
}

func (m moment) instant(text string, pos ast.Pos) (ast.Atom, *fault) {
	if why := m.impossible(); why != "" {
		return nil, syntaxFault(why, "the instant `%s` does not exist", text)
	}
	zone := time.UTC
	if offset := m.offsetHours*3600 + m.offsetMinutes*60; m.west && offset != 0 {
		zone = time.FixedZone("", -offset)
	} else if offset != 0 {
		zone = time.FixedZone("", offset)
	}
	return &ast.Instant{Pos: pos, Time: time.Date(m.year, time.Month(m.month), m.day, m.hour, m.minute, m.second, m.micros*1000, zone)}, nil
}

func dayOf(text string) moment {
	return moment{year: decimal(text[:4]), month: decimal(text[5:7]), day: decimal(text[8:10])}
}

func parseDate(text string, pos ast.Pos) (ast.Atom, *fault) {
	m := dayOf(text)
	if why := m.impossible(); why != "" {
		return nil, syntaxFault(why, "the date `%s` does not exist", text)
	}
	return &ast.Date{Pos: pos, Year: m.year, Month: time.Month(m.month), Day: m.day}, nil
}

// parseInstant reads YYYY-MM-DDThh:mm[:ss[.f…]] and then Z or ±hh:mm.
func parseInstant(text string, pos ast.Pos) (ast.Atom, *fault) {
	m := dayOf(text)
	m.hour, m.minute = decimal(text[11:13]), decimal(text[14:16])
	end := strings.LastIndexAny(text, "Z+-")
	if zone := text[end:]; zone != "Z" {
		m.west, m.offsetHours, m.offsetMinutes = zone[0] == '-', decimal(zone[1:3]), decimal(zone[4:])
	}
	seconds, fraction, _ := strings.Cut(strings.TrimPrefix(text[16:end], ":"), ".")
	kept := fraction[:min(len(fraction), fractionDigits)]
	m.second, m.micros = decimal(seconds), decimal(kept)
	for range fractionDigits - len(kept) {
		m.micros *= 10
	}
	instant, problem := m.instant(text, pos)
	if problem == nil && len(strings.TrimRight(fraction, "0")) > fractionDigits {
		problem = &fault{CodePrecisionLost, fmt.Sprintf("`%s` is kept as `%s`", diag.Shorten(text), instant), "an instant has six digits after the second at most"}
	}
	return instant, problem
}

// parseBasicInstant reads YYYYMMDDThhmm[ss] and then Z, ±h, ±hh, ±hmm or ±hhmm.
func parseBasicInstant(text string, pos ast.Pos) (ast.Atom, *fault) {
	end := strings.LastIndexAny(text, "Z+-")
	m := moment{
		year: decimal(text[:4]), month: decimal(text[4:6]), day: decimal(text[6:8]),
		hour: decimal(text[9:11]), minute: decimal(text[11:13]), second: decimal(text[13:end]),
		west: text[end] == '-', offsetHours: decimal(text[end+1:]),
	}
	if len(text[end+1:]) > 2 {
		m.offsetHours, m.offsetMinutes = m.offsetHours/100, m.offsetHours%100
	}
	return m.instant(text, pos)
}

// appendBasicInstant writes t, which has no fraction, as dense text does.
func appendBasicInstant(dst []byte, t time.Time) []byte {
	layout := "20060102T150405"
	if t.Second() == 0 {
		layout = "20060102T1504"
	}
	dst = t.AppendFormat(dst, layout)
	_, offset := t.Zone()
	switch {
	case offset == 0:
		return append(dst, 'Z')
	case offset < 0:
		dst, offset = append(dst, '-'), -offset
	default:
		dst = append(dst, '+')
	}
	dst = strconv.AppendInt(dst, int64(offset/3600), 10)
	if minutes := byte(offset / 60 % 60); minutes != 0 {
		dst = append(dst, '0'+minutes/10, '0'+minutes%10)
	}
	return dst
}
