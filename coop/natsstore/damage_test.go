package natsstore_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/natsstore"
)

const (
	logBlocks  = "jetstream/$G/streams/AICL_LOG/msgs/"
	blobBlocks = "jetstream/$G/streams/AICL_BLOBS/msgs/"
)

var unsynced = natsstore.FolderOptions{SyncInterval: time.Hour}

// files are a folder's content, by path.
type files map[string][]byte

func filesIn(t *testing.T, dir string) files {
	t.Helper()
	all := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path != "lock" && path != "holder" {
			all[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	}))
	return all
}

func (f files) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for path, data := range f {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, path), data, 0o600))
	}
	return dir
}

// with returns a copy in which path has other content, or is gone if that is nil.
func (f files) with(path string, data []byte) files {
	f = maps.Clone(f)
	if f[path] = data; data == nil {
		maps.DeleteFunc(f, func(other string, _ []byte) bool { return strings.HasPrefix(other, path) })
	}
	return f
}

func (f files) flipped(path string, bit int) files {
	data := bytes.Clone(f[path])
	data[bit/8] ^= 1 << (bit % 8)
	return f.with(path, data)
}

func (f files) flippedAt(path, text string) files {
	return f.flipped(path, 8*bytes.LastIndex(f[path], []byte(text)))
}

// A history is what a store acknowledged, and still holds.
type history struct {
	convs map[bus.Conv][]string
	blobs map[bus.BlobHash]string
}

func newHistory() history { return history{map[bus.Conv][]string{}, map[bus.BlobHash]string{}} }

func (h history) add(t *testing.T, s bus.Store, conv bus.Conv, count, padding int) {
	t.Helper()
	for range count {
		text := fmt.Sprintf("<%s %d>%s", conv, len(h.convs[conv])+1, strings.Repeat("p", padding))
		add(t, s, conv, text)
		h.convs[conv] = append(h.convs[conv], text)
	}
}

func (h history) delete(t *testing.T, s bus.Store, conv bus.Conv) {
	t.Helper()
	check(t, s.Delete(t.Context(), conv, last(t, s, conv)))
	delete(h.convs, conv)
}

func (h history) put(t *testing.T, s bus.Store, content string) bus.BlobHash {
	t.Helper()
	hash := bus.BlobHash(fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))))
	check(t, s.PutBlob(t.Context(), hash, strings.NewReader(content)))
	h.blobs[hash] = content
	return hash
}

// lost counts what s lacks, and fails if it has anything else.
func (h history) lost(t *testing.T, s bus.Store) (n int) {
	t.Helper()
	infos, err := s.List(t.Context())
	check(t, err)
	for _, want := range h.convs {
		n += len(want)
	}
	for _, info := range infos {
		want := h.convs[info.Conv]
		for _, text := range texts(t, s.Read(t.Context(), info.Conv, 0, last(t, s, info.Conv))) {
			at := slices.Index(want, text)
			if at < 0 {
				t.Fatalf("%q holds %.30q, out of order or never sent", info.Conv, text)
			}
			want, n = want[at+1:], n-1
		}
	}
	for hash, want := range h.blobs {
		blob, err := s.GetBlob(t.Context(), hash)
		if errors.Is(err, bus.ErrNotFound) {
			n++
			continue
		}
		check(t, err)
		if got, err := io.ReadAll(blob); err != nil || string(got) != want {
			t.Fatalf("the blob %s came back changed: %v", hash, err)
		}
	}
	return n
}

// endings returns a folder as it is after a kill and after a clean stop.
func endings(t *testing.T, fill func(bus.Store)) map[string]files {
	t.Helper()
	dir := t.TempDir()
	s := open(t, dir, unsynced)
	fill(s)
	killed := filesIn(t, dir)
	check(t, s.Close())
	return map[string]files{"killed": killed, "stopped": filesIn(t, dir)}
}

// examine holds a folder to the promise: it opens whole, or is refused untouched
// and then repaired. It returns the refusal, and how much the repair left out.
func (h history) examine(t *testing.T, what string, content files) (refusal string, lost int) {
	t.Helper()
	dir := content.write(t)
	s, err := natsstore.Open(t.Context(), dir, unsynced)
	if err == nil {
		defer s.Close()
		if n := h.lost(t, s); n > 0 {
			t.Fatalf("%s: opened in silence with %d lost", what, n)
		}
		return "", 0
	}
	if !errors.Is(err, natsstore.ErrDamaged) || !maps.EqualFunc(content, filesIn(t, dir), bytes.Equal) {
		t.Fatalf("%s: changed, or refused for another cause: %v", what, err)
	}
	report, repairErr := natsstore.Repair(t.Context(), dir, unsynced)
	if repairErr != nil || len(report.Findings) == 0 {
		t.Fatalf("%s: the repair found %q: %v", what, report.Findings, repairErr)
	}
	now, kept := filesIn(t, dir), filesIn(t, report.Kept)
	for path, data := range content {
		if strings.HasSuffix(path, ".blk") && !bytes.HasPrefix(now[path], data) && !bytes.Equal(kept[path], data) {
			t.Errorf("%s: the bytes of %s are gone", what, path)
		}
	}
	s = open(t, dir, unsynced)
	if mark := last(t, s, "again"); mark.N > 0 && mark.Epoch == 0 && strings.Contains(err.Error(), "a deleted conversation may be back") {
		check(t, s.Delete(t.Context(), "again", mark))
	}
	lost = h.lost(t, s)
	for conv := range h.convs {
		add(t, s, conv, "more")
	}
	check(t, s.Close())
	check(t, open(t, dir, unsynced).Close())
	return err.Error(), lost
}

func TestNoDamageIsSilent(t *testing.T) {
	t.Parallel()
	h, trials := newHistory(), 12
	if testing.Short() {
		trials = 3
	}
	for ending, whole := range endings(t, func(s bus.Store) {
		h.add(t, s, "a", 3, 0)
		h.add(t, s, "again", 2, 0)
		h.put(t, s, "one blob")
		gone := h.put(t, s, "a deleted blob")
		h.delete(t, s, "again")
		check(t, s.DeleteBlob(t.Context(), gone))
		delete(h.blobs, gone)
		h.put(t, s, "one blob")
		h.put(t, s, "another")
		h.add(t, s, "again", 2, 1)
		h.add(t, s, "b.東", 2, 0)
	}) {
		t.Run(ending, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for _, path := range slices.Sorted(maps.Keys(whole)) {
				h.examine(t, "without "+path, whole.with(path, nil))
				isBlock, n := strings.HasSuffix(path, ".blk"), 1
				if isBlock {
					n = trials
				}
				for i := 0; i < n && path != "format"; i++ {
					bit, size := random.IntN(8*len(whole[path])), random.IntN(len(whole[path]))
					what := fmt.Sprintf("bit %d of %s", bit, path)
					if refusal, lost := h.examine(t, what, whole.flipped(path, bit)); lost > 1 || isBlock && refusal == "" {
						t.Errorf("%s cost %d, and the refusal is %q", what, lost, refusal)
					}
					if i%3 == 0 {
						h.examine(t, fmt.Sprintf("%s cut to %d", path, size), whole.with(path, whole[path][:size]))
					}
				}
			}
			for _, dir := range []string{logBlocks, blobBlocks, "jetstream/$G/streams/AICL_BLOBS/", "jetstream/"} {
				h.examine(t, "without "+dir, whole.with(dir, nil))
			}
		})
	}
}

// Every bit of a record, as the lengths are outside its checksum.
func TestEveryFlippedBitIsRefused(t *testing.T) {
	t.Parallel()
	whole := endings(t, func(s bus.Store) { add(t, s, "a", "one", "two") })["killed"].with("ledger", nil)
	dir, path := whole.write(t), logBlocks+"1.blk"
	for bit := range 8 * len(whole[path]) {
		check(t, os.WriteFile(filepath.Join(dir, path), whole.flipped(path, bit)[path], 0o600))
		if _, err := natsstore.Open(t.Context(), dir, unsynced); !errors.Is(err, natsstore.ErrDamaged) {
			t.Fatalf("bit %d: %v", bit, err)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	t.Parallel()
	const block = logBlocks + "1.blk"
	h := newHistory()
	var hash bus.BlobHash
	ends := endings(t, func(s bus.Store) {
		h.add(t, s, "gone", 2, 0)
		h.delete(t, s, "gone")
		gone := newHistory().put(t, s, "deleted")
		hash = h.put(t, s, strings.Repeat("b", 600_000))
		check(t, s.DeleteBlob(t.Context(), gone))
		h.convs["c"] = []string{"(blob " + string(hash) + ")"}
		add(t, s, "c", h.convs["c"]...)
		h.add(t, s, "a", 10, 0)
		h.add(t, s, "b", 5, 0)
	})
	killed, stopped := ends["killed"], ends["stopped"]
	older := stopped.with("ledger", nil) // as an earlier release leaves it
	upTo := func(f files, text string, more int) files {
		return f.with(block, f[block][:bytes.Index(f[block], []byte(text))+len(text)+more])
	}
	firstBlob := bytes.Index(killed[blobBlocks+"1.blk"], []byte(hash[len("sha256:"):]))
	blobLoss := fmt.Sprintf(`the blob %s is lost, which "c" names`, hash)
	for name, c := range map[string]struct {
		content files
		want    string
		lost    int
	}{
		"a middle message":             {killed.flippedAt(block, "<a 5>"), `"a" has lost message 5 of its 10`, 1},
		"a last message":               {killed.flippedAt(block, "<a 10>"), `"a" has lost message 10 of its 10`, 1},
		"the very last":                {killed.flippedAt(block, "<b 5>"), `"b" has lost message 5 of its 5`, 1},
		"a length":                     {killed.flipped(block, 20), "1.blk fails its checksum", 0},
		"a deleted message":            {killed.flippedAt(block, "<gone 1>"), "1.blk fails its checksum", 0},
		"a deletion":                   {killed.flippedAt(block, "Nats-Rollup"), "1.blk fails its checksum", 0},
		"cut after a kill":             {upTo(killed, "<b 3>", 8), "lost 2 messages", 2},
		"cut in a record":              {upTo(killed, "<b 3>", 0), "lost 3 messages", 3},
		"cut after a stop":             {upTo(stopped, "<a 9>", 8), `"b" has lost messages 1 to 5 of its 5`, 6},
		"older, cut":                   {upTo(older, "<b 3>", 8), `"b" has lost messages 4 to 5`, 2},
		"a chunk":                      {killed.flippedAt(blobBlocks+"1.blk", "bbbb"), blobLoss, 1},
		"cut before a blob's deletion": {killed.with(blobBlocks+"1.blk", killed[blobBlocks+"1.blk"][:firstBlob]), blobLoss, 1},
		"no blobs":                     {killed.with(blobBlocks+"1.blk", nil), blobLoss, 1},
		"older, a chunk":               {older.flippedAt(blobBlocks+"1.blk", "bbbb"), blobLoss, 1},
		"settings of the log":          {stopped.flipped("jetstream/$G/streams/AICL_LOG/meta.inf", 99), "the settings in", 0},
	} {
		if refusal, lost := h.examine(t, name, c.content); !strings.Contains(refusal, c.want) || lost != c.lost {
			t.Errorf("%s: %d lost, want %d and %q in: %s", name, lost, c.lost, c.want, refusal)
		}
	}
}

func TestMissingBlockAmongDeletions(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes 40 MB")
	}
	t.Parallel()
	h := newHistory()
	ends := endings(t, func(s bus.Store) {
		h.add(t, s, "gone", 12, 900_000) // the whole of the first block
		for i := range 24 {
			h.add(t, s, bus.Conv(fmt.Sprint("c", i)), 1, 900_000)
		}
		h.delete(t, s, "gone")
	})
	ends["older"] = ends["stopped"].with("ledger", nil)
	for ending, whole := range ends {
		if refusal, _ := h.examine(t, ending, whole); refusal != "" {
			t.Errorf("%s, whole: %s", ending, refusal)
		}
		if _, lost := h.examine(t, ending, whole.with(logBlocks+"3.blk", nil)); lost != 9 {
			t.Errorf("%s: a block of 9 messages cost %d", ending, lost)
		}
	}
}

func TestTornTailIsNoDamage(t *testing.T) {
	t.Parallel()
	h, dir := newHistory(), t.TempDir()
	s := open(t, dir, unsynced)
	h.add(t, s, "a", 3, 0)
	h.put(t, s, "kept")
	before := filesIn(t, dir)
	add(t, s, "a", "never acknowledged")
	newHistory().put(t, s, "nor this")
	after := filesIn(t, dir)
	for _, path := range []string{logBlocks + "1.blk", blobBlocks + "1.blk"} {
		tails := [][]byte{make([]byte, 100)}
		for n := len(before[path]) + 1; n < len(after[path]); n += 17 {
			tails = append(tails, after[path][len(before[path]):n])
		}
		for _, tail := range tails {
			if refusal, _ := h.examine(t, path, before.with(path, slices.Concat(before[path], tail))); refusal != "" {
				t.Errorf("%d bytes more: %s", len(tail), refusal)
			}
		}
	}
}

// Whatever was deleted or replaced, and wherever the ledger stands, a whole folder opens.
func TestWholeFolderIsNeverRefused(t *testing.T) {
	t.Parallel()
	h, dir, random := newHistory(), t.TempDir(), rand.New(rand.NewPCG(3, 4))
	rounds, size, syncing := 8, 900_000, natsstore.FolderOptions{SyncInterval: time.Millisecond} // a sync also compacts
	if testing.Short() {
		// The race detector would stop at nats-server's own start, which sets so short a timer without its lock.
		rounds, size, syncing = 5, 100, unsynced
	}
	var ledgers [][]byte
	for round := range rounds {
		s := open(t, dir, syncing)
		if n := h.lost(t, s); n > 0 {
			t.Fatalf("round %d: %d lost", round, n)
		}
		for range 12 {
			conv, content := bus.Conv(fmt.Sprint(random.IntN(3))), strings.Repeat(fmt.Sprint(random.IntN(4)), size)
			switch hash := h.put(t, s, content); {
			case random.IntN(3) == 0 && len(h.convs[conv]) > 0:
				h.delete(t, s, conv)
				check(t, s.DeleteBlob(t.Context(), hash))
				delete(h.blobs, hash)
			default:
				h.add(t, s, conv, 1, random.IntN(size))
			}
		}
		check(t, s.Close())
		ledger, err := os.ReadFile(filepath.Join(dir, "ledger"))
		check(t, err)
		switch ledgers = append(ledgers, ledger); round % 4 {
		case 1: // as if an earlier release had written since
			check(t, os.WriteFile(filepath.Join(dir, "ledger"), ledgers[round-1], 0o600))
		case 2: // as after a kill
			check(t, errors.Join(os.Remove(filepath.Join(dir, logBlocks, "index.db")), os.Remove(filepath.Join(dir, blobBlocks, "index.db"))))
		case 3:
			check(t, os.Remove(filepath.Join(dir, "ledger")))
		}
	}
	if report, err := natsstore.Repair(t.Context(), dir, unsynced); err != nil || report.Kept != "" {
		t.Errorf("Repair: %v, %v", report, err)
	}
}

func TestRepairKeepsTheSeqsOfInboxes(t *testing.T) {
	var marks []bus.Mark
	killed := endings(t, func(s bus.Store) {
		marks = append(marks, add(t, s, "a", "lost"), add(t, s, "a", "kept"), add(t, s, "b", "end"))
	})["killed"]
	dir := killed.flippedAt(logBlocks+"1.blk", "lost").flippedAt(logBlocks+"1.blk", "end").with("format", []byte("q\n")).write(t)
	_, err := natsstore.Repair(t.Context(), dir, unsynced)
	check(t, err)
	s := open(t, dir, unsynced)
	if a, b := last(t, s, "a"), add(t, s, "b", "new"); a != (bus.Mark{Seq: marks[1].Seq, N: 1}) || b.Seq <= marks[2].Seq {
		t.Errorf("the marks were %v and are %v, %v", marks, a, b)
	}
}

func TestDamageWhileOpenDoesNotHideAConversation(t *testing.T) {
	dir := endings(t, func(s bus.Store) {
		newHistory().add(t, s, "a", 3, 0)
		newHistory().put(t, s, "content")
	})["stopped"].write(t)
	s := open(t, dir, unsynced)
	for path, text := range map[string]string{logBlocks + "1.blk": "<a 3>", blobBlocks + "1.blk": "content"} {
		check(t, os.WriteFile(filepath.Join(dir, path), filesIn(t, dir).flippedAt(path, text)[path], 0o600))
	}
	_, lastErr := s.Last(t.Context(), "a")
	_, listErr := s.List(t.Context())
	_, headErr := s.Head(t.Context(), 0)
	var changesErr error
	for _, changesErr = range s.Changes(t.Context(), 0, 3) {
	}
	blob, err := s.GetBlob(t.Context(), bus.BlobHash(fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("content")))))
	check(t, err)
	_, blobErr := io.ReadAll(blob)
	for i, err := range []error{lastErr, listErr, headErr, changesErr, blobErr} {
		if !errors.Is(err, natsstore.ErrDamaged) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func TestManyUntouchedBlobsAreCheckedWhenRead(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes 140 MB")
	}
	const hash = "sha256:00"
	dir := t.TempDir()
	s := open(t, dir, unsynced)
	check(t, s.PutBlob(t.Context(), hash, io.LimitReader(rand.NewChaCha8([32]byte{}), 140<<20)))
	check(t, s.Close())
	path := filepath.Join(dir, blobBlocks, "1.blk")
	before, err := os.Stat(path)
	check(t, err)
	block, err := os.ReadFile(path)
	check(t, err)
	block[1000] ^= 1
	check(t, os.WriteFile(path, block, 0o600))
	wantRefusal := func(when string) {
		t.Helper()
		if _, err := natsstore.Open(t.Context(), dir, unsynced); !errors.Is(err, natsstore.ErrDamaged) {
			t.Fatalf("%s: %v", when, err)
		}
	}
	check(t, os.Chtimes(path, time.Time{}, before.ModTime().Add(time.Hour)))
	wantRefusal("after a write")

	check(t, os.Chtimes(path, time.Time{}, before.ModTime())) // as when a disk decays
	s = open(t, dir, unsynced)
	blob, err := s.GetBlob(t.Context(), hash)
	check(t, err)
	if _, err := io.Copy(io.Discard, blob); !errors.Is(err, natsstore.ErrDamaged) {
		t.Errorf("reading: %v", err)
	}
	check(t, s.Close())
	wantRefusal("after a read failed")
}

func TestDeletionWithoutRoomChangesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	s := open(t, dir, unsynced)
	mark := add(t, s, "a", "one")
	if os.Rename(dir, dir+"-away") != nil { // so that no file can be made in it
		t.Skip("an open folder cannot be moved here")
	}
	err := s.Delete(t.Context(), "a", mark)
	check(t, os.Rename(dir+"-away", dir))
	if err == nil || !strings.Contains(err.Error(), "nothing was deleted") {
		t.Errorf("Delete: %v", err)
	}
	wantLog(t, s, "a", "one")
}

func TestReadOnlyFolderIsRefused(t *testing.T) {
	dir := endings(t, func(s bus.Store) { add(t, s, "a", "one") })["stopped"].write(t)
	block := filepath.Join(dir, logBlocks, "1.blk")
	check(t, os.Chmod(block, 0o400))
	if file, err := os.OpenFile(block, os.O_WRONLY, 0); err == nil {
		check(t, file.Close())
		t.Skip("this user may write to any file")
	}
	if _, err := natsstore.Open(t.Context(), dir, unsynced); err == nil || !strings.Contains(err.Error(), "is read-only") {
		t.Errorf("Open: %v", err)
	}
}
