package vocab

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

const (
	calcPrefix = "calc:"
	keyWhere   = "where"
	many       = math.MaxInt
)

// An operator is a head that the language itself evaluates.
type operator struct {
	fewest, most int // arguments
	usage        string
	binds        bool
}

var operators = map[string]*operator{
	"and":   {0, many, "(and P…)", false},
	"or":    {0, many, "(or P…)", false},
	"not":   {1, 1, "(not P)", false},
	"if":    {2, 3, "(if P Q) or (if P A B)", false},
	"=":     {2, 2, "(= X Y)", false},
	"!=":    {2, 2, "(!= X Y)", false},
	"<":     {2, 2, "(< X Y)", false},
	"<=":    {2, 2, "(<= X Y)", false},
	">":     {2, 2, "(> X Y)", false},
	">=":    {2, 2, "(>= X Y)", false},
	"in":    {2, 2, "(in X LIST)", false},
	"count": {1, 1, "(count LIST)", false},
	"all":   {2, 2, "(all $x (if (in $x LIST) P))", true},
	"some":  {2, 2, "(some $x (and (in $x LIST) P))", true},

	"calc:add":     {2, many, "(calc:add X Y…)", false},
	"calc:sub":     {2, 2, "(calc:sub X Y)", false},
	"calc:sum":     {1, 1, "(calc:sum LIST)", false},
	"calc:mul":     {2, many, "(calc:mul X Y…)", false},
	"calc:div":     {2, 2, "(calc:div X Y)", false},
	"calc:get":     {2, many, "(calc:get X KEY…)", false},
	"calc:each":    {3, 3, "(calc:each $x LIST EXPR :where P)", true},
	"calc:matches": {2, 2, `(calc:matches TEXT "RE2")`, false},
	"calc:within":  {2, 2, "(calc:within PATH FOLDER)", false},
	"calc:now":     {0, 0, "(calc:now)", false},
	"calc:earlier": {2, 2, "(calc:earlier PATTERN EXPR)", true},
}

func operatorNames() []string { return slices.Sorted(maps.Keys(operators)) }

// calcNames returns the operators in calc:, without the prefix that would make all look alike.
func calcNames() (names []string) {
	for _, head := range operatorNames() {
		if name, ok := strings.CutPrefix(head, calcPrefix); ok {
			names = append(names, name)
		}
	}
	return names
}

func isCalc(head string) bool { return strings.HasPrefix(head, calcPrefix) }

// IsOperator reports whether head is one of logic, a comparison, in, count, or in calc:.
func IsOperator(head string) bool { return isCalc(head) || operators[head] != nil }

// IsComparison reports whether head is =, !=, <, <=, > or >=.
func IsComparison(head string) bool {
	switch head {
	case "=", "!=", "<", "<=", ">", ">=":
		return true
	}
	return false
}

// ShapeFault says why f is a calc: form that is no operator or has a wrong number of arguments. Otherwise it returns "".
func ShapeFault(f *ast.Form) string {
	if !isCalc(f.Head) {
		return ""
	}
	if op := operators[f.Head]; op != nil {
		return op.countFault(f)
	}
	fault := diag.Shorten(f.Head) + " is no operator"
	if question := diag.DidYouMean(strings.TrimPrefix(f.Head, calcPrefix), calcNames(), calcPrefix); question != "" {
		fault += "; " + question
	}
	return fault
}

func (op *operator) takes(n int) bool { return op.fewest <= n && n <= op.most }

func (op *operator) countFault(f *ast.Form) string {
	if op.takes(len(f.Args)) {
		return ""
	}
	want := fmt.Sprintf("%d arguments", op.fewest)
	switch {
	case op.most == many:
		want = "at least " + want
	case op.most > op.fewest:
		want = fmt.Sprintf("%d or %d arguments", op.fewest, op.most)
	case op.most == 1:
		want = "1 argument"
	}
	return fmt.Sprintf("%s takes %s, but has %d", f.Head, want, len(f.Args))
}

func firstVariable(f *ast.Form) (*ast.Var, bool) {
	if len(f.Args) == 0 {
		return nil, false
	}
	v, ok := f.Args[0].(*ast.Var)
	return v, ok
}

// quantifier takes apart (all $x (if (in $x LIST) P)) or (some $x (and (in $x LIST) P)). For any other form list is nil.
func quantifier(f *ast.Form) (v *ast.Var, list, condition ast.Term) {
	joint := "if"
	if f.Head == "some" {
		joint = "and"
	} else if f.Head != "all" {
		return nil, nil, nil
	}
	v, ok := firstVariable(f)
	if !ok || len(f.Args) != 2 {
		return nil, nil, nil
	}
	if body := pair(f.Args[1], joint); body != nil {
		if in := pair(body.Args[0], "in"); in != nil {
			if member, ok := firstVariable(in); ok && member.Name == v.Name {
				return v, in.Args[1], body.Args[1]
			}
		}
	}
	return nil, nil, nil
}

// pair returns t if it is a form with that head and two arguments.
func pair(t ast.Term, head string) *ast.Form {
	if f, ok := t.(*ast.Form); ok && f.Head == head && len(f.Args) == 2 {
		return f
	}
	return nil
}
