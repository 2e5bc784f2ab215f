package english

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
)

// An idiom is how a form with a known head and number of arguments is said.
// A digit in braces stands for that argument.
type idiom struct {
	args int
	text string
}

var idioms = map[string]idiom{
	"=":         {2, "{0} equals {1}"},
	"!=":        {2, "{0} differs from {1}"},
	"<":         {2, "{0} is less than {1}"},
	"<=":        {2, "{0} is at most {1}"},
	">":         {2, "{0} is greater than {1}"},
	">=":        {2, "{0} is at least {1}"},
	"not":       {1, "it is not so that {0}"},
	"if":        {2, "if {0} then {1}"},
	"all":       {2, "for every {0}, {1}"},
	"some":      {2, "for some {0}, {1}"},
	"in":        {2, "{0} is in {1}"},
	"count":     {2, "the count of {0} is {1}"},
	"none":      {0, "none"},
	"nl":        {2, "{1} in language {0}"},
	"unk":       {1, "it does not know {0}"},
	"amb":       {2, "{0} could mean any of {1}"},
	"parse":     {1, "it cannot read {0}"},
	"ref":       {1, "{0}"},
	"status":    {2, "the status of {0} is {1}"},
	"tokenizer": {1, "the tokenizer is {0}"},
	"blob":      {1, "the attachment {0}"},

	"coop:goal":        {1, "the goal {0}"},
	"coop:plan":        {1, "the plan is {0}"},
	"coop:task":        {2, "task {0} of skill {1}"},
	"coop:from":        {1, "the result of task {0}"},
	"coop:artifact":    {1, "artifact {0}"},
	"coop:capability":  {1, "the skill {0} is on offer"},
	"coop:interrupted": {0, "the work was interrupted"},
	"coop:rule":        {2, "the rule {0} forbids it, saying {1}"},
	"coop:approval":    {2, "the rule {0} wants an approval, saying {1}"},
	"coop:unmet":       {1, "it is not known to hold that {0}"},
}

// timeIdioms stand in for idioms when an instant or a date is compared.
var timeIdioms = map[string]string{
	"<":  "{0} is before {1}",
	"<=": "{0} is no later than {1}",
	">":  "{0} is after {1}",
	">=": "{0} is no earlier than {1}",
}

// choiceIdioms stand in for idioms when the second argument lists alternatives.
var choiceIdioms = map[string]string{
	"in":  "{0} is either {1}",
	"amb": "{0} could mean either {1}",
}

// Phrase says a term on one line, safe to print on a terminal.
func Phrase(t ast.Term) string { return diag.Printable(phrase(t)) }

// phrase says t where nothing follows that could be taken for a part of it.
func phrase(t ast.Term) string {
	switch t := t.(type) {
	case *ast.Form:
		return form(t)
	case *ast.List:
		switch len(t.Items) {
		case 0:
			return "an empty list"
		case 1:
			return "a list of only " + operand(t.Items[0])
		}
		return wording.Series(operands(t.Items), "and")
	case *ast.Map:
		return entries(t)
	case *ast.Instant:
		return Instant(t.Time)
	case *ast.Duration:
		return duration(t)
	case ast.Atom:
		return t.String()
	}
	return ""
}

// operand says t inside another phrase: in brackets, if its end would otherwise be in doubt.
func operand(t ast.Term) string {
	if _, ok := t.(ast.Atom); ok {
		return phrase(t)
	}
	if f, ok := t.(*ast.Form); ok && len(f.Keys) == 0 && f.Conf == nil && (len(f.Args) == 0 || isPlainText(f) || isCitation(f) || !hasWords(f)) {
		return phrase(t)
	}
	return "(" + phrase(t) + ")"
}

func operands(terms []ast.Term) []string {
	said := make([]string, len(terms))
	for i, t := range terms {
		said[i] = operand(t)
	}
	return said
}

// hasWords reports whether f is put into English, and not quoted.
func hasWords(f *ast.Form) bool {
	known, ok := idioms[f.Head]
	return isJunction(f) || (ok && known.args == len(f.Args))
}

func isJunction(f *ast.Form) bool { return (f.Head == "and" || f.Head == "or") && len(f.Args) > 1 }

func isTime(t ast.Term) bool {
	switch t.(type) {
	case *ast.Instant, *ast.Date:
		return true
	}
	return false
}

// quote sets a sender's words apart, or (pay 5USD only if approved) would read as a condition.
func quote(words string) string { return "“" + words + "”" }

func isCitation(f *ast.Form) bool { return f.Head == "ref" && len(f.Args) == 1 }

// isPlainText reports whether f is free text whose language goes without saying: English, or undetermined.
func isPlainText(f *ast.Form) bool {
	language, _, ok := ast.AsNL(f)
	return ok && (language == "en" || language == "und")
}

func form(f *ast.Form) string {
	said := application(f)
	if len(f.Keys) > 0 {
		keys := make([]string, len(f.Keys))
		for i, field := range sorted(f.Keys) {
			keys[i] = field.Key + ": " + phrase(field.Value)
		}
		said += " (" + strings.Join(keys, "; ") + ")"
	}
	if f.Conf != nil {
		said += " (" + confidence(f.Conf) + ")"
	}
	return said
}

// application says a form's head and arguments.
func application(f *ast.Form) string {
	switch {
	case isPlainText(f):
		return operand(f.Args[1])
	case isJunction(f):
		return wording.Series(operands(f.Args), f.Head)
	case !hasWords(f):
		words := []string{f.Head}
		for _, arg := range f.Args {
			words = append(words, arg.String())
		}
		return quote(strings.Join(words, " "))
	case timeIdioms[f.Head] != "" && slices.ContainsFunc(f.Args, isTime):
		return fill(timeIdioms[f.Head], operands(f.Args)...)
	case f.Head == "coop:plan":
		if tasks, ok := f.Args[0].(*ast.List); ok && len(tasks.Items) > 0 {
			return fill(idioms[f.Head].text, wording.Series(operands(tasks.Items), "and"))
		}
	case choiceIdioms[f.Head] != "":
		if choices, ok := f.Args[1].(*ast.List); ok && len(choices.Items) > 1 {
			return fill(choiceIdioms[f.Head], operand(f.Args[0]), wording.Series(operands(choices.Items), "or"))
		}
	}
	return fill(idioms[f.Head].text, operands(f.Args)...)
}

func fill(text string, args ...string) string {
	var pairs []string
	for i, arg := range args {
		pairs = append(pairs, "{"+strconv.Itoa(i)+"}", arg)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func entries(m *ast.Map) string {
	if len(m.Entries) == 0 {
		return "an empty map"
	}
	said := make([]string, len(m.Entries))
	for i, entry := range m.Entries {
		said[i] = operand(entry.Key) + " is " + operand(entry.Value)
	}
	slices.Sort(said)
	return wording.Series(said, "and")
}

// sorted makes a sentence the same in every encoding, since the order of keys carries no meaning.
func sorted(keys ast.Fields) ast.Fields {
	return slices.SortedFunc(slices.Values(keys), func(a, b ast.Field) int { return strings.Compare(a.Key, b.Key) })
}
