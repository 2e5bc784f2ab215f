package natsstore_test

import (
	"io"
	"os"
	"testing"

	"github.com/aicl-go/aicl/coop/natsstore"
)

// testdata/format1 is a folder as users have it, and is never written anew: every release must open it.
func TestFolderOfFormat1OpensWhole(t *testing.T) {
	const hash = "sha256:98ea6e4f216f2fb4b69fff9b3a44842c38686ca685f3f55dc48c5d3fb1107be4"
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	s := open(t, dir, natsstore.FolderOptions{})
	wantLog(t, s, "trip 東京.1", "(ask #a.1 @a>@b (x:note $n))", "(tell #b.1 @b>@a ^a.1 {$n (blob "+hash+" :bytes 3)})")

	add(t, s, "again", "(end #a.2 @a>@b)") // it was deleted once, and begun afresh
	wantLog(t, s, "again", "(tell #a.1 @a>@b true)", "(end #a.2 @a>@b)")

	blob, err := s.GetBlob(t.Context(), hash)
	check(t, err)
	defer blob.Close()
	if data, err := io.ReadAll(blob); err != nil || string(data) != "hi\n" {
		t.Errorf("the blob is %q (%v)", data, err)
	}
}
