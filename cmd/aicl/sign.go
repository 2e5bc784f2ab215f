package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/secret"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

func signCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name: "keygen", Usage: "make a key pair for an agent", ArgsUsage: "NAME",
			Description: describe("Keep the private key secret, and give the keys-file entry to those who verify.", "aicl keygen ann -o ann.key"),
			Flags: []cli.Flag{&cli.StringFlag{
				Name: "output", Aliases: []string{"o"}, TakesFile: true,
				Usage: "write the private key to the new `FILE`, for its owner only, and do not print it",
			}},
			Action: runKeygen,
		},
		{
			Name: "sign", Usage: "sign messages, and bind each acc to its proposal", ArgsUsage: "[FILE…]",
			Description: describe("It prints canonical text. A signature that a message had is replaced.", "aicl sign talk.aicl --key ann.key --agent ann -o signed.aicl"),
			Flags: inputFlags(
				keyFlag(),
				&cli.StringFlag{Name: "agent", Usage: "sign only the messages from `NAME`"},
				outputFlag(),
			),
			Action: runSign,
		},
		agreementCommand(),
		blobCommand(),
	}
}

func runKeygen(c *cli.Context) error {
	if c.NArg() != 1 {
		return usagef("keygen takes one agent's name, as in `aicl keygen ann`")
	}
	name := strings.TrimPrefix(c.Args().First(), "@")
	if err := checkAgentName(ast.Name(name), name); err != nil {
		return err
	}
	if strings.HasPrefix(name, "_") {
		name = "@" + name // or else a keys file would take the entry for a note
	}
	key := sign.GenerateKey()
	private := key.Reveal()
	if path := c.String("output"); c.IsSet("output") && path != "-" {
		if err := key.Save(path); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists, and a key file is never overwritten; name another file", path)
		} else if err != nil {
			return err
		}
		private = "(written to " + path + ")"
	}
	_, err := fmt.Fprintf(c.App.Writer, "private: %s\npublic:  %s\nkeys-file entry: {%q: \"%[2]s\"}\n", private, key.Public(), name)
	return err
}

func keyFlag() cli.Flag {
	return &cli.StringFlag{Name: "key", TakesFile: true, Usage: "sign with `KEY`: a key file, or the private key itself"}
}

// privateKey takes a key, or the path of a key file. No error repeats what may be a mistyped key.
func privateKey(value string) (sign.PrivateKey, error) {
	key, notKey := sign.ParsePrivateKey(strings.TrimSpace(value))
	if notKey == nil {
		return key, nil
	}
	key, err := sign.LoadPrivateKey(value)
	unread, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return key, err
	}
	const longestShown = 24 // a key has 43 characters
	switch base := filepath.Base(value); {
	case len(value) <= longestShown:
		return key, fmt.Errorf("--key: cannot read %s: %w", secret.Unmatched(value), unread.Err)
	case len(base) <= longestShown && len(filepath.Ext(base)) > 1:
		return key, fmt.Errorf("--key: cannot read …%c%s: %w", filepath.Separator, base, unread.Err)
	}
	return key, fmt.Errorf("--key is no readable file (%w), and %w", unread.Err, notKey)
}

func runSign(c *cli.Context) error {
	agent := ast.Name(strings.TrimPrefix(c.String("agent"), "@"))
	switch {
	case c.String("key") == "":
		return usagef("sign needs --key, with a file from `aicl keygen NAME -o FILE`")
	case c.IsSet("agent") && agent == "":
		return usagef("--agent needs a name")
	}
	key, err := privateKey(c.String("key"))
	if err != nil {
		return err
	}
	return withOutput(c, func(out io.Writer) error {
		return eachInput(c, c.Args().Slice(), out, func(in *input) error { return signInput(in, key, agent) })
	})
}

// signInput signs agent's messages, or all if agent is empty.
func signInput(in *input, key sign.PrivateKey, agent ast.Name) error {
	log, signed := validate.New(validate.Options{}), false
	var line []byte
	err := in.eachTerm(func(t ast.Term) (err error) {
		if m, ok := ast.AsMessage(t); ok {
			if agent == "" || m.From == agent {
				if m, err = key.Sign(log.Bind(m)); err != nil {
					return err
				}
				t, signed = m.Form(), true
			}
			log.Replay(m)
		}
		if line, err = codec.AppendText(line[:0], t); err != nil {
			return err
		}
		_, err = in.out.Write(append(line, '\n'))
		return err
	})
	if err == nil && agent != "" && !signed {
		_, _ = fmt.Fprintf(in.errOut, "aicl: warning: nothing was signed, as %s has no message from @%s%s\n", in.name, agent, didYouMean(agent, log.Participants(), "@"))
	}
	return err
}
