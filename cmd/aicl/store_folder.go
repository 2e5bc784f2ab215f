package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/folder"
	"github.com/aicl-go/aicl/coop/natsstore"
)

// A folderUse is what a command does where there is no store yet.
type folderUse uint8

const (
	makesFolder   folderUse = iota
	followsFolder           // the folder must be there, and gains a store
	readsFolder             // the folder must be there, and gains no files; also for deleting
)

// openFolder is openBus for --dir.
func openFolder(c *cli.Context, request busRequest) (coop.Bus, func(), error) {
	dir := c.String("dir")
	if request.use != makesFolder && !natsstore.Exists(dir) {
		switch info, err := os.Stat(dir); {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, nil, err
		case err != nil || !info.IsDir():
			return nil, nil, fmt.Errorf("there is no folder %s; name the store with --dir, --nats or --relay", dir)
		case request.use == readsFolder:
			return coop.NewBus(coop.NewMemoryStore(), request.checks), func() {}, nil
		}
	}
	store, err := folder.Open(c.Context, dir, folderOptions(c, request))
	if _, ok := errors.AsType[*natsstore.InUseError](err); ok {
		err = fmt.Errorf("%w, which does not share it; wait for it to end, or name another with --dir", err)
	}
	if err != nil {
		return nil, nil, err
	}
	bus, closeBus := busOn(c, store, request)
	return bus, closeBus, nil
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

// awaitOtherRuns lets the runs in a folder take turns. The agents of each see
// only its conversation, so two that split their names would both be stuck.
func awaitOtherRuns(c *cli.Context, bus coop.Bus) (release func(), err error) {
	notice := time.AfterFunc(standbyNotice, func() {
		sayf(c, "waiting for another run in %s to end; to run beside it, name another --dir", c.String("dir"))
	})
	defer notice.Stop()
	_, release, err = bus.Hold(c.Context, "aicl run") // no agent's name has a space
	return release, err
}
