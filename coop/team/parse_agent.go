package team

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/coop/program"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

type agentForm struct {
	_          struct{}      `aicl:"agent,head"`
	Name       ast.Name      `aicl:",arg" help:"write (agent img :skills […] …)"`
	Skills     []coop.Skill  `aicl:",symbol,nonempty" help:"write :skills [image-gen]"`
	Run        []string      `aicl:",optional,nonempty" help:"it is never a shell line: write :run [\"./draw\" \"--svg\"]"`
	Timeout    time.Duration `aicl:",optional,positive"`
	Idempotent bool          `aicl:",optional"`
	Key        string        `aicl:",optional,nonempty"`
	modelKeys

	key sign.PrivateKey
}

// modelKeys describe the model behind an agent or the planner.
type modelKeys struct {
	Model, URL, Encoding, Codebook string `aicl:",optional,nonempty"`

	Server    model.Server `aicl:",optional,nonempty"`
	Role      string       `aicl:",optional"`
	MaxTokens int32        `aicl:"max-tokens,optional,positive"`

	book  *codebook.Codebook
	place diag.Place // of :model, for errors in opening it
}

func (p *parser) agent(form *ast.Form) {
	var agent agentForm
	f := p.read(form, &agent)
	f.checkName(agent.Name)
	f.checkProgram(agent.Run)
	f.checkModel(&agent.modelKeys)
	agent.key = loadFile(f, "key", agent.Key, sign.LoadPrivateKey)
	switch runs, hasModel := f.given("run"), f.given("model"); {
	case runs && hasModel:
		p.fault(form.Pos, "make two agents of it", "an agent has :run or :model, not both")
	case !runs && !hasModel:
		p.fault(form.Pos, `add :run ["./program"] or :model "PROVIDER:MODEL"`, "(agent …) needs :run or :model")
	case runs:
		for _, field := range form.Keys {
			if slices.Contains([]string{"url", "server", "role", "encoding", "codebook", "max-tokens"}, field.Key) {
				p.fault(field.Pos, "drop it", ":%s is for an agent with :model", field.Key)
			}
		}
	}
	seen := map[coop.Skill]bool{"": true}
	agent.Skills = slices.DeleteFunc(agent.Skills, func(skill coop.Skill) (again bool) {
		again, seen[skill] = seen[skill], true
		return again
	})
	p.agents = append(p.agents, agent)
}

func (f readForm) checkName(name ast.Name) {
	if len(f.Args) == 0 || f.reported(f.Args[0].Position()) {
		return
	}
	switch pos := f.Args[0].Position(); {
	case !codec.ValidName(name):
		f.fault(pos, "write (agent img :skills […] …)", "an agent's name is a bare word, not %s", quote(f.Args[0]))
	case len(name) > coop.MaxNameBytes:
		f.fault(pos, "", "an agent's name has at most %d bytes", coop.MaxNameBytes)
	case name == coop.DefaultHub || name == coop.DefaultRequester:
		f.fault(pos, "choose another name", "the name %s is taken: goals go from @%s to @%s", name, coop.DefaultRequester, coop.DefaultHub)
	default:
		f.once("the agent "+string(name), pos)
	}
}

func (f readForm) checkProgram(args []string) {
	list, _ := f.Keys.Get("run").(*ast.List)
	if list == nil || len(args) == 0 || f.reported(list.Items[0].Position()) {
		return
	}
	if err := (program.Program{Args: args, Dir: f.dir}).Check(); err != nil {
		mend := ""
		if strings.Contains(args[0], " ") {
			mend = `it is never a shell line: write :run ["./draw" "--svg"]`
		}
		f.fault(list.Items[0].Position(), mend, "%v", err)
	}
}

func (f readForm) checkChoice(key, value, class, plural string, choices ...string) {
	if value != "" && !slices.Contains(choices, value) {
		f.fault(f.at(key), diag.Suggest(value, choices, "", plural), ":%s is %s, not %s", key, class, quote(f.Keys.Get(key)))
	}
}

func (f readForm) checkModel(m *modelKeys) {
	f.checkChoice("encoding", m.Encoding, "dense or readable", "encodings", "dense", "readable")
	f.checkChoice("server", string(m.Server), "a kind of server", "kinds",
		string(model.ServerOpenAI), string(model.ServerLlama), string(model.ServerVLLM), string(model.ServerPlain))
	if address, err := url.Parse(m.URL); m.URL != "" && (err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https")) {
		f.fault(f.at("url"), `write :url "http://127.0.0.1:8080/v1"`, ":url is an http or https address")
		m.URL = ""
	}
	if m.book, _ = codebook.Standard(m.Codebook); m.book == nil {
		m.book = loadFile(f, "codebook", m.Codebook, codebook.Open)
	}
	if f.concepts = append(f.concepts, m.book.Concepts()...); m.Model == "" {
		return
	}
	// Opening sends nothing. Whether there is a key is the environment's affair, not the file's.
	if _, err := model.Open(m.Model, model.Options{URL: m.URL, Getenv: func(string) string { return "unchecked" }}); err != nil {
		f.fault(f.at("model"), "", "%s", diag.Printable(err.Error()))
	}
	located := diag.Diagnostic{Place: diag.Place{Pos: f.at("model")}}
	f.reader.Locate(&located)
	m.place = located.Place
}
