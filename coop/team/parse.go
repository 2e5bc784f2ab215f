package team

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/vocab"
)

// CodeTeam is the code of a fault in a team file.
const CodeTeam diag.Code = "bad-team"

// A file is a team file that has been checked, with the files that it names loaded.
type file struct {
	dir      string // its folder, as an absolute path
	agents   []*agentForm
	words    *vocab.Vocabulary // with those that it was loaded with; nil if there are none
	onlyIn   coop.Conv         // of the hub
	recipes  []coop.Recipe
	planner  *modelKeys
	concepts []string // of its codebooks
	hubKey   sign.PrivateKey
	keys     sign.Keys
	warnings diag.List
	limits   struct {
		Messages   int32         `aicl:",optional,positive"`
		ModelCalls int32         `aicl:"model-calls,optional,positive"`
		GoalCalls  int32         `aicl:"goal-calls,optional,positive"`
		GoalTokens int32         `aicl:"goal-tokens,optional,positive"`
		Time       time.Duration `aicl:",optional,positive"`
	}
}

// A parser fills a file and gathers its faults.
type parser struct {
	file
	reader *codec.Reader
	faults diag.List
	first  map[string]ast.Pos // where each thing that may stand only once stood

	catchAll *ast.Form // the first recipe that fits every goal

	name         string
	used         []vocab.Source
	declarations []ast.Term
	lacksWords   bool // a file that it uses cannot be read
}

// parse reads a team file. Unless listTools is nil, it is called for each :mcp agent once the file's own forms are right.
func parse(source []byte, name, dir string, opts coop.AgentOptions, listTools toolLister) (*file, error) {
	p := &parser{file: file{dir: dir}, name: name, used: opts.Vocabulary.Sources(), first: map[string]ast.Pos{}}
	warn := func(d diag.Diagnostic) { p.faults = append(p.faults, d) }
	p.reader = codec.NewReader(bytes.NewReader(source), codec.Named(name), codec.KeepSource(), codec.OnWarning(warn))
	whole := true
	for term, err := range p.reader.Terms() {
		if err == nil {
			p.topLevel(term)
		} else if whole = false; !p.adopt(err) {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	elsewhere := p.loadVocabulary(opts, listTools, whole)
	known := slices.Concat(opts.Known, p.concepts)
	for _, word := range p.words.Words() {
		known = append(known, word.Name)
	}
	p.checkRecipes(known, whole)
	if whole {
		p.checkUses()
	}
	if len(p.agents) == 0 && len(p.recipes) == 0 && p.planner == nil && len(p.faults) == 0 {
		p.fault(ast.Pos{Line: 1, Column: 1}, `add (agent NAME :skills [SKILL] :run ["./program"])`, "the team has no agent, no recipe and no planner, so it can do nothing")
	}
	p.faults.Sort()
	failed := p.faults.HasErrors() || len(elsewhere) > 0
	if failed && len(p.faults) > codec.MaxErrors { // warnings must not crowd errors out
		p.faults = slices.DeleteFunc(p.faults, func(d diag.Diagnostic) bool { return d.Level != diag.Error })
	}
	p.faults = p.faults[:min(len(p.faults), codec.MaxErrors)]
	for i := range p.faults {
		p.reader.Locate(&p.faults[i])
	}
	if failed {
		p.closeServers()
		all := slices.Concat(p.faults, elsewhere)
		return nil, all[:min(len(all), codec.MaxErrors)]
	}
	p.warnings = p.faults
	return &p.file, nil
}

func (p *parser) fault(pos ast.Pos, help, format string, args ...any) {
	p.faults = append(p.faults, diag.Diagnostic{
		Level: diag.Error, Code: CodeTeam, Text: fmt.Sprintf(format, args...), Help: help, Place: diag.Place{Pos: pos},
	})
}

func (p *parser) warn(pos ast.Pos, help, format string, args ...any) {
	p.fault(pos, help, format, args...)
	p.faults[len(p.faults)-1].Level = diag.Warning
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
	heads := []string{"agent", "recipe", "planner", "limits", "hub", "use", "vocab", "fact", "action", "rule"}
	form, ok := t.(*ast.Form)
	if !ok {
		p.fault(t.Position(), "it holds the forms "+strings.Join(heads, ", "), "%s cannot stand in a team file", quote(t))
		return
	}
	if vocab.IsDeclaration(form) {
		p.declarations = append(p.declarations, form)
		return
	}
	if form.Conf != nil {
		p.fault(form.Conf.Pos, "drop it", "a confidence means nothing in a team file")
	}
	switch form.Head {
	case "agent":
		p.agent(form)
	case "use":
		p.use(form)
	case "recipe":
		p.recipe(form)
	case "planner":
		p.once("(planner …)", form.Pos)
		p.planner = new(modelKeys)
		f := p.read(form, p.planner)
		if f.checkModel(p.planner); !f.given("model") {
			p.fault(form.Pos, `add :model "anthropic:MODEL"`, "(planner …) needs :model")
		}
	case "limits":
		p.once("(limits …)", form.Pos)
		p.read(form, &p.limits)
	case "hub":
		p.once("(hub …)", form.Pos)
		var hub struct {
			Key, Keys string    `aicl:",optional,nonempty"`
			OnlyIn    coop.Conv `aicl:"only-in,optional,nonempty"`
		}
		f := p.read(form, &hub)
		f.checkOnlyIn(hub.OnlyIn)
		p.onlyIn = hub.OnlyIn
		p.hubKey, p.keys = loadFile(f, "key", hub.Key, sign.LoadPrivateKey), loadFile(f, "keys", hub.Keys, sign.LoadKeys)
	default:
		p.fault(form.Pos, diag.Suggest(form.Head, heads, "", "forms"), "a team file has no form (%s …)", diag.Shorten(form.Head))
	}
}

func (p *parser) recipe(form *ast.Form) {
	var keys struct {
		Match []string `aicl:",optional,nonempty" help:"write :match [\"page\"], or leave :match out to match every goal"`
		Plan  ast.Term `help:"add :plan (coop:plan [(coop:task t1 SKILL :in {prompt $goal})])"`
	}
	f := p.read(form, &keys)
	if p.catchAll != nil {
		p.faults = append(p.faults, diag.Diagnostic{
			Level: diag.Warning, Code: CodeTeam, Text: "this recipe is never used", Help: "put it before that one", Place: diag.Place{Pos: form.Pos},
			Related: []diag.Note{{Place: diag.Place{Pos: p.catchAll.Pos}, Text: "this one fits every goal"}},
		})
	} else if !f.given("match") || slices.Contains(keys.Match, "") && len(f.misfits) == 0 {
		p.catchAll = form
	}
	if keys.Plan != nil {
		if plan, err := coop.ParsePlan(keys.Plan); !p.adopt(err) || len(plan.Tasks) > 0 {
			p.recipes = append(p.recipes, coop.Recipe{Match: keys.Match, Plan: plan})
		}
	}
}

// checkRecipes checks the plans once all agents are known. If the file could
// not be read whole, some are not, and nothing is said of skills.
func (p *parser) checkRecipes(known []string, whole bool) {
	var skills []coop.Skill
	for _, agent := range p.agents {
		skills = append(skills, agent.Skills...)
		for _, word := range agent.Serves {
			skills = append(skills, coop.Skill(word))
		}
	}
	slices.Sort(skills)
	skills = slices.Compact(skills)
	for _, recipe := range p.recipes {
		if len(p.faults) > 2*codec.MaxErrors && p.faults.HasErrors() {
			return
		}
		for _, d := range recipe.Check(skills, known...) {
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

// A readForm is a form that has been read into a struct, for the checks that tags cannot state.
type readForm struct {
	*parser
	*ast.Form
	misfits diag.List
}

func (p *parser) read(form *ast.Form, into any) readForm {
	misfits, _ := errors.AsType[diag.List](codec.UnmarshalOptions{Code: CodeTeam}.Unmarshal(form, into))
	p.faults = append(p.faults, misfits...)
	return readForm{p, form, misfits}
}

// reported says whether there is a fault at pos already.
func (f readForm) reported(pos ast.Pos) bool {
	return slices.ContainsFunc(f.misfits, func(d diag.Diagnostic) bool { return d.Place.Pos == pos })
}

// given reports whether key has a value in the form, if only under a misspelt name.
func (f readForm) given(key string) bool {
	return slices.ContainsFunc(f.Keys, func(field ast.Field) bool {
		_, isNull := field.Value.(*ast.Null)
		return !isNull && (field.Key == key || f.reported(field.Pos) && diag.DidYouMean(field.Key, []string{key}, "") != "")
	})
}

func (f readForm) at(key string) ast.Pos { return f.Keys.Get(key).Position() }

// loadFile loads the file at key's path, which is relative to the team file, unless that is empty.
func loadFile[T any](f readForm, key, path string, load func(path string) (T, error)) (loaded T) {
	if path == "" {
		return loaded
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.dir, path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		f.fault(f.at(key), "paths are relative to the team file", ":%s names no file", key)
		return loaded
	}
	loaded, err := load(path)
	if err != nil {
		f.fault(f.at(key), "", ":%s cannot be used: %s", key, diag.Printable(err.Error()))
	}
	return loaded
}
