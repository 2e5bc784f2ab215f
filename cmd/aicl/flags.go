package main

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

// A durationFlag takes seconds, or a duration as AICL or Go writes it.
type durationFlag struct{ *cli.StringFlag }

// durationOption returns the value of a durationFlag, which is zero if it has none.
func durationOption(c *cli.Context, flag string) time.Duration {
	length, _ := parseDuration(c.String(flag)) // checkValue has passed it
	return length
}

func parseDuration(text string) (length time.Duration, ok bool) {
	const century = 100 * 365 * 24 * time.Hour
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		return time.Duration(min(seconds, century.Seconds()) * float64(time.Second)), seconds >= 0
	}
	term, _ := codec.ParseTerm(text)
	if duration, ok := term.(*ast.Duration); ok {
		return duration.Length()
	}
	length, err := time.ParseDuration(text)
	return length, err == nil && length >= 0
}

// checkAgentName refuses a name that no agent can have, and quotes it as it was typed.
func checkAgentName(name ast.Name, typed string) error {
	if !codec.ValidName(name) {
		return usagef("%q is not an agent's name, which has ASCII letters, digits and _ . : / - only", typed)
	}
	return nil
}

// without takes the named flags out of a shared set, for a command that has no use for them.
func without(flags []cli.Flag, names ...string) []cli.Flag {
	return slices.DeleteFunc(flags, func(f cli.Flag) bool { return slices.Contains(names, f.Names()[0]) })
}

// checkValue says what a flag takes, where the flag parser would only say that value is wrong.
func checkValue(flag cli.Flag, spelt, value string) error {
	switch flag.(type) {
	case *cli.IntFlag:
		if _, err := strconv.ParseInt(value, 0, strconv.IntSize); err != nil {
			return usagef("%s takes a whole number, not %q", spelt, value)
		}
	case *cli.Float64Flag:
		if number, err := strconv.ParseFloat(value, 64); err != nil || math.IsNaN(number) {
			return usagef("%s takes a number, not %q", spelt, value)
		}
	case *cli.BoolFlag:
		if _, err := strconv.ParseBool(value); err != nil {
			return usagef("%s takes no value, or true or false, not %q", spelt, value)
		}
	case durationFlag:
		if _, ok := parseDuration(value); !ok {
			return usagef("%s is a duration, such as 90 (seconds), 1m30s or PT1M30S, not %q", spelt, value)
		}
	}
	return nil
}

// The library's help spells each list flag twice, and gives each switch the default "false".
func init() {
	stock := cli.FlagStringer
	cli.FlagStringer = func(flag cli.Flag) string {
		names, usage, _ := strings.Cut(stock(flag), "\t")
		names, _, _ = strings.Cut(names, " [ ")
		return names + "\t" + strings.TrimSuffix(usage, " (default: false)")
	}
}
