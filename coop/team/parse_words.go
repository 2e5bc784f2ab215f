package team

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/mcpagent"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

// A server has its agent's :timeout to start and list its tools, but within these bounds. A first start may have to download it.
const (
	leastStartTime = 5 * time.Second
	mostStartTime  = time.Minute
)

// A toolLister is [mcpagent.Server.Actions].
type toolLister func(*mcpagent.Server, context.Context) (vocab.Source, diag.List, error)

// use reads (use "FILE" …), each of which is a standard vocabulary or a path relative to the team file.
func (p *parser) use(form *ast.Form) {
	const help = `write (use "shop.aicl")`
	if len(form.Args) == 0 || len(form.Keys) > 0 {
		p.fault(form.Pos, help, "(use …) takes the names of vocabularies, and no keys")
	}
	for _, arg := range form.Args {
		name, isText := ast.AsText(arg)
		if !isText {
			p.fault(arg.Position(), help, "%s is not the name of a file", quote(arg))
			continue
		}
		if !slices.Contains(vocab.Standard(), name) {
			if !filepath.IsAbs(name) {
				name = filepath.Dir(p.name) + string(filepath.Separator) + name // also a file ./tool stays one
				if clean := filepath.Clean(name); !slices.Contains(vocab.Standard(), clean) {
					name = clean
				}
			}
			if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
				p.fault(arg.Position(), "paths are relative to the team file; built in are "+strings.Join(vocab.Standard(), ", "), "%s names no file", quote(arg))
				p.lacksWords = true
				continue
			}
		}
		if slices.ContainsFunc(p.used, func(s vocab.Source) bool { return isSameFile(s.Name, name) }) {
			continue
		}
		if source, err := vocab.Open(name); err != nil {
			p.fault(arg.Position(), "", "%s cannot be used: %s", quote(arg), diag.Printable(err.Error()))
			p.lacksWords = true
		} else {
			p.used = append(p.used, source)
		}
	}
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return a == b || (errA == nil && errB == nil && os.SameFile(first, second))
}

// loadVocabulary makes one of all that the file uses and declares and of its servers' tools,
// and holds the agents against it. It returns the vocabulary's own faults, which are located.
func (p *parser) loadVocabulary(opts coop.AgentOptions, listTools toolLister, whole bool) diag.List {
	sources := p.used
	if len(p.declarations) > 0 {
		sources = append(sources, vocab.Source{Name: p.name, Terms: p.declarations, Locate: p.reader.Locate})
	}
	servers := slices.DeleteFunc(slices.Clone(p.agents), func(a *agentForm) bool { return a.server == nil })
	if !whole || p.lacksWords || (len(servers) > 0 && (listTools == nil || p.faults.HasErrors())) {
		return nil // what is missing would be faulted wherever it is named
	}
	tools := make([]vocab.Source, len(servers))
	var listing sync.WaitGroup
	for i, agent := range servers {
		listing.Go(func() {
			ctx, cancel := context.WithTimeout(context.Background(), min(max(cmp.Or(agent.Timeout, mostStartTime), leastStartTime), mostStartTime))
			defer cancel()
			agent.server.Logger = opts.Logger
			tools[i], _, agent.down = listTools(agent.server, ctx) // what no type can say is the server's to judge
		})
	}
	listing.Wait()
	declared := declaredIn(sources)
	for i, agent := range servers {
		if source := p.adoptTools(agent, tools[i], declared); len(source.Terms) > 0 {
			sources = append(sources, source)
		}
	}
	if len(sources) > 0 {
		var err error
		if p.words, err = vocab.New(sources...); err != nil {
			faults, _ := errors.AsType[diag.List](err)
			return faults
		}
	}
	for _, agent := range p.agents {
		p.checkServes(agent)
	}
	p.checkCast()
	return nil
}

// declaredIn returns the words and namespaces that the sources name, as their forms' heads and first arguments.
func declaredIn(sources []vocab.Source) (declared []*ast.Form) {
	for _, source := range sources {
		for _, term := range source.Terms {
			if f, ok := term.(*ast.Form); ok && f.Head != "rule" && len(f.Args) > 0 {
				declared = append(declared, f)
			}
		}
	}
	return declared
}

func nameOf(declaration *ast.Form) string {
	name, _ := ast.AsText(declaration.Args[0])
	return name
}

// adoptTools settles what an :mcp agent serves, and returns those of its tools that the files do not declare.
// Files that close its namespace and declare actions in it have said all that there is.
func (p *parser) adoptTools(agent *agentForm, tools vocab.Source, declared []*ast.Form) vocab.Source {
	namespace := string(agent.Name)
	var listed, served []string
	for _, tool := range declaredIn([]vocab.Source{tools}) {
		if tool.Head == "action" {
			listed = append(listed, nameOf(tool))
		}
	}
	isClosed, hasActions, names := false, false, map[string]bool{}
	for _, f := range declared {
		name := nameOf(f)
		names[name] = true
		isClosed = isClosed || (f.Head == "vocab" && name == namespace)
		switch isTool := slices.Contains(listed, name); {
		case !strings.HasPrefix(name, namespace+":"), f.Head == "vocab":
		case f.Head == "action":
			if hasActions, served = true, append(served, name); !isTool && agent.down == nil {
				p.warn(agent.form.Pos, diag.DidYouMean(name, listed, ""), "the server of @%s has no tool for the action %s", agent.Name, name)
			}
		case f.Keys.Get("from") == nil && (isTool || agent.down != nil):
			served = append(served, name)
		}
	}
	if isClosed && hasActions {
		tools.Terms = nil
	}
	tools.Terms = slices.DeleteFunc(tools.Terms, func(t ast.Term) bool { return names[nameOf(t.(*ast.Form))] })
	for _, tool := range declaredIn([]vocab.Source{tools}) {
		if tool.Head == "action" {
			served = append(served, nameOf(tool))
		}
	}
	if agent.down != nil {
		p.warn(agent.form.Keys.Get("mcp").Position(), "the rest of the team works without it", "the server of @%s is down, so its calls fail: %s", agent.Name, diag.Printable(agent.down.Error()))
		agent.Serves = slices.DeleteFunc(agent.Serves, func(word string) bool { return !names[word] })
	}
	if agent.form.Keys.Get("serves") == nil {
		agent.Serves = served
	}
	if agent.down == nil && len(agent.Serves) == 0 {
		agent.down = errors.New("its server lists none")
		p.warn(agent.form.Pos, "", "the server of @%s has no tools", agent.Name)
	}
	return tools
}

// checkServes wants each word that an agent serves to be declared, and to be one in which it would be believed.
func (p *parser) checkServes(agent *agentForm) {
	var names []string
	for _, word := range p.words.Words() {
		names = append(names, word.Name)
	}
	for _, name := range agent.Serves {
		pos := agent.form.Pos
		if list, ok := agent.form.Keys.Get("serves").(*ast.List); ok {
			pos = list.Items[max(0, slices.IndexFunc(list.Items, func(t ast.Term) bool { return t.String() == name }))].Position()
		}
		switch word := p.words.Word(name); {
		case word == nil:
			p.fault(pos, cmp.Or(diag.DidYouMean(name, names, ""), `declare it with (fact …) or (action …), here or in a file that (use "FILE") names`),
				"no vocabulary declares %s", diag.Shorten(name))
		case agent.server != nil && !strings.HasPrefix(name, string(agent.Name)+":"):
			p.fault(pos, "", "the tools of @%s are the words that start with %[1]s:, and %s does not", agent.Name, name)
		case agent.Human && word.Kind == vocab.Action:
			p.fault(pos, "drop it; a do can be sent to a person all the same", "a person serves only facts")
		case (agent.Human || len(word.Sources) > 0) && !slices.Contains(word.Sources, agent.Name):
			p.fault(pos, "add @"+string(agent.Name)+" to the fact's :source", "@%s is not a source of %s, so nobody would believe it", agent.Name, name)
		}
	}
}

// checkCast warns of an approver that the team lacks, and of an agent that is a fact's source and does not serve it.
func (p *parser) checkCast() {
	var names []string
	for _, agent := range p.agents {
		names = append(names, string(agent.Name))
		for _, word := range p.words.Words() {
			isServed := slices.ContainsFunc(p.agents, func(a *agentForm) bool {
				return slices.Contains(a.Serves, word.Name) || (a.Human && slices.Contains(word.Sources, a.Name))
			})
			if slices.Contains(word.Sources, agent.Name) && len(word.From) == 0 && !isServed && agent.down == nil {
				p.warn(agent.form.Pos, "add it to :serves", "@%s is the source of %s and does not serve it, so it cannot be asked for", agent.Name, word.Name)
			}
		}
	}
	for _, rule := range p.words.Rules() {
		for _, approver := range rule.Approvers {
			if name := string(approver); !slices.Contains(names, name) && approver != coop.DefaultRequester {
				p.warn(ast.Pos{}, cmp.Or(diag.DidYouMean(name, names, "@"), "add (agent "+name+" :human true)"),
					"the rule %s wants the approval of @%s, who is not in the team", rule.Name, name)
			}
		}
	}
}

func (f *file) closeServers() {
	var closing sync.WaitGroup
	for _, agent := range f.agents {
		if agent.server != nil {
			closing.Go(agent.server.Close)
		}
	}
	closing.Wait()
}
