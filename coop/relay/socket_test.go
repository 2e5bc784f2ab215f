package relay_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/relay"
)

func TestASocketServesOnlyReading(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("deep", 30))
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.Mkdir(dir, 0o700))
	dir, err := filepath.EvalSymlinks(dir)
	must(err)
	t.Chdir(dir)
	ctx, path := t.Context(), filepath.Join(dir, "socket")

	dead, err := net.ListenUnix("unix", &net.UnixAddr{Name: "socket"})
	if err != nil {
		t.Skip("there are no Unix sockets here:", err)
	}
	dead.SetUnlinkOnClose(false)
	must(dead.Close())
	if _, err := relay.DialSocket(ctx, path, "the holder"); err == nil {
		t.Fatal("a dead process's socket answered")
	}

	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	_, err = bus.Send(ctx, "c", ast.NewMessage(ast.End, "a.1", "a", "b"))
	must(err)
	stop, err := relay.ServeSocket(ctx, path, bus)
	must(err)
	client, err := relay.DialSocket(ctx, path, "the holder")
	must(err)
	defer client.Close()
	if _, err := client.Send(ctx, "c", ast.NewMessage(ast.End, "b.1", "b", "a")); err == nil {
		t.Error("a message was taken")
	}
	if err := client.Delete(ctx, "c"); err == nil {
		t.Error("a conversation was deleted")
	}
	var texts []string
	for entry, err := range client.Read(ctx, "c", 0) {
		must(err)
		texts = append(texts, entry.Text)
	}
	if got := strings.Join(texts, " "); got != "(end #a.1 @a>@b)" {
		t.Errorf("read %s", got)
	}

	must(stop())
	if _, err := os.Lstat(path); err == nil {
		t.Error("the socket was left behind")
	}
	if _, err := client.Stat(ctx, "c"); err == nil || !strings.Contains(err.Error(), "cannot reach the holder") {
		t.Errorf("after the end: %v", err)
	}
}
