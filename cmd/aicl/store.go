package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/coop/relay"
)

const (
	defaultDir    = ".aicl"
	syncAlways    = "always"
	syncInterval  = "interval"
	syncEvery     = time.Second // under --sync interval
	tokenVariable = "AICL_TOKEN"
	maxTokenBytes = 4096
	maxReplicas   = 5 // JetStream's own limit
)

// storeFlags returns own and then the flags that choose a folder or a cluster.
func storeFlags(own ...cli.Flag) []cli.Flag {
	const cluster = "With --nats:"
	return append(own,
		&cli.StringFlag{Name: "dir", Value: defaultDir, TakesFile: true, Usage: "keep the conversations in the folder `DIR`"},
		&cli.StringFlag{Name: "sync", Value: syncAlways, Usage: "sync the folder to disk `WHEN`: always, or at an interval of a second, which a power cut can lose"},
		&cli.StringFlag{Name: "nats", Usage: "keep the conversations on the NATS cluster at `URL[,URL…]`"},
		&cli.IntFlag{Name: "replicas", Category: cluster, Usage: "keep a new store on `N` nodes", DefaultText: "3, or 1 on a lone server"},
		&cli.StringFlag{Name: "user", Category: cluster, EnvVars: []string{"NATS_USER"}, Usage: "log in as `NAME`; without a password it is a token"},
		&cli.StringFlag{Name: "password", Category: cluster, EnvVars: []string{"NATS_PASSWORD"}, Usage: "log in with `PASSWORD`"},
		&cli.StringFlag{Name: "creds", Category: cluster, EnvVars: []string{"NATS_CREDS"}, TakesFile: true, Usage: "log in with the credentials in `FILE`"},
		&cli.StringFlag{Name: "nkey", Category: cluster, EnvVars: []string{"NATS_NKEY"}, TakesFile: true, Usage: "log in with the seed in `FILE`"},
		&cli.StringFlag{Name: "tlscert", Category: cluster, EnvVars: []string{"NATS_CERT"}, TakesFile: true, Usage: "present the TLS certificate in `FILE`"},
		&cli.StringFlag{Name: "tlskey", Category: cluster, EnvVars: []string{"NATS_KEY"}, TakesFile: true, Usage: "the certificate's key is in `FILE`"},
		&cli.StringFlag{Name: "tlsca", Category: cluster, EnvVars: []string{"NATS_CA"}, TakesFile: true, Usage: "trust the authority in `FILE`"},
		&cli.BoolFlag{Name: "tlsfirst", Category: cluster, Usage: "shake hands before the server's greeting"},
	)
}

// busFlags is storeFlags for a command that can also go through a relay.
func busFlags(own ...cli.Flag) []cli.Flag {
	return storeFlags(append(own,
		&cli.StringFlag{Name: "relay", Usage: "use the conversations of the relay at `URL`"},
		tokenFlag(),
	)...)
}

func tokenFlag() cli.Flag {
	return &cli.StringFlag{Name: "token-file", TakesFile: true, Usage: "read the relay's token from `FILE`", DefaultText: "$" + tokenVariable}
}

// A busRequest says what a command wants of its bus.
type busRequest struct {
	checks   coop.BusOptions // a relay has its own
	use      folderUse
	relayURL string // where this process serves the folder, for one that cannot share it
}

// openBus opens the bus that the flags of busFlags or storeFlags name. Call
// closeBus once nothing uses it.
func openBus(c *cli.Context, request busRequest) (bus coop.Bus, closeBus func(), err error) {
	if err := checkStoreFlags(c); err != nil {
		return nil, nil, err
	}
	if c.IsSet("relay") {
		client, err := dialRelay(c, "token-file")
		if err != nil {
			return nil, nil, err
		}
		return client, client.Close, nil
	}
	if !c.IsSet("nats") {
		return openFolder(c, request)
	}
	store, err := natsstore.Connect(c.Context, c.String("nats"), clusterOptions(c))
	if err != nil {
		return nil, nil, err
	}
	bus, closeBus = busOn(c, store, request)
	return bus, closeBus, nil
}

type closableStore interface {
	coop.Store
	io.Closer
}

func busOn(c *cli.Context, store closableStore, request busRequest) (bus coop.Bus, closeBus func()) {
	return coop.NewBus(store, request.checks), func() {
		if err := store.Close(); err != nil {
			warningLog(c).Warn("closing the store", "error", err)
		}
	}
}

func checkStoreFlags(c *cli.Context) error {
	var given []string
	for _, name := range []string{"dir", "nats", "relay"} {
		if !c.IsSet(name) {
			continue
		}
		if given = append(given, "--"+name); strings.Trim(c.String(name), ", ") == "" {
			return usagef("--%s needs a value", name)
		}
	}
	switch replicas := c.Int("replicas"); {
	case len(given) > 1:
		return usagef("give only one of %s", strings.Join(given, " and "))
	case c.IsSet("sync") && (c.IsSet("nats") || c.IsSet("relay")):
		return usagef("--sync is for a folder; with %s, syncing is the server's setting", given[0])
	case c.IsSet("replicas") && !c.IsSet("nats"):
		return usagef("--replicas goes with --nats")
	case c.IsSet("replicas") && (replicas < 1 || replicas > maxReplicas):
		return usagef("--replicas is from 1 to %d, not %d", maxReplicas, replicas)
	}
	if !c.IsSet("sync") {
		return nil
	}
	_, err := choice(c, "sync", syncAlways, syncInterval)
	return err
}

func clusterOptions(c *cli.Context) natsstore.ClusterOptions {
	return natsstore.ClusterOptions{
		User: c.String("user"), Password: c.String("password"), Token: os.Getenv("NATS_TOKEN"),
		CredsFile: c.String("creds"), NKeyFile: c.String("nkey"),
		CertFile: c.String("tlscert"), KeyFile: c.String("tlskey"), CAFile: c.String("tlsca"), TLSFirst: c.Bool("tlsfirst"),
		Replicas: c.Int("replicas"),
	}
}

func dialRelay(c *cli.Context, tokenFile string) (*relay.Client, error) {
	token, err := relayToken(c, tokenFile)
	if err != nil {
		return nil, err
	}
	client, err := relay.Dial(c.Context, c.String("relay"), relay.ClientOptions{Token: token, Logger: warningLog(c)})
	if errors.Is(err, relay.ErrUnauthorized) {
		err = fmt.Errorf("%w; give it with --token-file FILE or in %s", err, tokenVariable)
	}
	return client, err
}

// relayToken returns the token of a flag like tokenFlag, or "". No error quotes it.
func relayToken(c *cli.Context, flag string) (string, error) {
	path, text := c.String(flag), os.Getenv(tokenVariable)
	if c.IsSet(flag) {
		var err error
		if text, err = readUpTo(path, maxTokenBytes+1); err != nil {
			return "", err
		}
	} else if text == "" {
		return "", nil
	}
	token := strings.TrimSpace(text)
	if token == "" || len(text) > maxTokenBytes || strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must hold a token: one line of ASCII, not empty and at most %d bytes", cmp.Or(path, tokenVariable), maxTokenBytes)
	}
	return token, nil
}

// warningLog returns the log for what goes wrong while a command goes on.
func warningLog(c *cli.Context) *slog.Logger {
	return slog.New(slog.NewTextHandler(c.App.ErrWriter, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

// convName checks a conversation's name from the command line.
func convName(name string) (coop.Conv, error) {
	if err := coop.Conv(name).Check(); err != nil {
		return "", usageError{err}
	}
	return coop.Conv(name), nil
}

// requireConv returns an error with a suggestion unless conv holds a message.
func requireConv(c *cli.Context, bus coop.Bus, conv coop.Conv) error {
	if info, err := bus.Stat(c.Context, conv); err != nil || info.Len > 0 {
		return err
	}
	infos, err := bus.List(c.Context)
	if err != nil {
		return err
	}
	names := make([]string, len(infos))
	for i, info := range infos {
		names[i] = string(info.Conv)
	}
	return fmt.Errorf("there is no conversation %q%s", conv, cmp.Or(didYouMean(string(conv), names, ""), "; `aicl log` lists them"))
}
