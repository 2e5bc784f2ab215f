package view

import (
	"cmp"
	"mime"
	"path"
	"strings"
	"unicode"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/program"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/internal/media"
)

const fileNameWidth = 80 // code points, without the extension

// A file is an artifact or a blob that a message holds.
type file struct {
	Name    string       `json:"name"` // safe to save it under
	Media   string       `json:"media,omitempty"`
	Bytes   int64        `json:"bytes"`
	Content *string      `json:"content,omitempty"`
	Blob    bus.BlobHash `json:"blob,omitempty"`
	URI     string       `json:"uri,omitempty"` // only to be shown
}

// filesOf returns the well-formed artifacts and blobs of m, at any depth.
func filesOf(m *ast.Message) []file {
	var files []file
	ast.Walk(m.Form(), func(t ast.Term) bool {
		if blob, ok := ast.AsForm(t, "blob"); ok { // it is read as an artifact that is named after its URI or its message
			uri, _ := ast.AsText(blob.Keys.Get(ast.KeyURI))
			_, name := path.Split(uri)
			t = ast.NewForm(headArtifact, ast.Str(cmp.Or(name, strings.ReplaceAll(string(m.ID), ".", "-")))).With("data", blob).With(ast.KeyURI, ast.Str(uri))
		} else if _, ok := ast.AsForm(t, headArtifact); !ok {
			return true
		}
		if a, err := coop.ParseArtifact(t); err == nil && (a.Data == nil || a.Data.Hash.Check() == nil) {
			files = append(files, fileOf(a))
		}
		return false
	})
	return files
}

const headArtifact = "coop:artifact"

func fileOf(a coop.Artifact) file {
	f := file{Name: fileName(a), URI: diag.Printable(a.URI)}
	f.Media, _, _ = mime.ParseMediaType(cmp.Or(a.MIME, media.TypeOf(f.Name))) // a wrong one is left out
	switch {
	case a.Data != nil:
		f.Blob, f.Bytes = a.Data.Hash, a.Data.Size
	case a.HasBytes():
		f.Content, f.Bytes = &a.Content, int64(len(a.Content))
	}
	return f
}

// fileName makes a's id a plain name. It ends as a's type says, so that no program passes for a picture.
func fileName(a coop.Artifact) string {
	name := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, inspect.Clip(a.ID, fileNameWidth))
	name = cmp.Or(strings.Trim(name, "._-"), "file")
	if own := media.TypeOf(name); a.MIME == "" && media.IsCommon(own) {
		a.MIME = own
	}
	extension := program.Extension(a)
	return strings.TrimSuffix(name, extension) + extension
}
