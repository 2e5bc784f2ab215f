package english

import (
	"strconv"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/wording"
)

// Instant returns t in its own offset, such as "2026-11-05 09:00 UTC+09:00".
func Instant(t time.Time) string {
	said := t.Format("2006-01-02 15:04")
	if seconds := t.Format(":05.999999"); seconds != ":00" {
		said += seconds
	}
	return said + " UTC" + strings.TrimPrefix(t.Format("Z07:00"), "Z")
}

// Span returns d roughly, in its two largest units, such as "2h 5m".
func Span(d time.Duration) string {
	if d < 0 {
		return "-" + Span(d.Abs())
	}
	units := [...]struct {
		length time.Duration
		letter string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}}
	for i, unit := range units {
		if d < unit.length {
			continue
		}
		said := strconv.FormatInt(int64(d/unit.length), 10) + unit.letter
		if rest := d % unit.length; i+1 < len(units) && rest >= units[i+1].length {
			said += " " + strconv.FormatInt(int64(rest/units[i+1].length), 10) + units[i+1].letter
		}
		return said
	}
	return "0s"
}

// duration spells an ISO 8601 span out part by part, since months and years have no fixed length.
func duration(d *ast.Duration) string {
	nouns := map[rune]string{'Y': "year", 'M': "month", 'W': "week", 'D': "day", 'H': "hour", 'S': "second"}
	var parts []string
	start := 0
	for i, r := range d.Text {
		switch {
		case r == 'T':
			nouns['M'] = "minute"
		case nouns[r] != "":
			parts = append(parts, wording.Count(d.Text[start:i], nouns[r]))
		case r != 'P':
			continue
		}
		start = i + 1
	}
	return strings.Join(parts, " ")
}
