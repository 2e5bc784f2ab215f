package guard

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording/spelling"
	"github.com/aicl-go/aicl/vocab"
	"github.com/aicl-go/aicl/vocab/schema"
)

// Rules are a guard's vocabulary files, as far as they can be checked without the server's tools.
type Rules struct {
	name     ast.Name
	files    []vocab.Source
	redacted []string
	declared map[string]bool   // the words that the files declare
	closed   bool              // they declare the namespace
	uses     map[string][]use  // by head, of each tool that a rule or a :from names
	approved map[string]string // by head, a rule that wants such a call approved
}

// A use is an argument that a pattern names, or with an empty key the tool itself.
type use struct {
	by    string // such as "the rule x"
	key   string
	reads bool // its value matters, other than to a :once
}

// NewRules prepares files for the tools of the agent name. Of the arguments that
// are redacted, only a hash will be stored. Without files, a guard only records.
func NewRules(name ast.Name, files []vocab.Source, redacted []string) (*Rules, error) {
	if err := schema.CheckNamespace(string(name)); err != nil {
		return nil, err
	}
	r := &Rules{name: name, redacted: redacted, declared: map[string]bool{}, uses: map[string][]use{}, approved: map[string]string{}}
	named := map[string]bool{}
	for _, file := range files {
		file.Terms = slices.Clone(file.Terms)
		for i, t := range file.Terms {
			file.Terms[i] = r.survey(t)
			ast.Walk(t, func(t ast.Term) bool {
				if f, ok := t.(*ast.Form); ok && r.isOwn(f.Head) {
					named[f.Head] = true
				}
				return true
			})
		}
		r.files = append(r.files, file)
	}
	if err := r.checkSomeRuleApplies(); err != nil {
		return nil, err
	}
	v, err := r.load(slices.Sorted(maps.Keys(named)), nil)
	if err != nil {
		return nil, err
	}
	r.findUses(v)
	return r, r.checkRedaction(v)
}

// SavedIn returns the file in a store's folder that gets the vocabulary which calls are judged by.
func (r *Rules) SavedIn(folder string) string { return filepath.Join(folder, string(r.name)+".aicl") }

func (r *Rules) isOwn(head string) bool { return strings.HasPrefix(head, string(r.name)+":") }

// checkSomeRuleApplies refuses rules that are all about other agents, as under a wrong name every call would pass.
func (r *Rules) checkSomeRuleApplies() (err error) {
	for _, file := range r.files {
		for _, t := range file.Terms {
			rule, ok := ast.AsForm(t, "rule")
			if !ok {
				continue
			}
			on, ok := rule.Keys.Get("on").(*ast.Form)
			to, _ := rule.Keys.Get("to").(*ast.Agent)
			switch {
			case !ok || len(rule.Args) == 0: // loading tells of that
				return nil
			case !r.isOwn(on.Head):
				err = cmp.Or(err, fmt.Errorf("no rule is about a tool of %s: the rule %s is on %s; the name before a tool's colon must be that of --as", r.name, rule.Args[0], on.Head))
			case to != nil && to.Name != r.name:
				err = cmp.Or(err, fmt.Errorf("no rule applies to @%s: the rule %s has :to %s; that must be the name of --as", r.name, rule.Args[0], to))
			default:
				return nil
			}
		}
	}
	return err
}

// survey notes what t declares. It returns a fact that results give with the guard as its only source.
func (r *Rules) survey(t ast.Term) ast.Term {
	f, ok := t.(*ast.Form)
	if !ok || len(f.Args) == 0 {
		return t
	}
	switch word, _ := ast.AsText(f.Args[0]); f.Head {
	case "vocab":
		r.closed = r.closed || word == string(r.name)
	case "action", "fact":
		if r.declared[word] = true; f.Head == "fact" && f.Keys.Get("from") != nil {
			return f.With("source", &ast.Agent{Name: r.name})
		}
	}
	return t
}

// load returns the vocabulary of the files and of the tools with these heads. One that has no action takes any keys.
func (r *Rules) load(heads []string, actions map[string]*ast.Form) (*vocab.Vocabulary, error) {
	tools := vocab.Source{Name: "the tools of " + string(r.name)}
	if !r.closed {
		tools.Terms = append(tools.Terms, ast.NewForm("vocab", ast.Sym(string(r.name))))
	}
	for _, head := range heads {
		switch action := actions[head]; {
		case r.declared[head]:
		case action != nil:
			tools.Terms = append(tools.Terms, action)
		default:
			tools.Terms = append(tools.Terms, ast.NewForm("action", ast.Sym(head)).With("keys", ast.Sym("any")))
		}
	}
	return vocab.New(append(slices.Clip(r.files), tools)...)
}

func (r *Rules) findUses(v *vocab.Vocabulary) {
	note := func(by string, pattern *ast.Form, reads func(ast.Term) bool) {
		if word := v.Word(pattern.Head); r.isOwn(pattern.Head) && word != nil && word.Kind == vocab.Action {
			r.uses[pattern.Head] = append(r.uses[pattern.Head], use{by: by})
			for _, part := range namedParts(v, pattern) {
				r.uses[pattern.Head] = append(r.uses[pattern.Head], use{by, part.Key, reads(part.Value)})
			}
		}
	}
	always := func(ast.Term) bool { return true }
	for _, rule := range v.Rules() {
		by, mentions := "the rule "+rule.Name, variablesIn(rule.On)
		for _, key := range []string{"given", "when", "must"} {
			if expression := rule.Form.Keys.Get(key); expression != nil {
				mentions = append(mentions, variablesIn(expression)...)
				ast.Walk(expression, func(t ast.Term) bool {
					if f, ok := t.(*ast.Form); ok {
						note(by, f, always)
					}
					return true
				})
			}
		}
		note(by, rule.On, func(value ast.Term) bool {
			variable, ok := value.(*ast.Var)
			return !ok || slices.Contains(mentions[slices.Index(mentions, variable.Name)+1:], variable.Name)
		})
		if len(rule.Approvers) > 0 {
			r.approved[rule.On.Head] = rule.Name
		}
	}
	for _, word := range v.Words() {
		for _, pattern := range word.From {
			note("the fact "+word.Name, pattern, always)
		}
	}
}

// namedParts returns the arguments and keys of f under their declared names.
func namedParts(v *vocab.Vocabulary, f *ast.Form) (parts ast.Fields) {
	if word := v.Word(f.Head); word != nil {
		for i, arg := range f.Args[:min(len(f.Args), len(word.Args))] {
			parts = append(parts, ast.Field{Key: word.Args[i].Name, Value: arg})
		}
	}
	return append(parts, f.Keys...)
}

// variablesIn returns the name of each occurrence of a variable.
func variablesIn(t ast.Term) (names []string) {
	ast.Walk(t, func(t ast.Term) bool {
		if v, ok := t.(*ast.Var); ok {
			names = append(names, v.Name)
		}
		return true
	})
	return names
}

func (r *Rules) reads(head, key string) bool {
	return slices.ContainsFunc(r.uses[head], func(u use) bool { return u.key == key && u.reads })
}

// redacts reports whether a form's key is that of a redacted argument, in any case.
func (r *Rules) redacts(key string) bool {
	name, _ := codec.NameOfKey(key)
	return slices.ContainsFunc(r.redacted, func(redacted string) bool { return spelling.Fold(redacted) == spelling.Fold(name) })
}

// checkRedaction refuses to hide what a rule must read, or what has a type that no hash fits.
func (r *Rules) checkRedaction(v *vocab.Vocabulary) error {
	for _, head := range slices.Sorted(maps.Keys(r.uses)) {
		for _, u := range r.uses[head] {
			if u.reads && r.redacts(u.key) {
				return fmt.Errorf("%s reads :%s of %s, so that cannot be redacted; only a :once can use a hash", u.by, u.key, head)
			} else if err := r.checkSeen(head, u.key); err != nil {
				return err
			}
		}
	}
	for _, word := range v.Words() {
		for _, p := range slices.Concat(word.Args, word.Keys) {
			if err := r.checkSeen(word.Name, p.Name); err != nil {
				return err
			} else if r.isOwn(word.Name) && word.Kind == vocab.Action && r.redacts(p.Name) && !p.Type.Admits(ast.Str(hashPrefix+"0")) {
				return fmt.Errorf("%s declares :%s as %s, which its hash is not; declare it as any", word.Name, p.Name, p.Type)
			}
		}
	}
	return nil
}

// checkSeen refuses a key that is redacted in a call that a person approves.
func (r *Rules) checkSeen(head, key string) error {
	if rule, ok := r.approved[head]; ok && r.isOwn(head) && key != "" && r.redacts(key) {
		return fmt.Errorf("the rule %s has a person approve %s, who would not see :%s if that were redacted", rule, head, key)
	}
	return nil
}

// misfit returns why the rules on a tool cannot be applied to its action, which is nil if the server lacks it.
func (r *Rules) misfit(head string, action *vocab.Word, heads []string) error {
	if action == nil {
		return fmt.Errorf("%s names %s, which is no tool of the server; %s", r.uses[head][0].by, head, diag.Suggest(head, heads, "", "tools"))
	}
	keys := keysOf(action)
	for _, u := range r.uses[head] {
		if u.key != "" && !action.AnyKeys && !slices.Contains(keys, u.key) {
			return fmt.Errorf("%s names :%s, which is no key of the server's %s; %s", u.by, u.key, head, diag.Suggest(u.key, keys, ":", "keys"))
		}
	}
	if action.AnyKeys {
		for _, name := range r.redacted {
			keys = append(keys, codec.KeyFor(name))
		}
	}
	for _, key := range keys {
		if err := r.checkSeen(head, key); err != nil {
			return err
		}
	}
	return nil
}

func keysOf(word *vocab.Word) (keys []string) {
	for _, p := range word.Keys {
		keys = append(keys, p.Name)
	}
	return keys
}
