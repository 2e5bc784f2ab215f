package grammar

import (
	"slices"
	"strings"
)

// Each atom here is a part of its class in grammar/AICLLexer.g4: the part that always has a value.

const (
	mostDigits         = 40 // on each side of the point; with two in the exponent, no float overflows
	mostExponentDigits = 2

	upper   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower   = "abcdefghijklmnopqrstuvwxyz"
	digits  = "0123456789"
	idChars = digits + upper + "_" + lower + ".:-/"
)

func digit() expr { return in("09") }

func (b *builder) idChar() expr { return b.part("id-char", is(oneOf(idChars))) }

func (b *builder) id() expr {
	return b.token("id", is(seq{in("09AZ__az"), star(b.idChar())}))
}

// word is a symbol, and also what has a symbol's shape: true, false, null and durations.
func (b *builder) word() expr {
	return b.token("word", is(seq{in("AZ__az"), star(b.idChar())}))
}

// name is a symbol that can be a head: no boolean, null, duration or single capital.
func (b *builder) name() expr {
	return b.token("name", func() expr {
		rest := star(b.idChar())
		return alt{
			b.except("_"+lower, false, "true", "false", "null"),
			seq{in("AOQZ"), plus(b.idChar())},
			seq{lit("P"), in("ASUZ__az"), rest},
		}
	})
}

// except returns the runs of id characters that start with one of first and are
// none of words. With empty set, the empty run is one unless it is among words.
func (b *builder) except(first string, empty bool, words ...string) expr {
	var choices alt
	others := first
	for i := range len(first) {
		var rests []string
		for _, word := range words {
			if rest, ok := strings.CutPrefix(word, first[i:i+1]); ok {
				rests = append(rests, rest)
			}
		}
		if rests != nil {
			choices = append(choices, seq{lit(first[i : i+1]), b.except(idChars, true, rests...)})
			others = strings.Replace(others, first[i:i+1], "", 1)
		}
	}
	if others != "" {
		choices = append(choices, seq{oneOf(others), star(b.idChar())})
	}
	if empty && !slices.Contains(words, "") {
		return opt(choices)
	}
	return choices
}

func comparisons() expr { return lits("<=", ">=", "!=", "=", "<", ">") }

func (b *builder) integer() expr {
	return b.token("integer", is(alt{seq{in("19"), repeat{digit(), 0, mostDigits - 1}}, lit("0")}))
}

func fraction() expr { return opt(seq{lit("."), repeat{digit(), 1, mostDigits}}) }

// unit is kept from making its quantity read as another atom: 5e3e2, 20270101T0900Z.
func unit() expr {
	const unitChars = "AZaz%%//^^"
	rest := star(in("09" + unitChars))
	return alt{seq{in("ADFSUZadfz%%"), rest}, seq{oneOf("ETe"), opt(seq{in(unitChars), rest})}}
}

// amount is a number or a quantity.
func (b *builder) amount() expr {
	return b.token("amount", func() expr {
		exponent := seq{oneOf("Ee"), opt(oneOf("+-")), repeat{digit(), 1, mostExponentDigits}}
		return seq{opt(lit("-")), b.integer(), fraction(), opt(exponent), opt(unit())}
	})
}

// day is a day that exists, with sep between its parts.
func day(sep string) expr {
	year := alt{seq{in("19"), times(digit(), 3)}, seq{lit("0"), in("19"), digit(), digit()}, seq{lit("00"), in("19"), digit()}, seq{lit("000"), in("19")}}
	byFour := alt{seq{lit("0"), oneOf("48")}, seq{oneOf("2468"), oneOf("048")}, seq{oneOf("13579"), oneOf("26")}}
	leapYear := alt{seq{digit(), digit(), byFour}, seq{byFour, lit("00")}}
	monthAndDay := alt{
		seq{alt{seq{lit("0"), in("19")}, seq{lit("1"), in("02")}}, text(sep), alt{seq{lit("0"), in("19")}, seq{lit("1"), digit()}, seq{lit("2"), in("08")}}},
		seq{alt{seq{lit("0"), in("1139")}, seq{lit("1"), in("02")}}, text(sep), lits("29", "30")},
		seq{alt{seq{lit("0"), oneOf("13578")}, seq{lit("1"), oneOf("02")}}, lit(sep + "31")},
	}
	return alt{seq{year, text(sep), monthAndDay}, seq{leapYear, lit(sep + "02" + sep + "29")}}
}

// text is a literal that may be empty.
func text(s string) expr {
	if s == "" {
		return seq{}
	}
	return lit(s)
}

func (b *builder) date() expr { return b.token("date", is(day("-"))) }

func (b *builder) instant() expr {
	return b.token("instant", func() expr {
		const fractionDigits = 6
		hour := b.token("hour", is(alt{seq{in("01"), digit()}, seq{lit("2"), in("03")}}))
		sixty := b.token("sixty", is(seq{in("05"), digit()}))
		seconds := seq{lit(":"), sixty, opt(seq{lit("."), repeat{digit(), 1, fractionDigits}})}
		return alt{
			seq{b.date(), lit("T"), hour, lit(":"), sixty, opt(seconds), alt{lit("Z"), seq{oneOf("+-"), hour, lit(":"), sixty}}},
			seq{day(""), lit("T"), hour, sixty, opt(sixty), alt{lit("Z"), seq{oneOf("+-"), alt{seq{hour, sixty}, seq{digit(), sixty}, hour, digit()}}}},
		}
	})
}

func (b *builder) duration() expr {
	return b.token("duration", func() expr {
		part := func(unit string) expr { return seq{b.integer(), lit(unit)} }
		clock := seq{lit("T"), alt{seq{part("H"), opt(part("M")), opt(part("S"))}, seq{part("M"), opt(part("S"))}, part("S")}}
		return seq{lit("P"), alt{seq{part("D"), opt(clock)}, part("W"), clock}}
	})
}

// stringChar is a character of a string, or an escape that is no lone surrogate.
func (b *builder) stringChar() expr {
	return b.part("char", func() expr {
		hex := b.hexDigit()
		unicode := alt{
			seq{in("09ACEFacef"), times(hex, 3)},
			seq{oneOf("Dd"), in("07"), hex, hex},
			seq{oneOf("Dd"), in("89ABab"), hex, hex, lit(`\u`), oneOf("Dd"), in("CFcf"), hex, hex},
		}
		return alt{class{"\x00\x1f\"\"\\\\", true}, seq{lit(`\`), alt{oneOf(`bfnrt/\`), lit(`"`), seq{lit("u"), unicode}}}}
	})
}

func (b *builder) hexDigit() expr { return b.token("hex", is(in("09AFaf"))) }

func (b *builder) str() expr {
	return b.token("string", is(seq{lit(`"`), star(b.stringChar()), lit(`"`)}))
}

func (b *builder) confidence() expr {
	return b.token("confidence", is(seq{lit("~"), alt{seq{lit("0"), opt(seq{lit("."), repeat{digit(), 1, 15}})}, seq{lit("1"), opt(lit(".0"))}}}))
}

func (b *builder) agent() expr    { return b.token("agent", is(seq{lit("@"), b.id()})) }
func (b *builder) ref() expr      { return b.token("ref", is(seq{lit("#"), b.id()})) }
func (b *builder) variable() expr { return b.token("variable", is(seq{lit("$"), b.id()})) }

// atom leaves out routes and replies, which would be read as a header, and keywords, which would be read as keys.
func (b *builder) atom() expr {
	return b.rule("atom", func() expr {
		atoms := alt{b.word(), b.amount(), b.str(), b.instant(), b.date(), b.agent(), b.ref(), b.rule("comparison", comparisons)}
		if b.turn != nil {
			atoms = append(atoms, lits(b.turn.foreignForms()...)...)
		}
		return atoms
	})
}
