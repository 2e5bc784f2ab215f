// Package natstest runs NATS servers on loopback, inside a test's process.
package natstest

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// patience is generous, as tests share their machine.
const patience = 90 * time.Second

// Server starts one JetStream server, whose options configure may change, and
// stops it when the test ends.
func Server(t testing.TB, configure func(*server.Options)) *server.Server {
	t.Helper()
	opts := &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT,
		JetStream: true, StoreDir: t.TempDir(), NoLog: true, NoSigs: true,
	}
	if configure != nil {
		configure(opts)
	}
	node, err := server.NewServer(opts)
	if err != nil {
		t.Fatal(err)
	}
	node.Start()
	t.Cleanup(func() { stop(node) })
	if !node.ReadyForConnections(patience) {
		t.Fatal("the NATS server did not start")
	}
	return node
}

// Configured is Server with the text of a configuration file, which need not
// name an address or a folder.
func Configured(t testing.TB, config string) *server.Server {
	t.Helper()
	return Server(t, func(opts *server.Options) {
		if err := opts.ProcessConfigString(config); err != nil {
			t.Fatal(err)
		}
	})
}

func stop(node *server.Server) {
	node.Shutdown()
	node.WaitForShutdown()
}

// A Cluster is three JetStream nodes.
type Cluster struct {
	nodes []*server.Server
	urls  []string
}

// NewCluster starts a cluster, waits until it can place streams on all its
// nodes, and stops it when the test ends.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{}
	for i := range 3 {
		node := Server(t, func(opts *server.Options) {
			opts.ServerName = fmt.Sprintf("node%d", i)
			opts.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: server.RANDOM_PORT, PoolSize: -1}
			if i == 0 {
				// A clustered node must be given a route, so the first gets its own.
				opts.Cluster.Port = freePort(t)
				opts.Routes = []*url.URL{route(opts.Cluster.Port)}
			}
			for _, earlier := range c.nodes {
				opts.Routes = append(opts.Routes, route(earlier.ClusterAddr().Port))
			}
		})
		c.nodes, c.urls = append(c.nodes, node), append(c.urls, node.ClientURL())
	}
	await(t, "a leader that knows all nodes", func() bool {
		return slices.ContainsFunc(c.nodes, func(node *server.Server) bool {
			return len(node.JetStreamClusterPeers()) == len(c.nodes)
		})
	})
	return c
}

func route(port int) *url.URL {
	return &url.URL{Scheme: "nats", Host: fmt.Sprintf("127.0.0.1:%d", port)}
}

func freePort(t testing.TB) int {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	return port
}

// URL returns the addresses of all nodes, joined by commas.
func (c *Cluster) URL() string { return strings.Join(c.urls, ",") }

// StopLeader stops the node that leads the conversations' stream, which is the
// loss that clients feel most.
func (c *Cluster) StopLeader(t testing.TB) {
	t.Helper()
	leader := -1
	await(t, "a leader of the stream", func() bool {
		leader = slices.IndexFunc(c.nodes, func(node *server.Server) bool {
			return node.Running() && node.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, "AICL_LOG")
		})
		return leader >= 0
	})
	stop(c.nodes[leader])
}

func await(t testing.TB, what string, ready func() bool) {
	t.Helper()
	for start := time.Now(); !ready(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("the cluster never had %s", what)
		}
	}
}
