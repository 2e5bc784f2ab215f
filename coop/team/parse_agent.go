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
	"github.com/aicl-go/aicl/coop/mcpagent"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/coop/program"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/vocab/schema"
)

type agentForm struct {
	_          struct{}      `aicl:"agent,head"`
	Name       ast.Name      `aicl:",arg" help:"write (agent img :skills […] …)"`
	Skills     []coop.Skill  `aicl:",optional,symbol,nonempty" help:"write :skills [image-gen]"`
	Serves     []string      `aicl:",optional,symbol,nonempty" help:"write :serves [shop:paid]"`
	Run        []string      `aicl:",optional,nonempty" help:"it is never a shell line: write :run [\"./draw\" \"--svg\"]"`
	MCP        ast.Term      `aicl:"mcp,optional"`
	Human      bool          `aicl:",optional"`
	Timeout    time.Duration `aicl:",optional,positive"`
	Every      time.Duration `aicl:",optional,positive"`
	OnlyIn     coop.Conv     `aicl:"only-in,optional,nonempty"`
	Idempotent bool          `aicl:",optional"`
	Parallel   int32         `aicl:",optional,positive"`
	Key        string        `aicl:",optional,nonempty"`
	Uses       []ast.Name    `aicl:",optional,nonempty" help:"write :uses [orders billing]"`
	Steps      int32         `aicl:",optional,positive"`
	modelKeys

	form   *ast.Form
	key    sign.PrivateKey
	server *mcpagent.Server // of :mcp
	down   error            // why that did not list its tools
}

// An agentKind is the key that says what stands behind an agent.
type agentKind struct {
	key   string
	keys  []string // those that it takes, beside :timeout
	needs []string // one of which it must have, if there are any
}

var agentKinds = []agentKind{
	{"run", []string{"skills", "serves", "every", "only-in", "idempotent", "parallel", "key"}, []string{"skills", "serves"}},
	{"model", []string{"skills", "only-in", "idempotent", "parallel", "key", "url", "server", "role", "encoding", "codebook", "max-tokens", "uses", "steps"}, []string{"skills"}},
	{"mcp", []string{"serves", "every", "only-in", "idempotent", "parallel", "key"}, nil},
	{"human", []string{"skills", "serves"}, nil},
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
	agent := &agentForm{}
	f := p.read(form, agent)
	agent.form = form
	f.checkName(agent.Name)
	f.checkProgram("run", agent.Run)
	f.checkModel(&agent.modelKeys)
	f.checkServer(agent)
	f.checkOnlyIn(agent.OnlyIn)
	f.checkKind()
	agent.key = loadFile(f, "key", agent.Key, sign.LoadPrivateKey)
	agent.Skills, agent.Serves = distinct(agent.Skills), distinct(agent.Serves)
	agent.Uses = distinct(agent.Uses)
	p.agents = append(p.agents, agent)
}

// distinct drops the words that are empty or have stood before.
func distinct[T ~string](words []T) []T {
	seen := map[T]bool{"": true}
	return slices.DeleteFunc(words, func(word T) (again bool) {
		again, seen[word] = seen[word], true
		return again
	})
}

// checkKind wants an agent to be of one kind, and to have the keys of that.
func (f readForm) checkKind() {
	kinds := slices.DeleteFunc(slices.Clone(agentKinds), func(kind agentKind) bool {
		flag, isFlag := f.Keys.Get(kind.key).(*ast.Bool)
		return !f.given(kind.key) || (kind.key == "human" && isFlag && !flag.Value)
	})
	if len(kinds) == 0 {
		f.fault(f.Pos, `add :run ["./program"], :model "PROVIDER:MODEL", :mcp ["./server"] or :human true`, "(agent …) needs :run or :model, or else :mcp or :human")
		return
	} else if len(kinds) > 1 {
		f.fault(f.Pos, "make two agents of it", "an agent has :%s or :%s, not both", kinds[0].key, kinds[1].key)
		return
	}
	kind := kinds[0]
	if kind.needs != nil && !slices.ContainsFunc(kind.needs, f.given) {
		f.fault(f.Pos, "say what it does, as in :skills [image-gen]", "(agent …) needs :%s", strings.Join(kind.needs, " or :"))
	}
	for _, field := range f.Keys {
		var others []string
		for _, other := range agentKinds {
			if slices.Contains(other.keys, field.Key) {
				others = append(others, other.key)
			}
		}
		if others != nil && !slices.Contains(others, kind.key) {
			f.fault(field.Pos, "drop it", ":%s is for an agent with :%s", field.Key, strings.Join(others, " or :"))
		}
	}
}

func (f readForm) checkOnlyIn(conv coop.Conv) {
	if conv == coop.AgentsConv {
		f.fault(f.at("only-in"), "name another conversation", "%s is where agents announce themselves", conv)
	} else if err := conv.Check(); conv != "" && err != nil {
		f.fault(f.at("only-in"), "", ":only-in cannot be used: %s", diag.Printable(err.Error()))
	}
}

// checkServer reads :mcp, which is a program or an address.
func (f readForm) checkServer(agent *agentForm) {
	if _, isNull := agent.MCP.(*ast.Null); agent.MCP == nil || isNull {
		return
	}
	server := &mcpagent.Server{Name: agent.Name, Dir: f.dir}
	address, isText := agent.MCP.(*ast.String)
	if isText && isWebAddress(address.Value) {
		server.URL = address.Value
	} else if codec.Unmarshal(agent.MCP, &server.Args) != nil || len(server.Args) == 0 {
		f.fault(f.at("mcp"), `it is never a shell line: write :mcp ["npx" "SERVER"] or :mcp "https://HOST/mcp"`, ":mcp is a list of arguments, or an http or https address")
		return
	}
	f.checkProgram("mcp", server.Args)
	if err := schema.CheckNamespace(string(agent.Name)); err != nil && codec.ValidName(agent.Name) {
		f.fault(f.Args[0].Position(), "choose another name", "the name of an :mcp agent is the namespace of its tools: %v", err)
	}
	agent.server = server
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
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

func (f readForm) checkProgram(key string, args []string) {
	list, _ := f.Keys.Get(key).(*ast.List)
	if list == nil || len(args) == 0 || f.reported(list.Items[0].Position()) {
		return
	}
	if err := (program.Program{Args: args, Dir: f.dir}).Check(); err != nil {
		mend := ""
		if strings.Contains(args[0], " ") {
			mend = "it is never a shell line: write :" + key + ` ["./draw" "--svg"]`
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
	if m.URL != "" && !isWebAddress(m.URL) {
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
