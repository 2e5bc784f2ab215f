package english

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/wording"
)

// A clause says one of a message's keys.
type clause struct {
	key string
	say func(ast.Term) string
}

// The clauses, in the order in which they are said. Those of the envelope end the sentence.
var (
	contentClauses = []clause{
		{ast.KeyGloss, after("meaning ")},
		{ast.KeyArgs, parameters},
		{ast.KeyRet, after("giving ")},
		{ast.KeyURI, after("described at ")},
		{ast.KeyPart, part},
		{ast.KeyIf, after("only if ")},
		{ast.KeyBy, after("due by ")},
		{ast.KeyEta, after("expecting to finish within ")},
		{ast.KeyCode, after("with the code ")},
		{ast.KeyWhy, reason},
		{ast.KeySrc, evidence},
		{ast.KeyDigest, after("bound to the digest ")},
	}
	envelopeClauses = []clause{
		{ast.KeyConv, after("in conversation ")},
		{ast.KeyAt, after("sent ")},
		{ast.KeySig, func(ast.Term) string { return "with a signature that is not checked here" }},
	}
)

// qualifiers says m's keys and its confidence.
func qualifiers(m *ast.Message) []string {
	said := appendClauses(nil, m, contentClauses)
	for _, field := range sorted(m.Keys) {
		says := func(c clause) bool { return c.key == field.Key }
		if !slices.ContainsFunc(contentClauses, says) && !slices.ContainsFunc(envelopeClauses, says) {
			said = append(said, "with "+quote(field.Key)+" set to "+operand(field.Value))
		}
	}
	if m.Conf != nil {
		said = append(said, confidence(m.Conf))
	}
	return appendClauses(said, m, envelopeClauses)
}

func appendClauses(said []string, m *ast.Message, clauses []clause) []string {
	for _, c := range clauses {
		switch value := m.Keys.Get(c.key); {
		case value == nil:
		case c.key == ast.KeyBy && m.Act == ast.Prop: // it bounds the acceptance, not what is proposed
			said = append(said, "open to acceptance until "+phrase(value))
		default:
			said = append(said, c.say(value))
		}
	}
	return said
}

func after(words string) func(ast.Term) string {
	return func(t ast.Term) string { return words + phrase(t) }
}

func evidence(t ast.Term) string {
	if isNone(t) {
		return "citing no evidence"
	}
	if list, ok := t.(*ast.List); ok && len(list.Items) == 1 {
		if _, ok := ast.AsRef(list.Items[0]); ok {
			t = list.Items[0]
		}
	}
	return "citing as evidence " + phrase(t)
}

func isNone(t ast.Term) bool {
	f, ok := t.(*ast.Form)
	return ok && f.Head == "none" && len(f.Args) == 0 && len(f.Keys) == 0 && f.Conf == nil
}

func parameters(t ast.Term) string {
	if list, ok := t.(*ast.List); ok {
		return "taking " + cmp.Or(wording.Series(operands(list.Items), "and"), "nothing")
	}
	return "taking " + operand(t)
}

func part(t ast.Term) string {
	if list, ok := t.(*ast.List); ok && len(list.Items) == 2 {
		return "as part " + operand(list.Items[0]) + " of " + operand(list.Items[1])
	}
	return "as part " + operand(t)
}

func reason(t ast.Term) string {
	if _, ok := ast.AsForm(t, "ref"); ok {
		return "because of " + phrase(t)
	}
	return "for the reason: " + phrase(t)
}

func confidence(c *ast.Confidence) string {
	const digits = 12 // hides the noise of multiplying a binary fraction
	percent, _ := strconv.ParseFloat(strconv.FormatFloat(100*c.Value, 'g', digits, 64), 64)
	return "with " + strconv.FormatFloat(percent, 'f', -1, 64) + "% confidence"
}
