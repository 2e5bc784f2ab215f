package team

import (
	"net/url"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/coop/program"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

func modelKeys() []string {
	return []string{"model", "url", "server", "role", "encoding", "codebook", "max-tokens"}
}

func (p *parser) agent(form *ast.Form) {
	f := p.fields(form, 1, append([]string{"skills", "run", "timeout", "idempotent", "key"}, modelKeys()...)...)
	agent := Agent{
		Name: f.agentName(), Skills: f.skills(), Run: f.command(), Model: f.model(),
		Timeout: f.span("timeout"), Idempotent: f.flag("idempotent"), Key: loadFile(f, "key", sign.LoadPrivateKey),
	}
	switch runs, thinks := f.given("run"), f.given("model"); {
	case runs && thinks:
		p.fault(form.Pos, "make two agents of it", "an agent has :run or :model, not both")
	case !runs && !thinks:
		p.fault(form.Pos, `add :run ["./program"] or :model "PROVIDER:MODEL"`, "(agent …) needs :run or :model")
	case runs:
		for _, field := range form.Keys {
			if slices.Contains(modelKeys(), field.Key) {
				p.fault(field.Pos, "drop it", ":%s is for an agent with :model", field.Key)
			}
		}
	}
	p.team.Agents = append(p.team.Agents, agent)
}

func (f fields) agentName() ast.Name {
	const help = "write (agent img :skills […] …)"
	if len(f.form.Args) == 0 {
		f.fault(f.form.Pos, help, "the agent has no name")
		return ""
	}
	given := f.form.Args[0]
	var name ast.Name
	switch given := given.(type) {
	case *ast.Symbol:
		name = ast.Name(given.Name)
	case *ast.Agent:
		name = given.Name
	}
	_, err := codec.Text(&ast.Agent{Name: name})
	switch {
	case err != nil:
		f.fault(given.Position(), help, "an agent's name is a bare word, not %s", quote(given))
	case len(name) > coop.MaxNameBytes:
		f.fault(given.Position(), "", "an agent's name has at most %d bytes", coop.MaxNameBytes)
	case name == coop.DefaultHub || name == coop.DefaultRequester:
		f.fault(given.Position(), "choose another name", "the name %s is taken: goals go from @%s to @%s", name, coop.DefaultRequester, coop.DefaultHub)
	default:
		f.once("the agent "+string(name), given.Position())
	}
	return name
}

func (f fields) skills() []coop.Skill {
	const help = "write :skills [image-gen]"
	f.need("skills", help)
	var skills []coop.Skill
	for _, item := range f.list("skills", help) {
		if symbol, ok := item.(*ast.Symbol); !ok {
			f.fault(item.Position(), help, "a skill is a bare word, not %s", quote(item))
		} else if !slices.Contains(skills, coop.Skill(symbol.Name)) {
			skills = append(skills, coop.Skill(symbol.Name))
		}
	}
	return skills
}

func (f fields) command() []string {
	const help = `it is never a shell line: write :run ["./draw" "--svg"]`
	args := f.strings("run", help)
	if len(args) == 0 {
		return nil
	}
	if _, err := program.Find(args[0], f.team.Dir); err != nil {
		mend := ""
		if strings.Contains(args[0], " ") {
			mend = help
		}
		f.fault(f.form.Keys.Get("run").(*ast.List).Items[0].Position(), mend, "%v", err)
	}
	return args
}

// model returns nil if the form has no :model.
func (f fields) model() *Model {
	m := &Model{Encoding: Dense, MaxTokens: f.count("max-tokens")}
	m.Role, _ = f.text("role")
	if text, ok := f.text("encoding"); ok {
		if m.Encoding = Encoding(text); m.Encoding != Dense && m.Encoding != Readable {
			f.wrong("encoding", "dense or readable", suggest(text, []string{string(Dense), string(Readable)}, "", "encodings"))
		}
	}
	if text, ok := f.text("url"); ok {
		if address, err := url.Parse(text); err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
			f.fault(f.form.Keys.Get("url").Position(), `write :url "http://127.0.0.1:8080/v1"`, ":url is an http or https address")
		} else {
			m.URL = text
		}
	}
	if text, ok := f.text("server"); ok {
		kinds := []string{string(model.ServerOpenAI), string(model.ServerLlama), string(model.ServerVLLM), string(model.ServerPlain)}
		if m.Server = model.Server(text); !slices.Contains(kinds, text) {
			f.wrong("server", "a kind of server", suggest(text, kinds, "", "kinds"))
		}
	}
	id, _ := word(f.form.Keys.Get("codebook"))
	if m.Codebook, _ = codebook.Standard(id); m.Codebook == nil {
		m.Codebook = loadFile(f, "codebook", codebook.Open)
	}
	var ok bool
	if m.Name, ok = f.text("model"); !ok {
		return nil
	}
	place := diag.Diagnostic{Place: diag.Place{Pos: f.form.Keys.Get("model").Position()}}
	// Opening sends nothing. Whether there is a key is the environment's affair, not the file's.
	if _, err := model.Open(m.Name, model.Options{URL: m.URL, Getenv: func(string) string { return "unchecked" }}); err != nil {
		f.fault(place.Place.Pos, "", "%s", diag.Printable(err.Error()))
	}
	f.reader.Locate(&place)
	m.Place = place.Place
	return m
}
