package llm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/internal/testing/modeltest"
	"github.com/aicl-go/aicl/validate"
)

func done(content string) string {
	return "(Z (coop:artifact a1 :type text :task t1 :content " + ast.Str(content).String() + "))"
}

func recipe(tasks ...coop.Task) coop.Planner {
	return coop.Recipes{List: []coop.Recipe{{Plan: coop.Plan{Tasks: tasks}}}}
}

func writing() coop.Task {
	return coop.Task{ID: "t1", Skill: "write", In: coop.Inputs{"prompt": ast.Variable("goal")}}
}

type outcome struct {
	content    string // of the last artifact
	code       ast.FailCode
	transcript string
}

// pursue takes a goal to its end, and holds its transcript to check --strict.
func pursue(t *testing.T, planner coop.Planner, specialists ...*coop.Specialist) (o outcome) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	bus, stopped := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{}), make(chan error)
	go func() { stopped <- (&coop.Hub{Planner: planner, Specialists: specialists}).Run(ctx, bus) }()
	defer func() { stop(); must(t, <-stopped) }()
	pursuit, err := coop.Requester{}.Send(ctx, bus, "c", coop.Goal{Text: "a haiku"})
	must(t, err)
	var terms []ast.Term
	for entry, err := range pursuit.Follow(ctx) {
		must(t, err)
		terms, o.transcript = append(terms, entry.Message.Form()), o.transcript+entry.Text+"\n"
	}
	if findings := validate.Check(terms, validate.Options{}); len(findings) > 0 {
		t.Errorf("%v, in:\n%s", findings, o.transcript)
	}
	artifacts, err := pursuit.Wait(ctx)
	if failure, ok := errors.AsType[*coop.Failure](err); ok {
		o.code = failure.Code
		return o
	}
	must(t, err)
	bytes, err := artifacts[len(artifacts)-1].Open(ctx, bus)
	must(t, err)
	defer bytes.Close()
	content, err := io.ReadAll(bytes)
	must(t, err)
	o.content = string(content)
	return o
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func TestASpecialistsReplies(t *testing.T) {
	says, fenced, long := modeltest.Says, "```go\nx := 1\n```", strings.Repeat("俳句 ", 150_000)
	cutOff := modeltest.Reply{Text: `(K) (Z (coop:artifact a1 :type text :content "tempting"))`, Finish: "length"}
	for name, c := range map[string]struct {
		replies    []modeltest.Reply
		content    string
		code       ast.FailCode
		correction string // what the second call is told; there is none if it is empty
	}{
		"as asked":                 {replies: says("(K)\n" + done("pond")), content: "pond"},
		"the ok is missing":        {replies: says(done("pond")), content: "pond"},
		"reasoning":                {replies: says("<think>\n" + done("tempting") + "\n</think>\n" + done("pond")), content: "pond"},
		"only the closing tag":     {replies: says(done("tempting") + "\n</think>\n" + done("pond")), content: "pond"},
		"nothing but reasoning":    {replies: says("<think>" + done("tempting") + "</think>"), code: ast.FailParse, correction: "no-message"},
		"a fence inside a string":  {replies: says("Here it is:\n```aicl\n(K)\n" + done(fenced) + "\n```\nEnjoy!"), content: fenced},
		"a line of over 1 MiB":     {replies: says(done(long)), content: long},
		"cut off, then whole":      {replies: says(`(Z (coop:artifact a1 :type text :content "tempting`, done("pond")), content: "pond", correction: "incomplete"},
		"cut off twice":            {replies: says(`(Z (coop:artifact a1 :type text :content "tempting"`), code: ast.FailParse, correction: "incomplete"},
		"at the token limit":       {replies: []modeltest.Reply{cutOff}, code: ast.FailLimit, correction: "token limit"},
		"empty, then whole":        {replies: says("", done("pond")), content: "pond", correction: "no-message"},
		"empty twice":              {replies: says(""), code: ast.FailParse, correction: "no-message"},
		"another agent's header":   {replies: says(`(Z hub.9>user (coop:artifact a1 :type text :content "tempting"))`), code: ast.FailParse, correction: "foreign-header"},
		"its own header, miscount": {replies: says(`(Z poet.77>hub (coop:artifact a1 :type text :content "pond"))`), content: "pond"},
		"thanks":                   {replies: says(`(T >hub (nl en "tempting thanks"))`), code: ast.FailParse, correction: "takes no tell"},
		"an ok alone":              {replies: says("(K)", done("pond")), content: "pond", correction: "holds no result"},
		"a made-up blob": {
			replies: says("(Z (coop:artifact a1 :type text :data (blob sha256:"+strings.Repeat("ab", 32)+")))", done("pond")),
			content: "pond", correction: "there is no blob",
		},
		"no":                     {replies: says(`(N :w (nl en "not my trade"))`), code: ast.FailDenied},
		"fail":                   {replies: says(`(K) (F :e not-found :w (nl en "no pond"))`), code: ast.FailNotFound},
		"a copied clar":          {replies: says("(Q (unk WORD))", done("pond")), content: "pond", correction: "placeholder"},
		"a clar of another word": {replies: says("(Q (unk word))", done("pond")), content: "pond", correction: "does not hold"},
		"the template":           {replies: says("(K)\n"+done("…"), done("pond")), content: "pond", correction: "placeholder"},
		"the template's refusal": {replies: says(`(N :why (nl en "..."))`), code: ast.FailParse, correction: "placeholder"},
		"the answer twice":       {replies: says("(K)\n" + done("pond") + "\nAgain:\n```\n(ok)\n" + done("pond") + "\n```"), content: "pond"},
		"unknown markers":        {replies: says("<|aside|>\n"+done("tempting")+"\n<|/aside|>", done("pond")), content: "pond", correction: "unknown-marker"},
		"a full context":         {replies: []modeltest.Reply{{Status: http.StatusBadRequest, Text: "prompt is too long"}}, code: ast.FailLimit},
		"a context that fills":   {replies: []modeltest.Reply{{Finish: "model_length"}}, code: ast.FailLimit},
		"a wrong key as a 400":   {replies: []modeltest.Reply{{Status: http.StatusBadRequest, Text: "API key not valid"}}, code: ast.FailDenied},
		"the provider's no":      {replies: []modeltest.Reply{{Finish: "content_filter"}}, code: ast.FailDenied},
		"a key that is wrong":    {replies: []modeltest.Reply{{Status: http.StatusUnauthorized}}, code: ast.FailDenied},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && c.content == long {
				t.Skip("it is slow under the race detector")
			}
			server, meter := modeltest.Serve(t, c.replies...), new(llm.Meter)
			got := pursue(t, recipe(writing()), llm.Voice{Model: server.Model(t, model.ServerPlain), Meter: meter}.Specialist("poet", "write"))
			if got.content != c.content || got.code != c.code || strings.Contains(got.transcript, "tempting") {
				t.Errorf("content %.50q, code %q, from:\n%s", got.content, got.code, got.transcript)
			}
			calls, corrections := server.Calls(), min(len(c.correction), 1)
			if usage := meter.Usage()["poet"]; len(calls) != 1+corrections || usage.Calls != len(calls) || usage.Corrections != corrections {
				t.Fatalf("%d calls, counted as %+v", len(calls), usage)
			}
			contains(t, calls[len(calls)-1].Last(), c.correction)
		})
	}
}

func TestWhatASpecialistIsShown(t *testing.T) {
	book, _ := codebook.Standard("aicl.sched.1")
	chars, err := tokenizer.Open("chars")
	must(t, err)
	source, concept := strings.Repeat("long ", coop.MaxInlineBytes/4), book.Concepts()[0]
	reader := &coop.Specialist{Name: "reader", Skills: []coop.Skill{"read"}, Work: func(context.Context, *coop.Job) (coop.Artifact, error) {
		return coop.Artifact{Content: source}, nil
	}}
	plan := recipe(coop.Task{ID: "t0", Skill: "read"}, coop.Task{ID: "t1", Skill: "write", In: coop.Inputs{"source": coop.From("t0"), "topic": ast.Sym(concept)}})
	for want, voice := range map[string]llm.Voice{
		"(D hub.":  {},
		"(do #hub": {Readable: true},
		" " + book.Packer(chars).Spell(concept) + "}": {Codebook: book, Tokenizer: chars},
	} {
		server := modeltest.Serve(t, modeltest.Says(done("pond"))...)
		voice.Model, voice.Role = server.Model(t, model.ServerLlama), "You are brief."
		pursue(t, plan, reader, voice.Specialist("poet", "write"))
		call := server.Calls()[0]
		contains(t, call.Last(), "; now ", want, `:content "`+source+`"`)
		contains(t, call.Messages[0].Content, "You speak AICL", "You are poet.", "You are brief.")
		contains(t, call.Grammar, "root ::=", "coop:artifact", `t1`)
	}
}

func TestBlobsThatAreNotShown(t *testing.T) {
	for content, code := range map[string]ast.FailCode{"\x89PNG\x00\xff": "", strings.Repeat("語", 1<<19): ast.FailLimit} {
		maker := &coop.Specialist{Name: "maker", Skills: []coop.Skill{"make"}, Work: func(context.Context, *coop.Job) (coop.Artifact, error) {
			return coop.Artifact{Content: content}, nil
		}}
		server := modeltest.Serve(t, modeltest.Says(done("pond"))...)
		plan := recipe(coop.Task{ID: "t0", Skill: "make"}, coop.Task{ID: "t1", Skill: "write", In: coop.Inputs{"source": coop.From("t0")}})
		switch got := pursue(t, plan, maker, llm.Voice{Model: server.Model(t, model.ServerPlain)}.Specialist("poet", "write")); {
		case got.code != code, code != "" && len(server.Calls()) > 0:
			t.Errorf("%.6q: code %q after %d calls", content, got.code, len(server.Calls()))
		case code == "":
			contains(t, server.Calls()[0].Last(), ":data (blob sha256:")
		}
	}
}

func TestThePlanner(t *testing.T) {
	const good = `(T ^user.1 (coop:plan [(coop:task t1 echo :in {text $goal})]))`
	echo := &coop.Specialist{Name: "echo", Skills: []coop.Skill{"echo"}, Work: coop.Typed(func(_ context.Context, _ *coop.Job, in struct{ Text string }) (coop.Artifact, error) {
		return coop.Artifact{Content: in.Text}, nil
	})}
	for name, c := range map[string]struct {
		replies  []string
		code     ast.FailCode
		findings []string
	}{
		"a plan":        {replies: []string{good}},
		"without an id": {replies: []string{`(K) (T (coop:plan [(coop:task t1 echo :in {text $goal})]))`}},
		"bare":          {replies: []string{"```\n(coop:plan [(coop:task t1 echo :in {text $goal})])\n```"}},
		"all findings at once": {
			replies:  []string{`(T ^user.1 (coop:plan [(coop:task t1 sing :needs [t2]) (coop:task t2 echo :needs [t1])]))`, good},
			findings: []string{"unknown-skill", "plan-cycle"},
		},
		"wrong twice": {replies: []string{`(T ^user.1 (coop:plan [(coop:task t1 sing)]))`}, code: ast.FailParse, findings: []string{"unknown-skill"}},
		"it gives up": {replies: []string{`(F :e unsupported :w (nl en "no poet"))`}, code: ast.FailUnsupported},
	} {
		t.Run(name, func(t *testing.T) {
			server, meter := modeltest.Serve(t, modeltest.Says(c.replies...)...), new(llm.Meter)
			got := pursue(t, llm.Voice{Model: server.Model(t, model.ServerLlama), Meter: meter}.Planner(), echo)
			if got.code != c.code || c.code == "" && got.content != "a haiku" {
				t.Errorf("content %q, code %q, from:\n%s", got.content, got.code, got.transcript)
			}
			calls, n := server.Calls(), 1+min(len(c.findings), 1)
			want := llm.Usage{Calls: n, Corrections: n - 1, Tokens: model.Usage{Input: n * modeltest.InputTokens, Output: n * modeltest.OutputTokens}}
			if usage := meter.Usage()[coop.DefaultHub]; usage != want {
				t.Fatalf("usage %+v, want %+v", usage, want)
			}
			contains(t, got.transcript, fmt.Sprintf(":usage {in %d out %d}", want.Tokens.Input, want.Tokens.Output))
			contains(t, calls[0].Last(), "a haiku", "(coop:capability echo")
			contains(t, calls[0].Grammar, "coop:plan", "echo")
			contains(t, calls[n-1].Last(), c.findings...)
		})
	}
}

func TestOneBudgetPaysForPlannerAndSpecialist(t *testing.T) {
	server := modeltest.Serve(t, modeltest.Says(`(T (coop:plan [(coop:task t1 write)]))`, "", done("pond"))...)
	voice := llm.Voice{Model: server.Model(t, model.ServerPlain), Budget: coop.NewCallBudget(2)}
	got := pursue(t, voice.Planner(), voice.Specialist("poet", "write"))
	if got.code != ast.FailLimit || len(server.Calls()) != 2 {
		t.Errorf("code %q after %d calls", got.code, len(server.Calls()))
	}
	contains(t, got.transcript, "(coop:limit model-calls 2)")
}
