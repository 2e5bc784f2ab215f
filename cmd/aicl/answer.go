package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/cmd/aicl/internal/tasklist"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/internal/inspect/people"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/sign"
)

func answerCommand() *cli.Command {
	return &cli.Command{
		Name: "answer", Usage: "approve or reject a proposal, answer a question, or finish a task", ArgsUsage: "CONV ID yes|no|TEXT",
		Description: describe("`aicl inbox` shows what waits. A proposal takes yes or no, a question its answer, and a task yes, its result or no.\n"+
			"A no with --why declines any of them. The replies are printed as they were stored.",
			"aicl answer --as manager refunds billing.2 yes", `aicl answer --as manager refunds billing.2 no --why "It was paid back in cash"`,
			"aicl answer --as user release builder.3 main"),
		Flags:  personFlags(&cli.StringFlag{Name: "why", Usage: "give `TEXT` as the reason"}, keyFlag(), knownFlag()),
		Action: runAnswer,
	}
}

func runAnswer(c *cli.Context) error {
	if c.NArg() > 3 {
		return usagef("answer takes one answer, and %q is one word too many; put a text in quotes, and a reason after --why", c.Args().Get(3))
	} else if c.NArg() < 3 {
		return usagef("give the conversation, the id and the answer, as `aicl inbox` shows them; in a shell, an id's # starts a comment unless it is quoted")
	}
	conv, err := convName(c.Args().First())
	if err != nil {
		return err
	}
	person, closeBus, err := openAsPerson(c)
	if err != nil {
		return err
	}
	defer closeBus()
	if err := requireConv(c, person.Client.Bus, conv); err != nil {
		return err
	}
	stored, err := people.Open(person, conv).Answer(c.Context, inspect.ParseID(c.Args().Get(1)), people.Answer{Text: c.Args().Get(2), Why: c.String("why")})
	for _, text := range stored {
		_, _ = fmt.Fprintln(c.App.Writer, text) // the status says what became of the answer
	}
	switch refusal, refused := errors.AsType[*coop.Refusal](err); {
	case people.LacksSignature(err):
		return fmt.Errorf("the answer was refused, as it must carry the signature of @%s; give that key with --key FILE", person.Client.Name)
	case refused:
		printFindings(c, withoutPlaces(refusal.Findings))
		return errors.New("the answer was refused")
	case errors.Is(err, coop.ErrNotFound):
		return fmt.Errorf("%w; `aicl inbox --as %s` lists what waits", err, person.Client.Name)
	}
	return err
}

// answerLine returns the command that answers r in the store that c uses. It holds no secret.
func answerLine(c *cli.Context, r people.Request, flags ...string) string {
	words := append([]string{"aicl answer --as", string(r.To)}, flags...)
	for _, flag := range []string{"dir", "relay", "token-file", "nats", "team"} {
		if value := c.String(flag); c.IsSet(flag) && (flag == "relay" || flag == "nats") {
			words = append(words, "--"+flag, wording.Shell(withoutLogins(value)))
		} else if c.IsSet(flag) {
			words = append(words, "--"+flag, wording.Shell(value))
		}
	}
	if value, ok := c.Generic("vocab").(*vocabValue); ok {
		for _, name := range value.names {
			words = append(words, "--vocab", wording.Shell(name))
		}
	}
	if strings.HasPrefix(string(r.Conv), "-") || strings.HasPrefix(string(r.ID), "-") {
		words = append(words, "--")
	}
	return strings.Join(append(words, wording.Shell(string(r.Conv)), string(r.ID), r.Choices()), " ")
}

// withoutLogins returns a list of URLs without their user names and passwords.
func withoutLogins(list string) string {
	addresses := strings.Split(list, ",")
	for i, address := range addresses {
		if at := strings.LastIndex(address, "@"); at >= 0 {
			scheme, _, _ := strings.Cut(address[:at], "://")
			if addresses[i] = address[at+1:]; scheme != address[:at] {
				addresses[i] = scheme + "://" + addresses[i]
			}
		}
	}
	return strings.Join(addresses, ",")
}

// askPeople puts what waits in conv for the hub's people, and for the requester
// who signs with key, to the terminal. Without one it says how to answer. A request
// comes after the lines that lead to it, if the run keeps count of those in printed.
func askPeople(c *cli.Context, hub *coop.Hub, bus coop.Bus, conv coop.Conv, key sign.PrivateKey, tasks *tasklist.List, printed *printMark) (stop func()) {
	console := &people.Console{Conv: conv, Out: tasks.Output(), Hold: tasks.Hold}
	if printed != nil {
		console.Before = printed.await
	}
	console.Command = func(r people.Request) string {
		var flags []string
		if _, signs := hub.Options.Keys[r.To]; signs {
			flags = append(flags, "--key FILE")
		}
		if hub.Options.Vocabulary != nil && r.Kind != people.Proposal { // for the task's rules, and the answer's type
			flags = append(flags, "--team", wording.Shell(c.Args().First()))
		}
		return answerLine(c, r, flags...)
	}
	if in, ok := c.App.Reader.(*os.File); ok && isTerminal(in) && tasks.OnTerminal() {
		console.In = in
	}
	opts := hub.Options
	opts.Key = sign.PrivateKey{} // the hub's
	for _, person := range hub.People {
		if person.Name != coop.DefaultRequester {
			console.People = append(console.People, personOn(bus, person.Name, opts))
		}
	}
	opts.Key = key
	console.People = append(console.People, personOn(bus, coop.DefaultRequester, opts))
	ctx, cancel := context.WithCancel(c.Context)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		console.Run(ctx)
	}()
	return func() { cancel(); <-ended }
}
