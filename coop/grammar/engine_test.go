package grammar

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"
)

// A sampler writes random sentences. It takes optional parts less often as its budget runs out, so that it ends.
type sampler struct {
	random *rand.Rand
	out    strings.Builder
	budget int
}

func (g *Grammar) samples(seed uint64, count int) []string {
	sentences := make([]string, count)
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range sentences {
		s := sampler{random: random, budget: 20 + random.IntN(300)}
		s.write(g.rules[0])
		sentences[i] = s.out.String()
	}
	return sentences
}

func (s *sampler) write(e expr) {
	switch e := e.(type) {
	case lit:
		s.out.WriteString(string(e))
	case class:
		// Few letters, so that keys collide and words such as "true" and "PT1H" come up if they can.
		candidates := []rune("truefalsnPTHDEZ0123456789 _.-/:%^é東😀\u2028\x7f()[];")
		for r := candidates[s.random.IntN(len(candidates))]; ; r = rune(s.random.IntN(128)) {
			if e.has(r) {
				s.out.WriteRune(r)
				return
			}
		}
	case *rule:
		s.write(e.body)
	case seq:
		for _, part := range e {
			s.write(part)
		}
	case alt:
		if first, ok := e[0].(*rule); ok && first.name == "atom" && s.out.Len() > s.budget {
			e = e[:1] // a turn's terms nest without end
		}
		s.write(e[s.random.IntN(len(e))])
	case repeat:
		for n := 0; n < e.min || n != e.max && s.wantsMore(e); n++ {
			s.write(e.of)
		}
	}
}

func (s *sampler) wantsMore(e repeat) bool {
	if r, ok := e.of.(*rule); ok && e.max == 1 && len(r.name) <= 3 { // a key of a run
		return s.out.Len() < s.budget && s.random.IntN(12) == 0
	}
	return s.out.Len() < s.budget && s.random.IntN(2) == 0
}

func (c class) has(r rune) bool {
	for i := 0; i < len(c.ranges); i += 2 {
		if rune(c.ranges[i]) <= r && r <= rune(c.ranges[i+1]) {
			return !c.negated
		}
	}
	return c.negated
}

// A matcher finds all the places at which an expression can end.
type matcher struct {
	text string
	memo map[ruleAt][]int
}

type ruleAt struct {
	rule *rule
	at   int
}

func (g *Grammar) accepts(text string) bool { return matches(g.rules[0], text) }

func matches(e expr, text string) bool {
	return slices.Contains((&matcher{text, map[ruleAt][]int{}}).ends(e, 0), len(text))
}

func (m *matcher) ends(e expr, at int) []int {
	var ends []int
	switch e := e.(type) {
	case lit:
		if strings.HasPrefix(m.text[at:], string(e)) {
			ends = []int{at + len(e)}
		}
	case class:
		if r, size := utf8.DecodeRuneInString(m.text[at:]); size > 0 && e.has(r) {
			ends = []int{at + size}
		}
	case *rule:
		var known bool
		if ends, known = m.memo[ruleAt{e, at}]; !known {
			ends = m.ends(e.body, at)
			m.memo[ruleAt{e, at}] = ends
		}
	case seq:
		ends = []int{at}
		for _, part := range e {
			ends = m.step(part, ends)
		}
	case alt:
		for _, choice := range e {
			ends = append(ends, m.ends(choice, at)...)
		}
	case repeat:
		for n, reached := 0, []int{at}; len(reached) > 0; n, reached = n+1, m.step(e.of, reached) {
			if n >= e.min {
				ends = append(ends, reached...)
			}
			if n == e.max {
				break
			}
		}
	}
	return ends
}

func (m *matcher) step(e expr, starts []int) []int {
	var ends []int
	for _, at := range starts {
		ends = append(ends, m.ends(e, at)...)
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}
