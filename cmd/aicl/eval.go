package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/internal/eval"
	"github.com/aicl-go/aicl/internal/secret"
)

const maxEvalMessages = 1000

func evalCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "eval", Usage: "measure how well a model reads or writes the language", ArgsUsage: "[FILE…]",
		Description: describe("The task read shows a model each message in each encoding and asks for its canonical text. Without a\n"+
			"file it uses built-in messages; with one, packed text needs --codebook.\n"+
			"The task write gives it built-in situations, to answer as a full message, as a draft, and under a grammar.\n"+
			"The first 16 are plain, and the next 16 have typed words, conditions and references.\n"+apiKeysHelp,
			"aicl eval talk.aicl --codebook aicl.sched.1 --dry-run",
			"aicl eval --task write --model openai:local --url http://127.0.0.1:8080/v1 -o write.json"),
		Flags: inputFlags(
			&cli.StringFlag{Name: "task", Value: string(eval.Read), Usage: "measure `TASK`: read or write"},
			&cli.StringFlag{Name: "model", Usage: "call `PROVIDER:MODEL`, of anthropic, gemini or openai"},
			&cli.StringFlag{Name: "url", Usage: "reach the model at `URL` instead of its provider"},
			&cli.StringFlag{Name: "server", Usage: serverUsage, DefaultText: "by the URL"},
			&cli.IntFlag{Name: "max-tokens", DefaultText: maxTokensDefault, Usage: "cut a reply off at `N` tokens, reasoning included"},
			&cli.Float64Flag{Name: "temperature", Usage: "sample at temperature `T`", DefaultText: "the provider's"},
			&cli.IntFlag{Name: "limit", Usage: "use only the first `N` cases", DefaultText: "all"},
			&cli.StringSliceFlag{Name: "mode", Usage: "use only `MODE[,MODE…]`, as --dry-run lists them", DefaultText: "all"},
			&cli.BoolFlag{Name: "dry-run", Usage: "count the tokens that would be sent, and ask no model"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, TakesFile: true, Usage: "keep the result in `FILE` as JSON, and go on from the replies that it has"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text or json"},
			tokenizerFlag(),
		),
		Action: runEval,
	}}
}

func runEval(c *cli.Context) error {
	format, err := choice(c, "format", "text", "json")
	if err != nil {
		return err
	}
	run := eval.Run{File: c.String("output"), Progress: func(done, total int, trial eval.Trial) {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "%d/%d %s %s: %s\n", done, total, trial.Mode, trial.Case, trial.Outcome)
	}}
	run.Warn = func(text string) { _, _ = fmt.Fprintln(c.App.ErrWriter, "aicl: warning: "+text) }
	if run.File == "-" {
		run.File, format = "", "json"
	}
	if run.Settings, err = evalSettings(c); err != nil {
		return err
	}
	if run.Answerer, err = evalModel(c); err != nil {
		return err
	}
	if run.Tokenizer, err = tokenizerOf(c); err != nil {
		return err
	}
	if run.Task == eval.Write {
		run.Questions, err = eval.Writing(c.Int("limit"))
	} else {
		run.Questions, err = readBackQuestions(c, run.Tokenizer)
	}
	if err != nil {
		return err
	}
	if run.Questions, err = eval.InModes(run.Questions, commaList(c, "mode")); err != nil {
		return usagef("--mode: %v", err)
	}
	result, err := run.Do(c.Context)
	if err != nil {
		return err
	}
	if format == "json" {
		return result.Encode(c.App.Writer)
	}
	text := layOutEval(result)
	if run.Answerer == nil {
		text = layOutDryRun(result)
	}
	_, err = io.WriteString(c.App.Writer, text)
	return err
}

func evalSettings(c *cli.Context) (eval.Settings, error) {
	task, err := choice(c, "task", string(eval.Read), string(eval.Write))
	settings := eval.Settings{Task: eval.Task(task), Model: c.String("model"), MaxTokens: c.Int("max-tokens")}
	if c.Bool("dry-run") { // no model is opened, which would refuse a key as its name
		settings.Model = secret.Mask(settings.Model)
	}
	switch temperature := c.Float64("temperature"); {
	case err != nil:
	case settings.Task == eval.Write && (c.NArg() > 0 || c.IsSet("codebook")):
		err = usagef("--task write has its own situations, and takes no file or codebook")
	case c.IsSet("max-tokens") && settings.MaxTokens < 1:
		err = usagef("--max-tokens must be 1 or more")
	case c.IsSet("limit") && c.Int("limit") < 1:
		err = usagef("--limit must be 1 or more")
	case temperature < 0 || math.IsNaN(temperature) || math.IsInf(temperature, 0):
		err = usagef("--temperature must be a number from 0 up")
	case c.IsSet("temperature"):
		settings.Temperature = &temperature
	}
	return settings, err
}

// evalModel returns nil for a dry run.
func evalModel(c *cli.Context) (model.Model, error) {
	switch {
	case c.Bool("dry-run"):
		return nil, nil
	case c.String("model") == "":
		return nil, usagef("name a model with --model, or give --dry-run")
	}
	return openModel(c, c.String("model"), c.String("url"), c.String("server"))
}

func readBackQuestions(c *cli.Context, counter codebook.Tokenizer) ([]eval.Question, error) {
	book, err := codebookOf(c)
	if err != nil {
		return nil, err
	}
	var messages []*ast.Message
	switch {
	case c.NArg() > 0:
		messages, err = evalMessages(c)
	case book != nil:
		err = usagef("--codebook needs a file of messages; the built-in ones have their own")
	default:
		messages, book, err = eval.Sample()
	}
	if err != nil {
		return nil, err
	}
	if c.IsSet("limit") {
		messages = messages[:min(len(messages), c.Int("limit"))]
	}
	switch {
	case len(messages) == 0:
		return nil, errors.New("the input has no message to read back")
	case len(messages) > maxEvalMessages:
		return nil, fmt.Errorf("the input has more than %d messages; give a --limit of at most that", maxEvalMessages)
	}
	return eval.ReadBack(messages, book, counter)
}

// evalMessages returns the files' messages in order, but only one more than maxEvalMessages.
func evalMessages(c *cli.Context) (messages []*ast.Message, err error) {
	for _, path := range c.Args().Slice() {
		err := eachInput(c, []string{path}, c.App.Writer, func(in *input) error {
			return in.eachTerm(func(t ast.Term) error {
				if m, ok := ast.AsMessage(t); ok && len(messages) <= maxEvalMessages {
					messages = append(messages, m)
				}
				return nil
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return messages, nil
}

func layOutDryRun(result *eval.Result) string {
	t := table{labels: 1, rows: [][]string{{"mode", "cases", "tokens shown", "with the system prompt"}}}
	for _, s := range result.Modes {
		t.add(string(s.Mode), strconv.Itoa(s.Cases), strconv.Itoa(s.Shown), strconv.Itoa(s.Shown+s.System))
	}
	return fmt.Sprintf("%v\nTokens by %s. No model was asked; a run makes %d calls.\n", t, result.Tokenizer, len(result.Trials))
}

func layOutEval(result *eval.Result) string {
	header := []string{"mode", "cases", "accuracy"}
	for _, outcome := range result.Task.Outcomes() {
		header = append(header, string(outcome))
	}
	t := table{labels: 1, rows: [][]string{append(header, "shown", "written")}}
	notes := []string{fmt.Sprintf("Model %s. Shown tokens are by %s, written ones as the provider counts.", result.Model, result.Tokenizer)}
	if result.Task == eval.Write {
		notes = append(notes, "Correct and off-target replies both pass the validator.")
	}
	for _, s := range result.Modes {
		if s.Accuracy == nil {
			notes = append(notes, string(s.Mode)+" was not run, as the model takes no grammar.")
			continue
		}
		row := []string{string(s.Mode), strconv.Itoa(s.Answered), fmt.Sprintf("%.0f%%", 100**s.Accuracy)}
		for _, outcome := range result.Task.Outcomes() {
			row = append(row, strconv.Itoa(s.Outcomes[outcome]))
		}
		t.add(append(row, strconv.Itoa(s.Shown), strconv.Itoa(s.Output))...)
	}
	return fmt.Sprintf("%v\n%s\n", t, strings.Join(notes, "\n"))
}
