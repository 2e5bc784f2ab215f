package media_test

import (
	"mime"
	"testing"

	"github.com/aicl-go/aicl/internal/media"
)

func TestTheSystemsTableHasNoSay(t *testing.T) {
	for _, extension := range []string{".xyzzy", ".tiff", ".png"} {
		if err := mime.AddExtensionType(extension, "application/x-local"); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{"a.xyzzy": "", "a.TIFF": "image/tiff", "a.png": "image/png", "a": ""} {
		if got := media.TypeOf(path); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	if got := media.Extension("application/x-local", "file"); got != ".bin" {
		t.Errorf("the extension is %s", got)
	}
}
