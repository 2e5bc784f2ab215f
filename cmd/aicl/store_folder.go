package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/coop/relay"
)

// readersSocket is where, in a folder, the process that keeps it open answers those that only read.
const readersSocket = "readers.sock"

// A folderUse is what a command does with a folder.
type folderUse uint8

const (
	keepsFolder   folderUse = iota // for long, so it answers readers meanwhile
	addsToFolder                   // for a moment
	deletesFromIt                  // for a moment, and makes no store
	readsFolder                    // likewise, and through the process that keeps it if there is one
)

// openFolder is openBus for --dir.
func openFolder(c *cli.Context, request busRequest) (coop.Bus, func(), error) {
	dir := c.String("dir")
	socket := filepath.Join(dir, readersSocket)
	if (request.use == readsFolder || request.use == deletesFromIt) && !natsstore.Exists(dir) {
		if info, err := os.Stat(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		} else if err != nil || !info.IsDir() {
			return nil, nil, fmt.Errorf("there is no folder %s; name the store with --dir, --nats or --relay", dir)
		}
		return coop.NewBus(coop.NewMemoryStore(), request.checks), func() {}, nil // it holds nothing, and gains no files
	}
	keeper := func() *relay.Client {
		if request.use != readsFolder {
			return nil
		}
		client, _ := relay.DialSocket(c.Context, socket, "the process that had "+dir+" open (if it has ended, try again)")
		return client // without one, the folder's lock tells who has it
	}
	if client := keeper(); client != nil {
		return client, client.Close, nil
	}
	store, err := natsstore.Open(c.Context, dir, folderOptions(c, request))
	if inUse, ok := errors.AsType[*natsstore.InUseError](err); ok {
		if client := keeper(); client != nil { // it was still starting
			return client, client.Close, nil
		}
		err = fmt.Errorf("%w; %s", err, mendInUse(c, inUse))
	}
	if err != nil {
		return nil, nil, err
	}
	bus, closeStore := busOn(c, store, request)
	if request.use != keepsFolder || request.relayURL != "" { // a relay is read under its own access rules
		return bus, closeStore, nil
	}
	stop, err := relay.ServeSocket(c.Context, socket, bus)
	if err != nil {
		return bus, closeStore, nil //nolint:nilerr // the work needs no readers, and they are told another way
	}
	return bus, func() {
		if err := stop(); err != nil {
			warningLog(c).Warn("answering readers", "error", err)
		}
		closeStore()
	}, nil
}

func folderOptions(c *cli.Context, request busRequest) natsstore.FolderOptions {
	opts := natsstore.FolderOptions{Holder: "aicl " + c.Command.Name, Logger: warningLog(c)}
	if request.relayURL != "" {
		opts.Holder += " at " + request.relayURL
	}
	if c.String("sync") == syncInterval {
		opts.SyncInterval = syncEvery
	}
	return opts
}

func mendInUse(c *cli.Context, inUse *natsstore.InUseError) string {
	if _, rest, serving := strings.Cut(inUse.Holder, " at "); serving && slices.Contains(flagNames(c.Command), "relay") {
		url, _, _ := strings.Cut(rest, " ")
		return "go through it with --relay " + url
	}
	return "wait for it to end, or name another with --dir; to share one, start `aicl relay` on it and give each command --relay URL"
}
