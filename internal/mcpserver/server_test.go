package mcpserver_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/team"
	"github.com/aicl-go/aicl/internal/mcpserver"
)

type args = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type client struct {
	*testing.T
	session *mcp.ClientSession
	bus     coop.Bus
	stop    func()
}

// connect serves opts to the SDK's client. With work, a team runs whose one agent, w, has the skill s.
func connect(t *testing.T, opts mcpserver.Options, work coop.Work) client {
	opts.Conv, opts.Name = "c", "me"
	if opts.Bus == nil {
		opts.Bus = coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	}
	if work != nil {
		plan := coop.Plan{Tasks: []coop.Task{{ID: "t1", Skill: "s", In: coop.Inputs{"text": ast.Variable("goal")}}}}
		opts.Team = &team.Team{Hub: &coop.Hub{
			Planner: coop.Recipes{List: []coop.Recipe{{Plan: plan}}}, Specialists: []*coop.Specialist{{Name: "w", Skills: []coop.Skill{"s"}, Work: work}},
		}}
		_, stop := opts.Team.Start(t.Context(), opts.Bus)
		t.Cleanup(func() { must(t, stop()) })
	}
	ctx, stopServer := context.WithCancel(t.Context())
	t.Cleanup(stopServer)
	server, err := mcpserver.New(ctx, opts)
	must(t, err)
	near, far := mcp.NewInMemoryTransports()
	_, err = server.Connect(t.Context(), far, nil)
	must(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return client{t, session, opts.Bus, stopServer}
}

func patient() mcpserver.Options { return mcpserver.Options{Wait: time.Hour} }

type answer struct {
	t       *testing.T
	text    string
	images  []*mcp.ImageContent
	refused bool
}

func (c client) call(tool string, arguments args) answer {
	c.Helper()
	result, err := c.session.CallTool(c.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.Error(err)
		return answer{t: c.T}
	}
	a := answer{t: c.T, refused: result.IsError}
	defer func() {
		if wire, _ := json.Marshal(result); len(wire) >= 1_000_000 || len(a.text) > 41<<10 {
			c.Errorf("%s gave %d bytes, with %d of text", tool, len(wire), len(a.text))
		}
	}()
	for _, part := range result.Content {
		switch part := part.(type) {
		case *mcp.TextContent:
			a.text += part.Text + "\n"
		case *mcp.ImageContent:
			a.images = append(a.images, part)
		}
	}
	return a
}

func (c client) send(message string) answer { return c.call("aicl_send", args{"message": message}) }

// hear stores another agent's message.
func (c client) hear(text string) {
	m, err := codec.ParseMessage(text)
	must(c.T, err)
	_, err = c.bus.Send(c.Context(), "c", m)
	must(c.T, err)
}

// has wants each of parts, or its absence if it starts with "!".
func (a answer) has(parts ...string) answer {
	a.t.Helper()
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(a.text, text) == absent {
			a.t.Errorf("want %.100q in:\n%.2000s", part, a.text)
		}
	}
	return a
}

func goal(text string) string { return fmt.Sprintf("(do >hub (coop:goal (nl en %q)))", text) }

func echo(_ context.Context, job *coop.Job) (coop.Artifact, error) {
	return coop.Artifact{Content: codec.Sprint(job.Task.In["text"])}, nil
}

func TestTheFiveTools(t *testing.T) {
	c := connect(t, patient(), echo)
	var names []string
	for tool, err := range c.session.Tools(t.Context(), nil) {
		must(t, err)
		names = append(names, tool.Name)
	}
	if want := []string{"aicl_capabilities", "aicl_check", "aicl_rulebook", "aicl_send", "aicl_transcript"}; !slices.Equal(names, want) {
		t.Errorf("the tools are %v", names)
	}
	c.call("aicl_rulebook", nil).has("retract", "you are @me")
	c.call("aicl_capabilities", nil).has("(coop:capability s :agent @w)")
	c.call("aicl_transcript", nil).has("no messages")
	replies := c.send("```aicl\n"+goal("hello")+"\n```").has("; sent as #me.1", "(ok #hub.1", "(coop:plan", "(done #hub.", "hello", "!@w>@hub", "!still open")
	if _, err := codec.Parse(replies.text); err != nil {
		t.Errorf("the result is no AICL: %v", err)
	}
	c.call("aicl_transcript", nil).has("(do #me.1 @me>@hub", "@w>@hub")
	c.call("aicl_transcript", args{"after": 1}).has("!(do #me.1", "(ok #hub.1")
	c.call("aicl_check", nil).has("7 messages, 0 errors, 0 warnings")
	c.call("aicl_check", args{"text": "(ok #a.1 @a>@b)\n(tell a, b)"}).has("reply-required", "text:2:", "1 messages, 2 errors")
	c.send("").has("no new messages")
}

func TestRefusalsSayHowToMendAndLeaveNoTrace(t *testing.T) {
	c := connect(t, patient(), echo)
	for message, want := range map[string]string{
		"(do #hub.1 @hub>@w (x:y))":                        "foreign-header",
		`(do >hub (coop:goal (nl en "cut`:                  "incomplete",
		"please draw a cat":                                "no-message",
		"(do >painter (x:y))":                              "one of: hub, w",
		"(tell >hub (x:y $z))":                             "var-in-tell",
		"(ok ^hub.9)":                                      "hub.9",
		"(tell >hub true)\n(tell >hub a, b)":               "comma",
		`(tell >hub "` + strings.Repeat("x", 1<<20) + `")`: "too-large",
	} {
		if a := c.send(message).has(want); !a.refused || len(a.text) > 2000 {
			t.Errorf("%.40s: refused %v, in %d bytes", message, a.refused, len(a.text))
		}
	}
	if !c.call("aicl_send", args{"message": 5}).refused || !c.call("aicl_transcript", args{"after": -1}).refused {
		t.Error("a wrong argument passed")
	}
	c.call("aicl_transcript", nil).has("no messages")
	c.send("(tell >hub true)\n(tell >hub $x)\n(tell >hub false)").has("sent as #me.1", "about message 2", "!me.3")
}

func TestAWholeMessageRunsOnceAndAMiscountIsRenumbered(t *testing.T) {
	c := connect(t, patient(), echo)
	whole := `(do #me.1 @me>@w (coop:task t1 s :in {text %d}))`
	c.send(fmt.Sprintf(whole, 1)).has("sent as #me.1", "(done #w.2")
	c.send(fmt.Sprintf(whole, 1)).has("sent as #me.1", "(done #w.2")
	c.send(fmt.Sprintf(whole, 2)).has("sent as #me.2", "(done #w.4", "!#w.2")
}

func TestAFailedGoalComesWithItsCause(t *testing.T) {
	c := connect(t, patient(), func(context.Context, *coop.Job) (coop.Artifact, error) {
		return coop.Artifact{}, coop.Failf(ast.FailNotFound, "no ink")
	})
	c.send(goal("a cat")).has("(fail #hub.", ":code not-found", "no ink")
	c.call("aicl_check", nil).has("0 errors, 0 warnings")
}

func TestArtifacts(t *testing.T) {
	encoded := func(encode func(io.Writer, image.Image) error) string {
		var out bytes.Buffer
		must(t, encode(&out, image.NewGray(image.Rect(0, 0, 2, 2))))
		return out.String()
	}
	contents := map[string]string{
		"image/png":  encoded(png.Encode),
		"image/jpeg": encoded(func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }),
		"image/gif":  encoded(func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) }),
		"text/html":  strings.Repeat("<p>頁", coop.MaxInlineBytes/4),
		"text/plain": strings.Repeat("x", 800_000),
	}
	opts := patient()
	opts.Out = t.TempDir()
	c := connect(t, opts, coop.Typed(func(_ context.Context, _ *coop.Job, in struct{ Text string }) (coop.Artifact, error) {
		return coop.Artifact{Content: contents[in.Text], MIME: in.Text}, nil
	}))
	for _, media := range []string{"image/png", "image/jpeg"} {
		if images := c.send(goal(media)).images; len(images) != 1 || images[0].MIMEType != media || string(images[0].Data) != contents[media] {
			t.Errorf("%s came as %v", media, images)
		}
	}
	c.send(goal("text/html")).has(contents["text/html"])
	c.send(goal("text/plain")).has("too large", "!xxxx")
	path := filepath.Join(opts.Out, "t1.gif")
	c.send(goal("image/gif")).has("it is image/gif", "written to "+path)
	if data, err := os.ReadFile(path); err != nil || string(data) != contents["image/gif"] {
		t.Errorf("the file holds %q, %v", data, err)
	}
}

func TestCallsAtOnceGetTheirOwnAnswers(t *testing.T) {
	const calls = 4
	var arrived, done sync.WaitGroup
	arrived.Add(calls)
	c := connect(t, patient(), func(ctx context.Context, job *coop.Job) (coop.Artifact, error) {
		arrived.Done()
		arrived.Wait()
		return echo(ctx, job)
	})
	for i := range calls {
		done.Go(func() {
			if a := c.send(goal(fmt.Sprint("job-", i))).has(fmt.Sprint("job-", i)); strings.Count(a.text, "(done ") != 1 {
				t.Errorf("call %d got:\n%s", i, a.text)
			}
		})
	}
	done.Wait()
}

func TestAnAnswerThatComesLateIsKept(t *testing.T) {
	c := connect(t, mcpserver.Options{Wait: time.Millisecond}, nil)
	c.send("(ask >bob (temp $t))").has("unresolved-term", "#me.1 is still open")
	c.send("").has("no new messages", "still open")
	c.hear("(tell #bob.1 @bob>@me ^me.1 {$t 4C})")
	c.hear("(tell #bob.2 @bob>@eve true)")
	c.send("").has("{$t 4C}", "!bob.2", "!still open")
	c.send("").has("!{$t 4C}")
}

func TestARequestToTheClientEndsItsWait(t *testing.T) {
	opts := patient()
	opts.Bus = coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	before := client{T: t, bus: opts.Bus}
	before.hear("(tell #bob.1 @bob>@me stale)")
	before.hear("(ask #bob.2 @bob>@me (x:size $n))")
	c := connect(t, opts, nil)
	c.send("(do >bob (x:print))").has("!stale", "(x:size $n)", "#bob.2 awaits your answer", "#me.1 is still open")
	c.send("(T {$n 3})").has("sent as #me.2", "!awaits")
}

func TestStoppingTheServerEndsAWait(t *testing.T) {
	c := connect(t, patient(), nil)
	go func() {
		for _, err := range c.bus.Follow(t.Context(), "c", 0) {
			if err == nil {
				c.stop()
			}
			return
		}
	}()
	if a := c.send("(do >bob (x:print))"); !a.refused {
		t.Errorf("got %s", a.text)
	}
}

var cutShort = regexp.MustCompile(`\n; this result is cut short: .* "more": (\d+)\n$`)

// whole joins a with the pages that follow it.
func (c client) whole(a answer) answer {
	for found := cutShort.FindStringSubmatch(a.text); found != nil; found = cutShort.FindStringSubmatch(a.text) {
		more, _ := strconv.Atoi(found[1])
		next := c.call("aicl_transcript", args{"more": more})
		a.text, a.images = strings.TrimSuffix(a.text, found[0])+next.text, append(a.images, next.images...)
	}
	return a
}

func TestLongResultsComeInPages(t *testing.T) {
	c := connect(t, patient(), nil)
	long := strings.Repeat("<頁", 50_000)
	c.hear(`(tell #bob.1 @bob>@me "` + long + `")`)
	c.hear(`(tell #bob.2 @bob>@me "` + long + `")`)
	c.whole(c.call("aicl_transcript", nil)).has("#bob.1", long, "!#bob.2", `"after": 1`)
	c.whole(c.call("aicl_transcript", args{"after": 1})).has("#bob.2", long, "!more")
	c.whole(c.send("")).has("#bob.1", long, "!#bob.2", "there is more")
	c.whole(c.send("")).has("#bob.2", "!#bob.1")
	c.whole(c.send(strings.Repeat("(ask >bob (temp $t))\n", 400)+"(tell >bob $x)")).has("#me.400", "about message 401")
	c.call("aicl_transcript", args{"more": 999}).has("there is no")
}

func TestImagesThatOverfillAResultComeOnItsNextPages(t *testing.T) {
	c := connect(t, patient(), nil)
	var artifacts string
	for _, size := range []int{600_000, 690_000, 2_000_000, 100} {
		blob, err := c.bus.PutBlob(t.Context(), strings.NewReader("\x89PNG\r\n\x1a\n"+strings.Repeat("\x00", size)))
		must(t, err)
		artifacts += codec.Sprint(coop.Artifact{ID: fmt.Sprint("a", size), Type: "image", Task: "t", Data: &blob}.Form())
	}
	c.hear("(tell #bob.1 @bob>@me [" + artifacts + "])")
	if a := c.whole(c.send("")).has("a2000000 is not shown"); len(a.images) != 3 {
		t.Errorf("%d images came", len(a.images))
	}
}
