package grammar

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// GBNF returns the grammar as llama.cpp and vLLM take it. Its start is "root".
func (g *Grammar) GBNF() string {
	var literals []string
	text := g.gbnf(func(text string) []string {
		literals = append(literals, text)
		return []string{quoted(text)}
	})
	// vLLM may hand it to llguidance, where a literal hides any other that it starts with.
	slices.Sort(literals)
	for i := 1; i < len(literals); i++ {
		if literals[i] != literals[i-1] && strings.HasPrefix(literals[i], literals[i-1]) {
			return g.gbnf(lexemes)
		}
	}
	return text
}

func (g *Grammar) gbnf(lit func(string) []string) string {
	gbnf := notation{and: " ", or: " | ", open: "(", lit: lit, rule: func(r *rule) string { return r.name }}
	var out strings.Builder
	for _, r := range g.rules {
		fmt.Fprintf(&out, "%s ::= %s\n", r.name, gbnf.write(r.body, inRule))
	}
	return out.String()
}

// Lark returns the grammar as llguidance (OpenAI, vLLM) and Python's lark take it.
// Its start is "start". It needs a lexer that follows the parser, as do those of
// llguidance and of lark's default, Earley.
func (g *Grammar) Lark() string {
	used := map[*rule]bool{}
	lark := notation{and: " ", or: "|", open: "(", lit: lexemes, rule: func(r *rule) string {
		used[r] = true
		return larkName(r)
	}}
	var rules, terminals strings.Builder
	for _, r := range g.rules {
		if !r.token {
			fmt.Fprintf(&rules, "%s: %s\n", larkName(r), lark.write(r.body, inRule))
		}
	}
	for _, r := range g.rules {
		if r.token && (used[r] || r.part) {
			fmt.Fprintf(&terminals, "%s: %s\n", larkName(r), lark.write(terminal(r.body), inRule))
		}
	}
	return rules.String() + terminals.String()
}

// terminal returns a token's body as regular expressions, around the parts that it names.
func terminal(e expr) expr {
	if !hasPart(e) {
		return regex(notation{or: "|", open: "(?:", lit: regexChars}.write(e, inRule))
	}
	each := func(parts []expr) (written []expr) {
		for _, part := range parts {
			written = append(written, terminal(part))
		}
		return written
	}
	switch e := e.(type) {
	case *rule:
		if !e.part {
			return terminal(e.body)
		}
	case repeat:
		return repeat{terminal(e.of), e.min, e.max}
	case seq:
		return seq(each(e))
	case alt:
		return alt(each(e))
	}
	return e
}

func hasPart(e expr) (has bool) {
	eachRule(e, func(r *rule) { has = has || r.part || hasPart(r.body) })
	return has
}

// A regex is the text of a regular expression.
type regex string

func (regex) isExpr() {}

func larkName(r *rule) string {
	switch name := strings.ReplaceAll(r.name, "-", "_"); {
	case r.token:
		return strings.ToUpper(name)
	case name == "root":
		return "start"
	default:
		return name
	}
}

// A notation writes expressions.
type notation struct {
	and, or, open string
	lit           func(string) []string // its parts, each of which a suffix would repeat whole
	rule          func(*rule) string    // nil writes a rule's body in its place
}

// A binding says how tightly the surroundings of an expression bind.
type binding int

const (
	inRule binding = iota
	inSequence
	inRepeat
)

func (n notation) write(e expr, around binding) string {
	switch e := e.(type) {
	case lit:
		parts := n.lit(string(e))
		return n.group(strings.Join(parts, n.and), around == inRepeat && len(parts) > 1)
	case regex:
		return "/" + string(e) + "/"
	case class:
		return e.String()
	case *rule:
		if n.rule == nil {
			return n.write(e.body, around)
		}
		return n.rule(e)
	case repeat:
		return n.group(n.write(e.of, inRepeat)+e.suffix(), around == inRepeat)
	case seq:
		return n.join(e, n.and, inSequence, around)
	case alt:
		return n.join(e, n.or, inRule, around)
	}
	return ""
}

func (n notation) join(parts []expr, separator string, own, around binding) string {
	if len(parts) == 1 {
		return n.write(parts[0], around)
	}
	var texts []string
	for _, part := range parts {
		if text := n.write(part, own); text != "" {
			texts = append(texts, text)
		}
	}
	return n.group(strings.Join(texts, separator), around > own)
}

func (n notation) group(text string, needed bool) string {
	if needed {
		return n.open + text + ")"
	}
	return text
}

func (r repeat) suffix() string {
	switch {
	case r.min == 0 && r.max == 1:
		return "?"
	case r.max == unbounded && r.min == 0:
		return "*"
	case r.max == unbounded:
		return "+"
	case r.min == r.max:
		return fmt.Sprintf("{%d}", r.min)
	}
	return fmt.Sprintf("{%d,%d}", r.min, r.max)
}

// String writes the class as both GBNF and regular expressions read it. GBNF has
// no escape for "-" or "^", so the one comes last and the other never first.
func (c class) String() string {
	var text, last string
	if c.negated {
		text = "^"
	}
	for i := 0; i < len(c.ranges); i += 2 {
		switch from, to := c.ranges[i], c.ranges[i+1]; {
		case from == '-' && to == '-':
			last = "-"
		case from == to:
			text += classChar(from)
		default:
			text += classChar(from) + "-" + classChar(to)
		}
	}
	return "[" + text + last + "]"
}

func classChar(c byte) string {
	switch {
	case c == '\\':
		return `\\`
	case c < ' ', c == '/': // a slash would end a Lark terminal
		return fmt.Sprintf(`\x%02x`, c)
	}
	return string(c)
}

func regexChars(text string) (chars []string) {
	for _, r := range text {
		chars = append(chars, strings.ReplaceAll(regexp.QuoteMeta(string(r)), "/", `\/`))
	}
	return chars
}

var lexeme = regexp.MustCompile(`[^][(){} \n]+|[][(){} \n]`)

// lexemes gives each bracket and space a literal of its own. llguidance takes the longest
// literal that can go on, and never goes back: "(status " would hide "(" "sale".
func lexemes(text string) []string {
	parts := lexeme.FindAllString(text, -1)
	for i, part := range parts {
		parts[i] = quoted(part)
	}
	return parts
}

func quoted(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`)
	return `"` + strings.ReplaceAll(text, "\n", `\n`) + `"`
}
