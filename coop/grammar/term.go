package grammar

import (
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// In the grammar of any drafts no rule is recursive, so that nothing nests too deep. A term's
// rules are repeated for each slot, and those of keys, which are many, only for each tier.
// A turn's grammar travels with each request, so it has one set of rules for all depths.
const (
	mostDepth     = 6 // forms and lists inside one another, counted anew in the value of a key or an entry
	mostTiers     = 5 // keys and entries inside one another's values
	anyOrderTiers = 2 // deeper than these, keys and entries are sorted
)

// A slot is where a term stands. Without a depth, it stands for all depths and tiers.
type slot struct {
	tier, depth int
	variables   bool
}

func factSlot() slot    { return slot{} }
func patternSlot() slot { return slot{variables: true} }

func (s slot) deeper() slot {
	if s.depth > 0 {
		s.depth++
	}
	return s
}

func (s slot) value() slot {
	if s.depth > 0 {
		s.tier, s.depth = s.tier+1, 1
	}
	return s
}

func (s slot) tierName(prefix string) string {
	switch {
	case s.depth > 0:
		return fmt.Sprintf("%s%d", prefix, s.tier)
	case s.variables:
		return "open-" + prefix
	}
	return prefix
}

func (s slot) name(prefix string) string {
	if s.depth == 0 {
		return s.tierName(prefix)
	}
	return fmt.Sprintf("%s-%d", s.tierName(prefix), s.depth)
}

func (b *builder) term(at slot) expr {
	return b.rule(at.name("term"), func() expr {
		choices := alt{b.atom()}
		if at.variables {
			choices = append(choices, b.variable())
		}
		if at.depth <= mostDepth {
			choices = append(choices, b.form(at), listOf(b.term(at.deeper())))
		}
		if at.tier < mostTiers {
			choices = append(choices, b.mapping(at))
		}
		return choices
	})
}

// listOf is a list of any number of items, with spaces between them.
func listOf(item expr) expr {
	return seq{lit("["), opt(seq{item, star(spaced(item))}), lit("]")}
}

func (b *builder) form(at slot) expr {
	return b.rule(at.name("form"), func() expr {
		forms := alt{seq{b.head(), star(spaced(b.term(at.deeper()))), b.formEnd(at)}}
		if at.tier < mostTiers {
			forms = append(forms, b.artifact(at))
		}
		if b.turn != nil {
			forms = append(forms, b.coreForms(at))
			words := b.turn.offeredWords()
			forms = slices.Concat(forms, b.wordForms(words, vocab.Fact, at), b.wordForms(words, vocab.Action, at))
		}
		return bracketed(forms)
	})
}

func bracketed(e expr) expr { return seq{lit("("), e, lit(")")} }

func (b *builder) head() expr {
	return b.rule("head", func() expr {
		if b.turn == nil {
			return alt{b.name(), b.rule("comparison", comparisons)}
		}
		return lits(b.heads...)
	})
}

// formEnd is a form's keys, with a confidence before or after them.
func (b *builder) formEnd(at slot) expr {
	return b.rule(at.tierName("tail"), func() expr {
		confidence := spaced(b.confidence())
		if at.tier >= mostTiers {
			return opt(confidence)
		}
		keys := b.keys(at)
		return opt(alt{seq{spaced(keys), opt(confidence)}, seq{confidence, opt(spaced(keys))}})
	})
}

func (b *builder) keys(at slot) expr {
	return b.rule(at.tierName("keys"), func() expr { return distinct(b.keyClasses(), b.term(at.value()), at.tier < anyOrderTiers) })
}

func (b *builder) mapping(at slot) expr {
	return b.rule(at.tierName("map"), func() expr {
		return seq{lit("{"), opt(distinct(b.entryClasses(), b.term(at.value()), at.tier < anyOrderTiers)), lit("}")}
	})
}

// artifact is what stands in the brackets of one. It has rules of its own because :type and :task start with the same letter.
func (b *builder) artifact(at slot) expr {
	return b.rule(at.tierName("artifact"), func() expr {
		value := b.term(at.value())
		var rest seq
		for _, key := range []string{"content", "data", "uri", "mime", "hash"} {
			rest = append(rest, opt(field(key, value)))
		}
		typ, task := field("type", value), field("task", value)
		return seq{lit("coop:artifact "), b.word(), alt{
			seq{alt{seq{typ, task}, seq{task, typ}}, rest},
			seq{rest[0], rest[1], rest[4], rest[3], task, typ, rest[2]}, // as the encoders sort them
		}}
	})
}

// field is a space, a key in its short or long spelling, and the value.
func field(key string, value expr) expr {
	spelt := alt{lit(":" + key)}
	if short, ok := ast.ShortKey(key); ok {
		spelt = append(spelt, lit(":"+short))
	}
	return seq{spaced(spelt), spaced(value)}
}

// shapedHeads are the core heads whose arguments a narrowed grammar fixes.
func shapedHeads() []string {
	return []string{"nl", "none", "ref", "status", "blob", "unk", "amb", "parse"}
}

// coreForms is what stands in their brackets.
func (b *builder) coreForms(at slot) expr {
	return b.rule(at.tierName("core"), func() expr {
		const hashDigits = 64
		forms := alt{b.nl(), lit("none"), b.doubt(), seq{
			lit("blob sha256:"), b.token("hash", is(times(in("09af"), hashDigits))),
			opt(field("bytes", b.integer())), opt(field("media", b.str())), opt(field(ast.KeyURI, b.str())),
		}}
		if ids := b.turn.recentIDs(); len(ids) > 0 {
			ref := b.rule("cited", is(seq{lit("ref #"), lits(ids...)}))
			status := lits("pending", "done", "failed", "unknown")
			if at.variables {
				status = append(status, b.variable())
			}
			forms = append(forms, ref, seq{lit("status "), bracketed(ref), spaced(status)})
		}
		return forms
	})
}

func (b *builder) nl() expr {
	return b.rule("nl", func() expr {
		language := b.token("language", is(seq{times(in("az"), 2), opt(seq{lit("-"), repeat{in("AZaz"), 2, 4}})}))
		return seq{lit("nl "), language, spaced(b.str())}
	})
}

// doubt stands in the brackets of a clar's body.
func (b *builder) doubt() expr {
	return b.rule("doubt", func() expr {
		return alt{
			seq{lit("unk "), b.atom()},
			seq{lit("amb "), b.atom(), spaced(listOf(b.atom()))},
			seq{lit("parse "), b.str()},
		}
	})
}

func isShaped(head string) bool { return slices.Contains(shapedHeads(), head) }
