package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"strconv"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/coop/team"
)

func busCommands() []*cli.Command { return []*cli.Command{relayCommand(), sendCommand(), logCommand()} }

func relayCommand() *cli.Command {
	return &cli.Command{
		Name: "relay", Usage: "serve conversations over HTTP, checking every message",
		Description: describe("It prints its address once it is ready, and runs until Ctrl-C. Beyond loopback it needs a token.",
			"aicl relay --known temp,rain", "aicl relay --team examples/team/team.aicl", "aicl relay --host 0.0.0.0 --token-file token --nats nats://n1,nats://n2"),
		Flags: storeFlags(
			&cli.StringFlag{Name: "host", Value: "127.0.0.1", Usage: "listen on `ADDRESS`"},
			&cli.IntFlag{Name: "port", Value: 8700, Usage: "listen on `PORT`; 0 takes a free one"},
			&cli.StringFlag{Name: "team", TakesFile: true, Usage: "also run the hub and the agents of the team file `TEAM`"},
			knownFlag(), vocabFlag(), keysFlag(),
			durationFlag{&cli.StringFlag{Name: "skew", Value: "300s", Usage: "refuse a message whose :at is more than `DURATION` off; 0 takes any"}},
			tokenFlag(),
			&cli.StringFlag{Name: "tokens", TakesFile: true, Usage: "give agents their own tokens, from the JSON object in `FILE`"},
			&cli.StringSliceFlag{Name: "allow-host", Usage: "also answer requests for the host `NAME[,NAME…]`"},
			&cli.IntFlag{Name: "max-connections", Value: relay.DefaultMaxConnections, Usage: "keep at most `N` connections open"},
		),
		Action: runRelay,
	}
}

func relayOptions(c *cli.Context) (opts relay.Options, checks coop.BusOptions, err error) {
	port := c.Int("port")
	opts = relay.Options{Hosts: append(commaList(c, "allow-host"), c.String("host")), MaxConnections: c.Int("max-connections"), Logger: warningLog(c)}
	switch {
	case c.NArg() > 0:
		return opts, checks, usagef("relay takes flags only, not %q", c.Args().First())
	case port < 0 || port > math.MaxUint16:
		return opts, checks, usagef("--port is from 0 to %d, not %d", math.MaxUint16, port)
	case opts.MaxConnections < 1:
		return opts, checks, usagef("--max-connections is 1 at least, not %d", opts.MaxConnections)
	}
	if opts.Token, err = relayToken(c, "token-file"); err != nil {
		return opts, checks, err
	}
	if opts.Tokens, err = agentTokens(c); err != nil {
		return opts, checks, err
	}
	if name, err := os.Hostname(); err == nil && (opts.Token != "" || opts.Tokens != nil) {
		opts.Hosts = append(opts.Hosts, name)
	}
	opts.Check, err = validateOptions(c)
	checks = coop.BusOptions{Known: opts.Check.Known, Vocabulary: opts.Check.Vocabulary, Keys: opts.Check.Keys, Skew: durationOption(c, "skew")}
	return opts, checks, err
}

func agentTokens(c *cli.Context) (relay.Tokens, error) {
	if !c.IsSet("tokens") {
		return nil, nil
	}
	file, err := openFile(c.String("tokens"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	tokens, err := relay.ReadTokens(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.String("tokens"), err)
	}
	return tokens, nil
}

// listen opens the relay's port, unless opts may not serve there.
func listen(c *cli.Context, opts relay.Options) (*net.TCPListener, error) {
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(c.String("host"), strconv.Itoa(c.Int("port"))))
	if err != nil {
		return nil, fmt.Errorf("--host: %w", err)
	}
	if err := opts.CheckAccess(address); errors.Is(err, relay.ErrTokenNeeded) {
		return nil, usagef("%w; give one with --token-file FILE", err)
	} else if err != nil {
		return nil, err
	}
	network := "tcp"
	if address.IP.To4() != nil {
		network = "tcp4" // or 0.0.0.0 would open IPv6 too
	}
	listener, err := net.ListenTCP(network, address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use; name another --port, or 0 for any", address)
	}
	return listener, err
}

func runRelay(c *cli.Context) error {
	opts, checks, err := relayOptions(c)
	if err = cmp.Or(err, checkStoreFlags(c)); err != nil {
		return err
	}
	var t *team.Team
	if c.IsSet("team") {
		meter := new(llm.Meter)
		defer reportUsage(c, meter)
		if t, err = loadTeam(c, c.String("team"), coop.AgentOptions{Known: checks.Known, Vocabulary: checks.Vocabulary, Keys: checks.Keys, Logger: opts.Logger}, meter); err != nil {
			return err
		}
		defer t.Close()
		own := t.BusOptions()
		checks.Known, checks.Keys, opts.Check.Known, opts.Check.Keys = own.Known, own.Keys, own.Known, own.Keys
		checks.Vocabulary, opts.Check.Vocabulary = own.Vocabulary, own.Vocabulary
	}
	ctx, stop := untilInterrupted(c)
	defer stop()
	c.Context = ctx
	listener, err := listen(c, opts)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // Serve has, if it got so far
	url := "http://" + listener.Addr().String()
	bus, closeBus, err := openBus(c, busRequest{checks: checks, relayURL: url})
	if err != nil {
		return err
	}
	defer closeBus()
	if _, err := fmt.Fprintf(c.App.Writer, "AICL relay listening on %s\n", url); err != nil {
		return err
	}
	if t == nil {
		return relay.Serve(ctx, listener, bus, opts)
	}
	serving, stopTeam := t.Start(ctx, bus)
	return errors.Join(relay.Serve(serving, listener, bus, opts), stopTeam())
}
