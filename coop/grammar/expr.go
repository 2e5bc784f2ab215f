package grammar

import (
	"strconv"

	"github.com/aicl-go/aicl/vocab"
)

// An expr is the right side of a rule: a lit, class, seq, alt, repeat or *rule.
type expr interface{ isExpr() }

type (
	lit   string
	seq   []expr
	alt   []expr // in a token, an alternative comes before those that match a prefix of it
	class struct {
		ranges  string // pairs of ASCII characters, first and last
		negated bool
	}
	repeat struct {
		of       expr
		min, max int
	}
	// A rule has a name of lower-case letters, digits and hyphens. One that is made without gets a short one at the end.
	rule struct {
		name  string
		body  expr
		token bool // it is one atom, and a terminal in Lark
		part  bool // it is a token that many others hold, and that Lark writes once
	}
)

const unbounded = -1

func (lit) isExpr()    {}
func (seq) isExpr()    {}
func (alt) isExpr()    {}
func (class) isExpr()  {}
func (repeat) isExpr() {}
func (*rule) isExpr()  {}

func opt(e expr) expr          { return repeat{e, 0, 1} }
func star(e expr) expr         { return repeat{e, 0, unbounded} }
func plus(e expr) expr         { return repeat{e, 1, unbounded} }
func times(e expr, n int) expr { return repeat{e, n, n} }
func spaced(e expr) expr       { return seq{lit(" "), e} }
func in(ranges string) expr    { return class{ranges: ranges} }
func is(e expr) func() expr    { return func() expr { return e } }

// oneOf returns the class of the given characters.
func oneOf(chars string) class {
	var ranges []byte
	for i := range len(chars) {
		if last := len(ranges) - 1; last > 0 && ranges[last]+1 == chars[i] {
			ranges[last] = chars[i]
		} else {
			ranges = append(ranges, chars[i], chars[i])
		}
	}
	return class{ranges: string(ranges)}
}

func lits[S ~string](words ...S) alt {
	choices := make(alt, len(words))
	for i, word := range words {
		choices[i] = lit(word)
	}
	return choices
}

// shared returns a rule for e, so that its text stands once however often it is used.
func shared(e expr) *rule { return &rule{body: e} }

func sharedToken(e expr) *rule { return &rule{body: e, token: true} }

// A builder makes each rule once, when it is first asked for.
type builder struct {
	rules map[string]*rule
	made  map[ruleKey]*rule
	turn  *Turn // nil for the grammar of any drafts
	heads []string
}

func newBuilder() *builder { return &builder{rules: map[string]*rule{}, made: map[ruleKey]*rule{}} }

func (b *builder) rule(name string, body func() expr) *rule {
	r, ok := b.rules[name]
	if !ok {
		r = &rule{name: name}
		b.rules[name] = r
		r.body = body()
	}
	return r
}

// once returns the rule for key, which has no name.
func (b *builder) once(key ruleKey, body func() expr) *rule {
	r, ok := b.made[key]
	if !ok {
		r = new(rule)
		b.made[key] = r
		r.body = body()
	}
	return r
}

// A ruleKey is a word, with or without variables, or the text of a type.
type ruleKey struct {
	word *vocab.Word
	open bool
	typ  string
}

func (b *builder) token(name string, body func() expr) *rule {
	r := b.rule(name, body)
	r.token = true
	return r
}

func (b *builder) part(name string, body func() expr) *rule {
	r := b.token(name, body)
	r.part = true
	return r
}

// finish lists the rules that start uses, breadth first.
func (b *builder) finish(start expr) *Grammar {
	g := &Grammar{rules: []*rule{{name: "root", body: start}}}
	listed, unnamed := map[*rule]bool{}, 0
	for i := 0; i < len(g.rules); i++ {
		eachRule(g.rules[i].body, func(r *rule) {
			if !listed[r] {
				listed[r], g.rules = true, append(g.rules, r)
			}
			for ; r.name == ""; unnamed++ {
				if name := lower[unnamed%len(lower):][:1] + strconv.FormatInt(int64(unnamed/len(lower)), 36); b.rules[name] == nil {
					r.name = name
				}
			}
		})
	}
	return g
}

// eachRule visits the rules that e names itself.
func eachRule(e expr, visit func(*rule)) {
	var parts []expr
	switch e := e.(type) {
	case *rule:
		visit(e)
	case repeat:
		parts = []expr{e.of}
	case seq:
		parts = e
	case alt:
		parts = e
	}
	for _, part := range parts {
		eachRule(part, visit)
	}
}
