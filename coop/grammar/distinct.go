package grammar

import (
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// A context-free grammar cannot compare words. To keep a key from coming twice,
// keys are put in classes by their first letter, and each class comes once.

// A keyClass is keys that equal none of another class.
type keyClass struct {
	name string
	keys expr
}

// keyClasses puts a short key in the class of the long key that it stands for.
func (b *builder) keyClasses() []keyClass {
	classes := []keyClass{{"0", b.token("key-0", is(seq{lit(":"), in("09__"), star(b.idChar())}))}}
	for i := range len(lower) {
		letter := lower[i : i+1]
		classes = append(classes, keyClass{letter, b.token("key-"+letter, func() expr {
			words := alt{seq{oneOf(upper[i:i+1] + letter), plus(b.idChar())}}
			if _, isShort := ast.LongKey(letter); !isShort {
				words = append(words, lit(letter))
			}
			for _, key := range ast.Abbreviations() {
				if strings.HasPrefix(key.Long, letter) {
					words = append(words, lit(key.Short))
				}
			}
			return seq{lit(":"), words}
		})})
	}
	return classes
}

// entryClasses are a map's keys: variables, symbols, agents, refs, strings and whole numbers.
func (b *builder) entryClasses() []keyClass {
	sigil, quote := oneOf("#$@"), lit(`"`)
	classes := []keyClass{{"0", b.token("entry-0", func() expr {
		return alt{b.integer(), seq{sigil, in("09__"), star(b.idChar())}, seq{quote, opt(seq{class{"\x00\x1f\"\"\\\\AZaz", true}, star(b.stringChar())}), quote}}
	})}}
	for i := range len(lower) {
		classes = append(classes, keyClass{lower[i : i+1], b.token("entry-"+lower[i:i+1], func() expr {
			initial := oneOf(upper[i:i+1] + lower[i:i+1])
			return alt{seq{opt(sigil), initial, star(b.idChar())}, seq{quote, initial, star(b.stringChar()), quote}}
		})})
	}
	return classes
}

// distinct is one or more keys with their values, no two of the same class.
//
// All orders would take a rule for each set of classes. So the first key is
// free, and those below it and those above it each follow as one run, rising or
// falling. That is every order of up to three keys, and sorted order for any number.
func (b *builder) distinct(at slot, kind string, classes []keyClass) expr {
	name := at.tierName(kind)
	return b.rule(name, func() expr {
		value := spaced(b.term(at.value()))
		// run is the classes from i to the nearer end of the list, in steps of step; outward says in which order.
		var run func(tag string, i, step int, outward bool) expr
		run = func(tag string, i, step int, outward bool) expr {
			if i < 0 || i >= len(classes) {
				return seq{}
			}
			return b.rule(name+"-"+tag+"-"+classes[i].name, func() expr {
				own, further := opt(seq{spaced(classes[i].keys), value}), run(tag, i+step, step, outward)
				if outward {
					return seq{own, further}
				}
				return seq{further, own}
			})
		}
		var choices alt
		for i, first := range classes {
			above := run("from", i+1, +1, true)
			if at.tier >= anyOrderTiers {
				choices = append(choices, seq{first.keys, value, above})
				continue
			}
			var rest expr
			switch i {
			case 0:
				rest = alt{above, run("down-to", i+1, +1, false)}
			case len(classes) - 1:
				rest = alt{run("up-to", i-1, -1, false), run("down-from", i-1, -1, true)}
			default:
				above = alt{above, run("down-to", i+1, +1, false)}
				below := alt{run("up-to", i-1, -1, false), run("down-from", i-1, -1, true)}
				rest = alt{seq{below, above}, seq{above, below}}
			}
			choices = append(choices, seq{first.keys, value, b.rule(name+"-after-"+first.name, is(rest))})
		}
		return choices
	})
}
