package natstest

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// A Link is a narrow line to a server.
type Link struct {
	URL        string
	generation atomic.Int64 // connections of an earlier one carry nothing
}

// NewLink forwards connections to node, at a rate each way, until the test ends.
func NewLink(t testing.TB, node *server.Server, bitsPerSecond int) *Link {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	l := &Link{URL: "nats://" + listener.Addr().String()}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go l.serve(t, near, node, bitsPerSecond)
		}
	}()
	return l
}

func (l *Link) serve(t testing.TB, near net.Conn, node *server.Server, bitsPerSecond int) {
	defer func() { _ = near.Close() }()
	far, err := new(net.Dialer).DialContext(t.Context(), "tcp", node.Addr().String())
	if err != nil {
		return
	}
	generation := l.generation.Load()
	carry := func(to, from net.Conn) {
		defer func() { _ = to.Close() }()
		for buffer := make([]byte, 8<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			time.Sleep(time.Duration(8*n) * time.Second / time.Duration(bitsPerSecond))
			if l.generation.Load() == generation {
				_, _ = to.Write(buffer[:n]) // the other direction notices an end
			}
		}
	}
	var both sync.WaitGroup
	both.Go(func() { carry(far, near) })
	both.Go(func() { carry(near, far) })
	both.Wait()
}

// Silence has the open connections lose all that is sent, and stay open.
func (l *Link) Silence() { l.generation.Add(1) }
