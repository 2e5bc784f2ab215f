package main

import (
	"cmp"
	"mime"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBlobTakesNoMediaTypeFromTheSystem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.plugh")
	if err := cmp.Or(os.WriteFile(path, nil, 0o600), mime.AddExtensionType(".plugh", "application/x-local")); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if status := run(t.Context(), []string{"blob", path}, nil, &out, &out); status != statusOK || !strings.Contains(out.String(), `:media "application/octet-stream"`) {
		t.Errorf("status %d: %s", status, &out)
	}
}
