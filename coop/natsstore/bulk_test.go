package natsstore_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/natsstore"
)

// fillLong gives "c" enough records to be read from the files, with others' between them.
func fillLong(t *testing.T, s bus.Store, word string, largeAt int) (want []string) {
	for i := range 1300 {
		text := fmt.Sprint(word, " ", i, strings.Repeat(".", i%700))
		if i == largeAt {
			text += strings.Repeat("x", 300<<10)
		}
		want = append(want, text)
		if add(t, s, "c", text); i%130 == 0 { // together they fill more than a block
			add(t, s, "cc", "small", strings.Repeat("y", 900<<10))
		}
	}
	return want
}

func TestLongReads(t *testing.T) {
	s := open(t, t.TempDir(), natsstore.FolderOptions{SyncInterval: time.Hour})
	fillLong(t, s, "old", -1)
	old := last(t, s, "c")
	check(t, s.Delete(t.Context(), "c", old))
	want := fillLong(t, s, "new", 1250)
	mark := last(t, s, "c")
	add(t, s, "c", "later")
	for _, after := range []int{0, 200, 1, 201, 1299} {
		before := s.Conn().Stats().InMsgs
		if got := texts(t, s.Read(t.Context(), "c", after, mark)); !slices.Equal(got, want[after:]) {
			t.Errorf("after %d: got %d records, and not the %d that were stored", after, len(got), len(want[after:]))
		}
		if sent := s.Conn().Stats().InMsgs - before; sent > 150 {
			t.Errorf("after %d: the server sent %d messages", after, sent)
		}
		for record, err := range s.Read(t.Context(), "c", after, mark) { // one that is left early
			if check(t, err); record.N == after+100 {
				break
			}
		}
	}
	for record, err := range s.Read(t.Context(), "c", 0, old) {
		if !errors.Is(err, bus.ErrDeleted) {
			t.Fatalf("of the deleted conversation, got %.20q and %v", record.Data, err)
		}
	}
}

func TestALongReadYieldsNoDamagedRecord(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, natsstore.FolderOptions{SyncInterval: time.Hour})
	want := fillLong(t, s, "one", -1)
	path := filepath.Join(dir, logBlocks+"1.blk")
	data, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, bytes.Replace(data, []byte("one 7."), []byte("two 7."), 1), 0o600))
	n := 0
	for record, err := range s.Read(t.Context(), "c", 0, last(t, s, "c")) {
		if err != nil {
			return
		}
		if string(record.Data) != want[n] {
			t.Fatalf("record %d is %.20q", n+1, record.Data)
		}
		n++
	}
	if n != len(want) { // the server may still have it in memory
		t.Errorf("the read ended after %d records, without an error", n)
	}
}

func TestAFolderKnowsWhatItWroteLast(t *testing.T) {
	s := open(t, t.TempDir(), natsstore.FolderOptions{})
	first := add(t, s, "c", "one")
	mark := add(t, s, "c", "two")
	before := s.Conn().Stats().OutMsgs
	if got := last(t, s, "c"); got != mark || s.Conn().Stats().OutMsgs != before {
		t.Errorf("got %v after %d requests, want %v after none", got, s.Conn().Stats().OutMsgs-before, mark)
	}
	if _, err := s.Append(t.Context(), "c", first, []byte("late")); !errors.Is(err, bus.ErrConflict) || last(t, s, "c") != mark {
		t.Errorf("a late write gave %v, and left %v", err, last(t, s, "c"))
	}
}
