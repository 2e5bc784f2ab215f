package sign

import (
	"crypto/sha256"
	"io"

	"github.com/aicl-go/aicl/ast"
)

// A Blob names bytes by their hash.
type Blob struct {
	Digest Digest
	Bytes  int64
	Media  string // the media type, if known
	URI    string // where the bytes may be found; whoever fetches them checks the digest
}

// BlobOf reads r to its end and returns the digest and the size of its bytes.
func BlobOf(r io.Reader) (Blob, error) {
	sum := sha256.New()
	size, err := io.Copy(sum, r)
	if err != nil {
		return Blob{}, err
	}
	return Blob{Digest: Digest(sum.Sum(nil)), Bytes: size}, nil
}

// Form returns (blob sha256:… :bytes N :media "…" :uri "…"), less the keys that are empty.
func (b Blob) Form() *ast.Form {
	form := ast.NewForm("blob", ast.Sym(b.Digest.String())).With("bytes", ast.Int(b.Bytes))
	if b.Media != "" {
		form = form.With("media", ast.Str(b.Media))
	}
	if b.URI != "" {
		form = form.With(ast.KeyURI, ast.Str(b.URI))
	}
	return form
}
