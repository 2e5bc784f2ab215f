package team

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

// CodeTeam is the code of a fault in a team file.
const CodeTeam diag.Code = "bad-team"

// A parser builds a team and gathers the faults of its file.
type parser struct {
	team   Team
	reader *codec.Reader
	faults diag.List
	first  map[string]ast.Pos // where each thing that may stand only once stood

	catchAll *ast.Form // the first recipe that fits every goal
}

func parse(source []byte, file, dir string, known []string) (*Team, error) {
	p := &parser{team: Team{Dir: dir}, first: map[string]ast.Pos{}}
	warn := func(d diag.Diagnostic) { p.faults = append(p.faults, d) }
	p.reader = codec.NewReader(bytes.NewReader(source), codec.Named(file), codec.KeepSource(), codec.OnWarning(warn))
	whole := true
	for term, err := range p.reader.Terms() {
		if err == nil {
			p.topLevel(term)
		} else if whole = false; !p.adopt(err) {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	p.checkRecipes(slices.Concat(known, p.team.concepts()), whole)
	if _, plans := p.first["(planner …)"]; len(p.team.Recipes) == 0 && !plans && len(p.faults) == 0 {
		p.fault(ast.Pos{Line: 1, Column: 1}, "add (recipe :plan (coop:plan [(coop:task t1 SKILL :in {prompt $goal})]))", "the team has no recipe and no planner, so it can take no goal")
	}
	slices.SortStableFunc(p.faults, func(a, b diag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Place.Pos.Line, b.Place.Pos.Line), cmp.Compare(a.Place.Pos.Column, b.Place.Pos.Column))
	})
	failed := p.faults.HasErrors()
	if failed {
		p.keepFirstErrors()
	}
	p.faults = p.faults[:min(len(p.faults), codec.MaxErrors)]
	for i := range p.faults {
		p.reader.Locate(&p.faults[i])
	}
	if failed {
		return nil, p.faults
	}
	p.team.Warnings = p.faults
	return &p.team, nil
}

// keepFirstErrors drops the warnings if they would crowd errors out of the report.
func (p *parser) keepFirstErrors() {
	if len(p.faults) > codec.MaxErrors {
		p.faults = slices.DeleteFunc(p.faults, func(d diag.Diagnostic) bool { return d.Level != diag.Error })
	}
}

func (p *parser) fault(pos ast.Pos, help, format string, args ...any) {
	p.faults = append(p.faults, diag.Diagnostic{
		Level: diag.Error, Code: CodeTeam, Text: fmt.Sprintf(format, args...), Help: help, Place: diag.Place{Pos: pos},
	})
}

// adopt takes over the findings in err, and reports whether it had any.
func (p *parser) adopt(err error) bool {
	findings, ok := errors.AsType[diag.List](err)
	p.faults = append(p.faults, findings...)
	return ok
}

// once reports a fault if what has stood before.
func (p *parser) once(what string, pos ast.Pos) {
	first, repeated := p.first[what]
	if !repeated {
		p.first[what] = pos
		return
	}
	p.fault(pos, "keep one of them", "%s is given twice", what)
	p.faults[len(p.faults)-1].Related = []diag.Note{{Place: diag.Place{Pos: first}, Text: "it first stands here"}}
}

func (p *parser) topLevel(t ast.Term) {
	heads := []string{"agent", "recipe", "planner", "limits", "hub"}
	form, ok := t.(*ast.Form)
	if !ok {
		p.fault(t.Position(), "it holds the forms "+strings.Join(heads, ", "), "%s cannot stand in a team file", quote(t))
		return
	}
	if form.Conf != nil {
		p.fault(form.Conf.Pos, "drop it", "a confidence means nothing in a team file")
	}
	switch form.Head {
	case "agent":
		p.agent(form)
	case "recipe":
		p.recipe(form)
	case "planner":
		p.once("(planner …)", form.Pos)
		f := p.fields(form, 0, modelKeys()...)
		f.need("model", `add :model "anthropic:MODEL"`)
		p.team.Planner = f.model()
	case "limits":
		p.once("(limits …)", form.Pos)
		f := p.fields(form, 0, "messages", "model-calls", "time")
		p.team.Limits, p.team.ModelCalls = coop.Limits{Messages: f.count("messages"), Time: f.span("time")}, f.count("model-calls")
	case "hub":
		p.once("(hub …)", form.Pos)
		f := p.fields(form, 0, "key", "keys")
		p.team.HubKey, p.team.Keys = loadFile(f, "key", sign.LoadPrivateKey), loadFile(f, "keys", sign.LoadKeys)
	default:
		p.fault(form.Pos, suggest(form.Head, heads, "", "forms"), "a team file has no form (%s …)", diag.Shorten(form.Head))
	}
}

func (p *parser) recipe(form *ast.Form) {
	f := p.fields(form, 0, "match", "plan")
	f.need("plan", "add :plan (coop:plan [(coop:task t1 SKILL :in {prompt $goal})])")
	recipe := coop.Recipe{Match: f.strings("match", `write :match ["page"], or leave :match out to match every goal`)}
	if p.catchAll != nil {
		p.faults = append(p.faults, diag.Diagnostic{
			Level: diag.Warning, Code: CodeTeam, Text: "this recipe is never used", Help: "put it before that one", Place: diag.Place{Pos: form.Pos},
			Related: []diag.Note{{Place: diag.Place{Pos: p.catchAll.Pos}, Text: "this one fits every goal"}},
		})
	} else if !f.given("match") || slices.Contains(recipe.Match, "") {
		p.catchAll = form
	}
	if term := form.Keys.Get("plan"); term != nil {
		var err error
		recipe.Plan, err = coop.ParsePlan(term)
		if !p.adopt(err) || len(recipe.Plan.Tasks) > 0 {
			p.team.Recipes = append(p.team.Recipes, recipe)
		}
	}
}

// checkRecipes checks the plans once all agents are known. If the file could
// not be read whole, some are not, and nothing is said of skills.
func (p *parser) checkRecipes(known []string, whole bool) {
	skills := p.team.Skills()
	slices.Sort(skills)
	skills = slices.Compact(skills)
	for _, recipe := range p.team.Recipes {
		if len(p.faults) > 2*codec.MaxErrors && p.faults.HasErrors() {
			return
		}
		for _, d := range recipe.For("").Check(skills, known...) {
			if d.Code == coop.CodeUnknownSkill {
				if d.Level = diag.Warning; !whole {
					continue
				}
			}
			p.faults = append(p.faults, d)
		}
	}
}

func quote(t ast.Term) string { return diag.Shorten(codec.Sprint(t)) }

func suggest(word string, candidates []string, prefix, plural string) string {
	if near, ok := diag.Nearest(word, candidates); ok {
		return "did you mean " + prefix + near + "?"
	}
	return "the " + plural + " are " + prefix + strings.Join(candidates, ", "+prefix)
}
