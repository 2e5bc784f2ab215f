package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/diag"
)

const maxBriefBytes = 256 << 10

func modelCommands() []*cli.Command {
	return []*cli.Command{talkCommand(), mcpCommand(), guardCommand()}
}

func talkCommand() *cli.Command {
	const sides = "Once for both sides, or twice for one each:"
	const budgets = "Budgets:"
	return &cli.Command{
		Name: "talk", Usage: "let two models negotiate, each with its own brief", ArgsUsage: "BRIEF BRIEF",
		Description: describe("A brief is a text file that only its side sees, and the first side opens. Each message is validated and then printed.\n"+
			"Token usage goes to standard error. The status is 1 if a budget runs out or a model fails.\n"+apiKeysHelp,
			"aicl talk examples/talk/buyer.txt examples/talk/seller.txt --known sale --model openai:qwen3 --url http://127.0.0.1:8080/v1",
			"aicl talk ann.txt bob.txt --model anthropic:MODEL --model gemini:MODEL --codebook aicl.sched.1 --messages 20"),
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "model", Category: sides, Usage: "call `PROVIDER:MODEL`, of anthropic, gemini or openai"},
			&cli.StringSliceFlag{Name: "url", Category: sides, Usage: `reach the model at ` + "`URL`" + `; "" is the provider's own`},
			&cli.StringSliceFlag{Name: "server", Category: sides, Usage: serverUsage, DefaultText: "by the URL"},
			&cli.StringSliceFlag{Name: "key", Category: sides, TakesFile: true, Usage: "sign with `KEY`: a key file, or the private key itself"},
			&cli.StringSliceFlag{Name: "names", Usage: "call the sides `NAME,NAME`", DefaultText: "as their briefs' files"},
			&cli.StringFlag{Name: "encoding", Value: "dense", Usage: "show the models their messages as `TEXT`: dense or readable"},
			knownFlag(), vocabFlag(), codebookFlag(), tokenizerFlag(),
			&cli.IntFlag{Name: "messages", Category: budgets, Value: llm.DefaultTalkMessages, Usage: "stop after `N` messages"},
			&cli.IntFlag{Name: "model-calls", Category: budgets, DefaultText: "two for each turn", Usage: "stop after `N` calls, corrections included"},
			durationFlag{&cli.StringFlag{Name: "time", Category: budgets, DefaultText: "no limit", Usage: "stop after `DURATION`"}},
			&cli.IntFlag{Name: "max-tokens", Category: budgets, DefaultText: maxTokensDefault, Usage: "cut a reply off at `N` tokens, reasoning included"},
		},
		Action: runTalk,
	}
}

func checkTalkCall(c *cli.Context) error {
	switch {
	case c.NArg() != 2:
		return usagef("name two briefs, as in: aicl talk buyer.txt seller.txt --model PROVIDER:MODEL")
	case !c.IsSet("model"):
		return usagef("name a model with --model anthropic:MODEL, gemini:MODEL or openai:MODEL")
	case c.IsSet("names") && len(commaList(c, "names")) != 2:
		return usagef("--names takes two, as in --names buyer,seller")
	case c.IsSet("time") && durationOption(c, "time") == 0:
		return usagef("--time is a duration above zero")
	case c.IsSet("tokenizer") && !c.IsSet("codebook"):
		return usagef("--tokenizer chooses the forms of a --codebook, and there is none")
	}
	for _, flag := range []string{"model", "url", "server", "key"} {
		if n := len(c.StringSlice(flag)); n > 2 {
			return usagef("--%s is given %d times, and there are two sides", flag, n)
		}
	}
	for _, flag := range []string{"messages", "model-calls", "max-tokens"} {
		if c.IsSet(flag) && c.Int(flag) < 1 {
			return usagef("--%s is 1 at least, not %d", flag, c.Int(flag))
		}
	}
	_, err := choice(c, "encoding", "dense", "readable")
	return err
}

// sharedVoice returns what both sides have alike.
func sharedVoice(c *cli.Context) (v llm.Voice, err error) {
	v = llm.Voice{Known: commaList(c, "known"), Readable: c.String("encoding") == "readable", MaxTokens: c.Int("max-tokens"), Meter: new(llm.Meter)}
	if v.Vocabulary, err = vocabOf(c); err != nil {
		return v, err
	}
	if c.IsSet("model-calls") {
		v.Budget = coop.NewCallBudget(c.Int("model-calls"))
	}
	if v.Codebook, err = codebookOf(c); err == nil && v.Codebook != nil {
		v.Tokenizer, err = tokenizerOf(c)
	}
	return v, err
}

// partyOf returns side 0 or 1.
func partyOf(c *cli.Context, side int, voice llm.Voice) (p llm.Party, err error) {
	option := func(flag string) string {
		if values := c.StringSlice(flag); len(values) > 0 {
			return values[min(side, len(values)-1)]
		}
		return ""
	}
	path := c.Args().Get(side)
	if voice.Role, err = readBrief(path); err != nil {
		return p, err
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if c.IsSet("names") {
		name = strings.TrimPrefix(commaList(c, "names")[side], "@")
	}
	if err := checkAgentName(ast.Name(name), name); err != nil {
		return p, usagef("%w; give two with --names", err)
	}
	if voice.Model, err = openModel(c, option("model"), option("url"), option("server")); err != nil {
		return p, err
	}
	p = llm.Party{Name: ast.Name(name), Voice: voice}
	if c.IsSet("key") {
		p.Key, err = privateKey(option("key"))
	}
	return p, err
}

func readBrief(path string) (string, error) {
	data, err := readUpTo(path, maxBriefBytes+1)
	brief := strings.TrimSpace(strings.ReplaceAll(data, "\r\n", "\n"))
	switch {
	case err != nil:
		return "", fmt.Errorf("%w; a brief is a text file", err)
	case len(data) > maxBriefBytes:
		return "", fmt.Errorf("%s: a brief has at most %d KiB", path, maxBriefBytes>>10)
	case !utf8.ValidString(brief) || strings.ContainsRune(brief, 0):
		return "", fmt.Errorf("%s is not text; save the brief as UTF-8", path)
	case brief == "":
		return "", fmt.Errorf("%s is empty; a brief says in plain words who the agent is and what it wants", path)
	}
	return brief, nil
}

func runTalk(c *cli.Context) error {
	if err := checkTalkCall(c); err != nil {
		return err
	}
	voice, err := sharedVoice(c)
	if err != nil {
		return err
	}
	first, firstErr := partyOf(c, 0, voice)
	second, secondErr := partyOf(c, 1, voice)
	if err := cmp.Or(firstErr, secondErr); err != nil {
		return err
	}
	if first.Name == second.Name {
		return usagef("both sides are called %s; give two names with --names", first.Name)
	}
	ctx, stop := untilInterrupted(c)
	defer stop()
	defer reportUsage(c, voice.Meter)
	talk := llm.Talk{First: first, Second: second, Limits: coop.Limits{Messages: c.Int("messages"), Time: durationOption(c, "time")}}
	for m, err := range talk.Run(ctx) {
		if failure, ok := errors.AsType[*coop.Failure](err); ok {
			return fmt.Errorf("the talk failed: %s", diag.Printable(failure.Error()))
		}
		if err == nil {
			_, err = io.WriteString(c.App.Writer, codec.Sprint(m.Form())+"\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
