package relay

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
)

const (
	socketPatience = 100 * time.Millisecond // short, since the process behind a socket does not come back
	socketGreeting = 5 * time.Second        // for the first answer; the process may be suspended
)

// ServeSocket lets this user's other processes read bus, and change nothing,
// through a Unix socket at path until stop is called. The caller must own path:
// a socket that is there is taken for a dead process's, and replaced.
func ServeSocket(ctx context.Context, path string, b bus.Bus) (stop func() error, err error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		_ = os.Remove(path) // or listening fails
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", shortPath(path))
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan error, 1)
	go func() { ended <- serve(ctx, listener, b, Options{readOnly: true}) }()
	return func() error {
		cancel()
		return <-ended
	}, nil
}

// DialSocket returns a client of the bus that [ServeSocket] serves at path, or
// fails at once if there is none. Errors call the other end where.
func DialSocket(ctx context.Context, path, where string) (*Client, error) {
	ctx, cancel := context.WithTimeout(ctx, socketGreeting)
	defer cancel()
	path = shortPath(path)
	transport := &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dial(ctx, "unix", path)
		},
	}
	return connect(ctx, "http://localhost", where, transport, 0, ClientOptions{Patience: socketPatience})
}

// shortPath returns path as it is or from the working folder, whichever is
// shorter, since a socket's address holds only about 100 bytes.
func shortPath(path string) string {
	here, hereErr := os.Getwd()
	here, linkErr := filepath.EvalSymlinks(here) // ".." leaves the real folder
	relative, err := filepath.Rel(here, path)
	if errors.Join(hereErr, linkErr, err) == nil && len(relative) < len(path) {
		path = relative
	}
	if path[0] == '@' { // which would name an abstract socket, open to all
		return "./" + path
	}
	return path
}
