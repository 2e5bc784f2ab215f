package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/cmd/aicl/internal/sendinput"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

func sendCommand() *cli.Command {
	return &cli.Command{
		Name: "send", Usage: "add messages to a conversation, and wait for their answers", ArgsUsage: "CONV [MESSAGE | FILE]…",
		Description: describe("A whole message is sent as it is, and sending it again is safe. A draft, which lacks part of its header,\n"+
			"gets its id, route, reply and :at. Each is printed as it was stored. The first refusal stops the rest.",
			`aicl send demo '(ask #ann.1 @ann>@bob (x:temp tokyo $t))'`, `aicl send demo --as bob '(tell {$t 18.5C})'`,
			`aicl send --relay http://127.0.0.1:8700 demo --as ann --wait 30s '(do >bob (x:deploy v2))'`, "aicl send demo talk.aicl"),
		Flags: busFlags(inputFlags(
			&cli.StringFlag{Name: "as", Usage: "send drafts from the agent `NAME`"},
			keyFlag(),
			durationFlag{&cli.StringFlag{Name: "wait", DefaultText: "no waiting", Usage: "print the replies until the requests are closed, for `DURATION` at most; fail if one stays open or is turned down"}},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text, or json with each message's position, text and warnings"},
			knownFlag(), vocabFlag(), keysFlag(),
		)...),
		Action: runSend,
	}
}

func checkSendCall(c *cli.Context) error {
	_, formatErr := choice(c, "format", "text", "json")
	nameErr := checkAgentName(senderOption(c), c.String("as"))
	switch {
	case c.NArg() == 0 || isInline(c.Args().First()):
		return usagef("name the conversation first, as in `aicl send demo '(tell #a.1 @a>@b true)'`")
	case c.IsSet("as") && nameErr != nil:
		return usagef("--as: %w", nameErr)
	case c.IsSet("key") && c.String("key") == "":
		return usagef("--key needs a file from `aicl keygen NAME -o FILE`")
	case c.IsSet("wait") && durationOption(c, "wait") <= 0:
		return usagef("--wait is a duration above zero")
	case c.IsSet("relay") && (c.IsSet("known") || c.IsSet("vocab") || c.IsSet("keys")):
		return usagef("--known, --vocab and --keys set up the check of a message, which is the relay's; give them to `aicl relay`")
	}
	_, convErr := convName(c.Args().First())
	return cmp.Or(convErr, formatErr, checkStoreFlags(c))
}

func senderOption(c *cli.Context) ast.Name { return ast.Name(strings.TrimPrefix(c.String("as"), "@")) }

// isInline reports whether an argument is messages, and not the name of a file.
func isInline(argument string) bool {
	return strings.IndexAny(strings.TrimSpace(argument), "({") == 0
}

// messagesToSend reads all the input first, so that a fault anywhere in it sends nothing.
func messagesToSend(c *cli.Context) (messages []*ast.Message, err error) {
	sources := c.Args().Tail()
	if len(sources) == 0 {
		sources = []string{stdinArgument}
	}
	for _, source := range sources {
		read, err := readToSend(c, source)
		if err != nil {
			return nil, err
		}
		messages = append(messages, read...)
	}
	for _, m := range messages {
		if as := senderOption(c); m.From == "" && as == "" {
			return nil, usagef("the %s at %s has no sender; name one with --as NAME, or write a whole header such as #a.1 @a>@b", m.Act, m.Pos)
		} else if m.From != "" && as != "" && m.From != as {
			return nil, fmt.Errorf("the %s at %s is from @%s, and --as names @%s; nothing was sent", m.Act, m.Pos, m.From, as)
		}
	}
	if len(messages) == 0 {
		return nil, errors.New("the input holds no message; nothing was sent")
	}
	return messages, nil
}

func readToSend(c *cli.Context, source string) ([]*ast.Message, error) {
	options, err := readOptions(c)
	if err != nil {
		return nil, err
	}
	return readMessages(c, source, options...)
}

// readMessages reads the messages and drafts of an argument: themselves, a file or standard input.
func readMessages(c *cli.Context, source string, options ...codec.Option) ([]*ast.Message, error) {
	warn := func(d diag.Diagnostic) { printFindings(c, diag.List{d}) }
	switch {
	case isInline(source):
		return sendinput.Read("<argument>", strings.NewReader(source), warn, options...)
	case source == stdinArgument:
		return sendinput.Read(stdinName, c.App.Reader, warn, options...)
	}
	file, err := openFile(source)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	return sendinput.Read(source, file, warn, options...)
}

func runSend(c *cli.Context) error {
	if err := checkSendCall(c); err != nil {
		return err
	}
	sender := client.Client{Name: senderOption(c)}
	checks, err := validateOptions(c)
	if err == nil && c.IsSet("key") {
		sender.Key, err = privateKey(c.String("key"))
	}
	if err != nil {
		return err
	}
	messages, err := messagesToSend(c)
	if err != nil {
		return err
	}
	bus, closeBus, err := openBus(c, busRequest{checks: coop.BusOptions{Known: checks.Known, Vocabulary: checks.Vocabulary, Keys: checks.Keys}})
	if err != nil {
		return err
	}
	defer closeBus()
	// A reader that leaves early must not cut the sending short.
	defer outliveClosedPipe()()
	ctx, stop := untilInterrupted(c)
	defer stop()
	c.Context, sender.Bus = ctx, bus
	conv := sender.Open(coop.Conv(c.Args().First()), nil)

	var requests []client.Sent
	var printErr error
	for i, m := range messages {
		sent, err := conv.Send(ctx, m)
		if err != nil {
			return reportUnsent(c, sent, err, i, len(messages))
		}
		if client.AwaitsAnswer(sent.Message) {
			requests = append(requests, sent)
		}
		printErr = cmp.Or(printErr, printStored(c, sent.N, sent.Text, sent.Warnings))
	}
	if printErr != nil || !c.IsSet("wait") {
		return printErr
	}
	return awaitAnswers(c, conv, requests)
}

// reportUnsent says what became of the message after the first stored of total, and of those after it.
func reportUnsent(c *cli.Context, attempt client.Sent, err error, stored, total int) error {
	findings, faulty := errors.AsType[diag.List](err)
	if refusal, ok := errors.AsType[*coop.Refusal](err); ok {
		findings, faulty = refusal.Findings, true
	}
	if c.Err() != nil {
		err = errors.New("interrupted")
	}
	which := "the message"
	if total > 1 {
		which = fmt.Sprintf("message %d of %d", stored+1, total)
	}
	var rest string
	if stored+1 < total {
		rest = "; those after it were not sent"
	}
	switch {
	case faulty:
		printFindings(c, withoutPlaces(findings))
		return fmt.Errorf("%s was refused%s", which, rest)
	case attempt.Text == "":
		return fmt.Errorf("%w\n%s was not sent%s", err, which, rest)
	}
	return fmt.Errorf("%w\n%s may or may not be stored%s. It is safe to send again in this form:\n%s", err, which, rest, attempt.Text)
}

func printFindings(c *cli.Context, findings diag.List) {
	printError(c.App.ErrWriter, rendererFor(c.App.ErrWriter), findings)
}

// withoutPlaces drops positions, which are in the bus's text and not in what the caller wrote.
func withoutPlaces(findings diag.List) diag.List {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Place, findings[i].Related = diag.Place{}, nil
	}
	return findings
}

func printStored(c *cli.Context, n int, text string, warnings diag.List) error {
	if c.String("format") == "text" {
		printFindings(c, withoutPlaces(warnings))
		_, err := io.WriteString(c.App.Writer, text+"\n")
		return err
	}
	row := struct {
		N        int      `json:"n"`
		Text     string   `json:"text"`
		Warnings []string `json:"warnings"`
	}{n, text, []string{}}
	for _, d := range warnings {
		row.Warnings = append(row.Warnings, d.Summary())
	}
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(row)
}

func awaitAnswers(c *cli.Context, conv *client.Conversation, requests []client.Sent) error {
	if len(requests) == 0 {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "aicl: nothing to wait for: no message calls for an answer")
		return nil
	}
	open := map[int]ast.ID{}
	for _, request := range requests {
		open[request.N] = request.Message.ID
	}
	positions := slices.Sorted(maps.Keys(open))
	ctx, cancel := context.WithTimeout(c.Context, durationOption(c, "wait"))
	defer cancel()
	for reply, err := range conv.Replies(ctx, positions...) {
		if err == nil {
			err = printStored(c, reply.N, reply.Text, nil)
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	var faults, waiting []string
	for _, n := range positions {
		outcome := conv.Log().Outcome(n)
		if closer, ok := conv.Log().At(outcome.By); ok && outcome.Failed() {
			faults = append(faults, fmt.Sprintf("#%s was closed by the %s #%s", open[n], closer.Act, closer.ID))
		} else if outcome.Result == validate.Pending || n > conv.Log().Len() {
			waiting = append(waiting, fmt.Sprintf("#%s is stored and still open", open[n]))
		}
	}
	if len(waiting) > 0 {
		faults = append(append(faults, waiting...), "to wait on, send the printed line again with --wait")
	}
	if len(faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}
