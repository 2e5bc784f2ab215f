package team

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aicl-go/aicl/coop"
)

func TestEachArtifactGetsAFileOfItsOwnInsideTheFolder(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	cases := []struct{ task, mime, file string }{
		{"t1", "image/svg+xml", "t1.svg"}, {"T1", "image/svg+xml", "T1~2.svg"}, {"a/../../b", "", "a_______b.txt"},
		{"..", "", "__.txt"}, {"", "text/html; charset=utf-8", "_.html"}, {`c:\x`, "", "c__x.txt"},
	}
	var artifacts []coop.Artifact
	for _, c := range cases {
		artifacts = append(artifacts, coop.Artifact{Task: coop.TaskID(c.task), Type: "text", MIME: c.mime, Content: c.file})
	}
	if _, err := Save(t.Context(), nil, out, artifacts); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if content, err := os.ReadFile(filepath.Join(out, c.file)); string(content) != c.file {
			t.Errorf("task %q: %q, %v", c.task, content, err)
		}
	}
}
