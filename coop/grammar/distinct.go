package grammar

import (
	"fmt"
	"slices"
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
func distinct(classes []keyClass, value expr, anyOrder bool) expr {
	value = shared(spaced(value))
	fields := make([]expr, len(classes))
	for i, class := range classes {
		fields[i] = opt(shared(seq{spaced(class.keys), value}))
	}
	upFrom, downTo := runs(fields)
	slices.Reverse(fields)
	downFrom, upTo := runs(fields)
	var choices alt
	for i, first := range classes {
		above, below := alt{upFrom[i+1], downTo[i+1]}, alt{upTo[len(classes)-i], downFrom[len(classes)-i]}
		var rest expr
		switch {
		case !anyOrder:
			rest = upFrom[i+1]
		case i == 0:
			rest = above
		case i == len(classes)-1:
			rest = below
		default:
			rest = eitherOrder(below, above)
		}
		choices = append(choices, seq{first.keys, value, rest})
	}
	return choices
}

// runs returns, for each i, the rule of parts[i:] in their order and that of the same in reverse.
func runs(parts []expr) (forward, backward []expr) {
	forward, backward = make([]expr, len(parts)+1), make([]expr, len(parts)+1)
	forward[len(parts)], backward[len(parts)] = seq{}, seq{}
	for i, part := range slices.Backward(parts) {
		forward[i], backward[i] = shared(seq{part, forward[i+1]}), shared(seq{backward[i+1], part})
	}
	return forward, backward
}

// A member is a key or an entry whose name is known, with its value.
type member struct {
	expr
	optional bool
}

// mostInAnyOrder is how many members can come in any order. Those before the last of these keep their places.
const mostInAnyOrder = 4

// members is one or more of list with spaces between them: each at most once, and all that are not optional.
func members(list []member) expr {
	indexes := make([]int, len(list))
	for i := range list {
		indexes[i], list[i].expr = i, shared(list[i].expr)
	}
	made := map[string]expr{}
	var oneOrMore func(left []int) expr
	oneOrMore = func(left []int) expr {
		key := fmt.Sprint(left)
		if len(left) == 1 {
			return list[left[0]].expr
		} else if made[key] != nil {
			return made[key]
		}
		starting := func(i int) expr {
			rest := slices.Concat(left[:i], left[i+1:])
			more := spaced(oneOrMore(rest))
			if !slices.ContainsFunc(rest, func(i int) bool { return !list[i].optional }) {
				more = opt(more)
			}
			return seq{list[left[i]].expr, more}
		}
		choices := alt{starting(0)}
		if len(left) <= mostInAnyOrder {
			for i := 1; i < len(left); i++ {
				choices = append(choices, starting(i))
			}
		} else if list[left[0]].optional {
			choices = append(choices, oneOrMore(left[1:]))
		}
		made[key] = shared(choices)
		return made[key]
	}
	return oneOrMore(indexes)
}
