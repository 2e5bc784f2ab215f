package tail_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/aicl-go/aicl/cmd/aicl/internal/tail"
)

func TestFollow(t *testing.T) {
	write := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
	}
	for name, c := range map[string]struct {
		change func(path string) error
		more   string
		end    error
	}{
		"grown":            {write("one two"), " two", nil},
		"truncated":        {write(""), "", tail.ErrRestarted},
		"rewritten longer": {write("another text"), "", tail.ErrRestarted},
		"replaced":         {func(path string) error { return errors.Join(os.Rename(path, path+".1"), write("one")(path)) }, "", tail.ErrRestarted},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "replaced" && runtime.GOOS == "windows" {
				t.Skip("an open file cannot be renamed")
			}
			path := filepath.Join(t.TempDir(), "log")
			if err := write("one")(path); err != nil {
				t.Fatal(err)
			}
			synctest.Test(t, func(t *testing.T) {
				r, err := tail.Open(t.Context(), path)
				if err != nil {
					t.Fatal(err)
				}
				defer r.Close()
				buffer := make([]byte, 64)
				if n, err := r.Read(buffer); n != len("one") || err != nil {
					t.Fatal(n, err)
				}
				go func() {
					synctest.Wait() // until the read below waits
					if err := c.change(path); err != nil {
						t.Error(err)
					}
				}()
				if n, err := r.Read(buffer); string(buffer[:n]) != c.more || !errors.Is(err, c.end) {
					t.Errorf("got %q, %v; want %q, %v", buffer[:n], err, c.more, c.end)
				}
			})
		})
	}
}

func TestStreamEndsWithItsContext(t *testing.T) {
	blocked, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	r := tail.Stream(ctx, blocked)
	cancel()
	if _, err := io.ReadAll(r); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
