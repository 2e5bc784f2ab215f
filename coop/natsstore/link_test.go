package natsstore_test

import (
	"bytes"
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/testing/natstest"
)

func TestReadersDoNotCostTheConnection(t *testing.T) {
	readers := 300
	if testing.Short() {
		readers = 80
	}
	s := open(t, t.TempDir(), natsstore.FolderOptions{SyncInterval: time.Second})
	large := strings.Repeat("x", bus.MaxMessageBytes)
	mark := add(t, s, "c", "small", large)
	var all sync.WaitGroup
	for range readers {
		all.Go(func() {
			for record, err := range s.Read(t.Context(), "c", 0, mark) {
				if err != nil || record.N == 2 && string(record.Data) != large {
					t.Errorf("record %d: %v", record.N, err)
				}
			}
		})
		all.Go(func() { // one who leaves must not free a turn while its answer is on the way
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
			defer cancel()
			_, _ = s.Last(ctx, "c")
		})
	}
	all.Wait()
	add(t, s, "c", "after")
	if n := s.Conn().Stats().Reconnects; n > 0 {
		t.Errorf("the connection was lost %d times", n)
	}
}

func TestFolderReconnects(t *testing.T) {
	s := open(t, t.TempDir(), natsstore.FolderOptions{})
	add(t, s, "c", "one")
	id, err := s.Conn().GetClientID()
	check(t, err)
	check(t, s.Conn().Opts.InProcessServer.(interface{ DisconnectClientByID(uint64) error }).DisconnectClientByID(id))
	_, err = s.List(t.Context()) // a write that loses its answer would be a conflict with itself
	check(t, err)
	add(t, s, "c", "two")
	wantLog(t, s, "c", "one", "two")
}

func TestSlowLink(t *testing.T) {
	if testing.Short() {
		t.Skip("the link takes seconds")
	}
	t.Parallel()
	const hash = "sha256:00"
	large := strings.Repeat("x", 500_000)
	node := natstest.Server(t, nil)
	slow := func() *natsstore.Store {
		return connect(t, natstest.NewLink(t, node, 1_500_000).URL, natsstore.ClusterOptions{})
	}
	direct := connect(t, node.ClientURL(), natsstore.ClusterOptions{})
	mark := add(t, direct, "down", large)
	check(t, direct.PutBlob(t.Context(), hash, strings.NewReader(large)))
	var all sync.WaitGroup
	for name, work := range map[string]func(*natsstore.Store) error{
		"append": func(s *natsstore.Store) error {
			_, err := s.Append(t.Context(), "up", bus.Mark{}, []byte(large))
			return err
		},
		"put": func(s *natsstore.Store) error { return s.PutBlob(t.Context(), hash+"1", strings.NewReader(large)) },
		"read": func(s *natsstore.Store) (err error) {
			for _, err = range s.Read(t.Context(), "down", 0, mark) {
			}
			return err
		},
		"get": func(s *natsstore.Store) error {
			blob, err := s.GetBlob(t.Context(), hash)
			if err == nil {
				_, err = io.Copy(new(bytes.Buffer), blob)
			}
			return err
		},
	} {
		s := slow()
		all.Go(func() {
			if err := work(s); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			if traffic := s.Conn().Stats(); traffic.InBytes+traffic.OutBytes > 2*uint64(len(large)) {
				t.Errorf("%s was repeated: %+v", name, traffic)
			}
		})
	}
	all.Wait()
	wantLog(t, direct, "up", large)
}

func TestSilentConnectionIsLeft(t *testing.T) {
	if testing.Short() {
		t.Skip("the silence takes seconds")
	}
	t.Parallel()
	link := natstest.NewLink(t, natstest.Server(t, nil), 1e9)
	s := connect(t, link.URL, natsstore.ClusterOptions{})
	add(t, s, "c", "one")
	link.Silence()
	add(t, s, "c", "two")
	wantLog(t, s, "c", "one", "two")
}
