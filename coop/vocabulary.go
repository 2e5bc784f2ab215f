package coop

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// The heads of the forms in which agents cooperate.
const (
	headCapability = "coop:capability"
	headGoal       = "coop:goal"
	headPlan       = "coop:plan"
	headTask       = "coop:task"
	headFrom       = "coop:from"
	headArtifact   = "coop:artifact"
)

// CodeShape is the code of a coop: form that is not as the vocabulary has it.
const CodeShape diag.Code = "coop-shape"

// A Skill names a kind of work. It is written as a symbol.
type Skill string

// A Goal is what a requester wants of a hub:
// (coop:goal (nl LANG "…") [:deadline INSTANT] [:budget Q]).
type Goal struct {
	Text     string
	Lang     string // if empty, "und": undetermined
	Deadline time.Time
	Budget   *ast.Quantity // the built-in hub cannot enforce one, and refuses the goal
}

// Form returns g as a term.
func (g Goal) Form() *ast.Form {
	lang := g.Lang
	if lang == "" {
		lang = "und"
	}
	f := ast.NewForm(headGoal, ast.NL(lang, g.Text))
	if !g.Deadline.IsZero() {
		f = f.With("deadline", ast.Time(g.Deadline))
	}
	if g.Budget != nil {
		f = f.With("budget", g.Budget)
	}
	return f
}

// parseGoal reads a coop:goal form. Its error is a [diag.List] of all faults.
func parseGoal(t ast.Term) (Goal, error) {
	r := readForm(t, headGoal, 1, `(coop:goal (nl en "…"))`)
	r.onlyKeys("deadline", "budget")
	var g Goal
	var ok bool
	if g.Lang, g.Text, ok = ast.AsNL(r.arg(0)); !ok && r.arg(0) != nil {
		r.fault(r.arg(0).Position(), "a goal is free text", `write (nl en "…")`)
	}
	if deadline := keyAs[*ast.Instant](r, "deadline", "an instant"); deadline != nil {
		g.Deadline = deadline.Time
	}
	g.Budget = keyAs[*ast.Quantity](r, "budget", "a quantity")
	return g, r.err()
}

// A Capability says that an agent has a skill:
// (coop:capability SKILL :agent @id [:input […]] [:output […]] [:eta D] [:cost Q] [:timeout D] [:parallel N]).
type Capability struct {
	Skill         Skill
	Agent         ast.Name
	Input, Output []ast.Term // what it takes and gives, for planners to read
	ETA           time.Duration
	Cost          *ast.Quantity
	Timeout       time.Duration // for one task; if 0, [DefaultTimeout]
	Parallel      int           // how many tasks it runs at once; if 0, [DefaultParallel]
}

// Form returns c as a term.
func (c Capability) Form() *ast.Form {
	f := ast.NewForm(headCapability, ast.Sym(string(c.Skill))).With("agent", &ast.Agent{Name: c.Agent})
	if len(c.Input) > 0 {
		f = f.With("input", ast.NewList(c.Input...))
	}
	if len(c.Output) > 0 {
		f = f.With("output", ast.NewList(c.Output...))
	}
	if c.ETA > 0 {
		f = f.With(ast.KeyEta, ast.Span(c.ETA))
	}
	if c.Cost != nil {
		f = f.With("cost", c.Cost)
	}
	if c.Timeout > 0 {
		f = f.With("timeout", ast.Span(c.Timeout))
	}
	if c.Parallel > 0 && c.Parallel != DefaultParallel {
		f = f.With("parallel", ast.Int(int64(c.Parallel)))
	}
	return f
}

// parseCapability reads a coop:capability form, and ignores keys that it does
// not know. Its error is a [diag.List] of all faults.
func parseCapability(t ast.Term) (Capability, error) {
	r := readForm(t, headCapability, 1, "(coop:capability SKILL :agent @name)")
	c := Capability{
		Skill:   Skill(r.symbol(r.arg(0), "a skill")),
		Input:   r.list("input"),
		Output:  r.list("output"),
		ETA:     r.span(ast.KeyEta),
		Cost:    keyAs[*ast.Quantity](r, "cost", "a quantity"),
		Timeout: r.span("timeout"),
	}
	if agent := keyAs[*ast.Agent](r, "agent", "an agent, such as @img"); agent != nil {
		c.Agent = agent.Name
	}
	if number, ok := r.form.Keys.Get("parallel").(*ast.Number); ok {
		n, _ := number.Int64()
		c.Parallel = int(min(max(n, 0), math.MaxInt32))
	}
	r.needKey("agent")
	return c, r.err()
}

// formWith returns t if it is a form with that head, and else nil.
func formWith(t ast.Term, head string) *ast.Form {
	if f, ok := t.(*ast.Form); ok && f != nil && f.Head == head {
		return f
	}
	return nil
}

// formsIn returns the forms with that head among terms and in the lists among them.
func formsIn(terms []ast.Term, head string) []*ast.Form {
	var forms []*ast.Form
	for _, t := range terms {
		if list, ok := t.(*ast.List); ok {
			forms = append(forms, formsIn(list.Items, head)...)
		} else if f := formWith(t, head); f != nil {
			forms = append(forms, f)
		}
	}
	return forms
}

// soleForm returns the body of m if that is one form with that head, and else nil.
func soleForm(m *ast.Message, head string) *ast.Form {
	if len(m.Body) != 1 {
		return nil
	}
	return formWith(m.Body[0], head)
}

// plainText returns a string's value, and any other term's canonical text.
func plainText(t ast.Term) string {
	if s, ok := t.(*ast.String); ok {
		return s.Value
	}
	return codec.Sprint(t)
}

func brief(t ast.Term) string { return diag.Shorten(codec.Sprint(t)) }

// A formReader takes a form apart and gathers its faults. If the term is not
// the form expected, that is the one fault, and every part is absent.
type formReader struct {
	form   *ast.Form
	faults diag.List
}

func readForm(t ast.Term, head string, args int, example string) *formReader {
	r := &formReader{form: formWith(t, head)}
	switch {
	case t == nil:
		r.fault(ast.Pos{}, "a "+head+" form is missing", "write "+example)
	case r.form == nil:
		r.fault(t.Position(), fmt.Sprintf("%s is no %s form", brief(t), head), "write "+example)
	case len(r.form.Args) != args:
		r.fault(t.Position(), fmt.Sprintf("%s takes %d positional terms, not %d", head, args, len(r.form.Args)), "write "+example)
	}
	if r.form == nil {
		r.form = &ast.Form{}
	}
	return r
}

func (r *formReader) fault(pos ast.Pos, text, help string) {
	r.faults = append(r.faults, diag.Diagnostic{Level: diag.Error, Code: CodeShape, Text: text, Help: help, Place: diag.Place{Pos: pos}})
}

func (r *formReader) err() error {
	if len(r.faults) == 0 {
		return nil
	}
	return r.faults
}

func (r *formReader) arg(i int) ast.Term {
	if i >= len(r.form.Args) {
		return nil
	}
	return r.form.Args[i]
}

func (r *formReader) onlyKeys(keys ...string) {
	for _, field := range r.form.Keys {
		if slices.Contains(keys, field.Key) {
			continue
		}
		help := "its keys are :" + strings.Join(keys, " :")
		if near, ok := diag.Nearest(field.Key, keys); ok {
			help = "did you mean :" + near + "?"
		} else if len(keys) == 0 {
			help = "it takes no keys"
		}
		r.fault(field.Pos, fmt.Sprintf("%s has no key :%s", r.form.Head, diag.Shorten(field.Key)), help)
	}
}

func (r *formReader) needKey(key string) {
	if r.form.Head != "" && r.form.Keys.Get(key) == nil {
		r.fault(r.form.Pos, fmt.Sprintf("%s needs :%s", r.form.Head, key), "")
	}
}

// keyAs returns the value of key, or nil if it is absent or of another class.
func keyAs[T ast.Term](r *formReader, key, class string) T {
	value := r.form.Keys.Get(key)
	typed, ok := value.(T)
	if value != nil && !ok {
		r.fault(value.Position(), fmt.Sprintf(":%s is %s, not %s", key, class, brief(value)), "")
	}
	return typed
}

func (r *formReader) symbol(t ast.Term, what string) string {
	if symbol, ok := t.(*ast.Symbol); ok {
		return symbol.Name
	}
	if t != nil {
		r.fault(t.Position(), fmt.Sprintf("%s is a symbol, not %s", what, brief(t)), "write a bare word that starts with a letter")
	}
	return ""
}

func (r *formReader) text(key string) string {
	if s := keyAs[*ast.String](r, key, "a string"); s != nil {
		return s.Value
	}
	return ""
}

func (r *formReader) list(key string) []ast.Term {
	if list := keyAs[*ast.List](r, key, "a list in [ ]"); list != nil {
		return list.Items
	}
	return nil
}

func (r *formReader) span(key string) time.Duration {
	duration := keyAs[*ast.Duration](r, key, "a duration, such as PT30S")
	if duration == nil {
		return 0
	}
	length, ok := duration.Length()
	if !ok {
		r.fault(duration.Pos, fmt.Sprintf(":%s cannot be in months or years", key), "minutes come after T, as in PT5M")
	}
	return length
}
