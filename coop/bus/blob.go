package bus

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

const blobHashPrefix = "sha256:"

// A BlobHash names bytes: "sha256:" and 64 lower-case hex digits.
type BlobHash string

// A BlobInfo describes a stored blob.
type BlobInfo struct {
	Hash BlobHash
	Size int64
}

func blobHashOf(sum hash.Hash) BlobHash {
	return BlobHash(sign.Digest(sum.Sum(nil)).String())
}

// Check returns an error that wraps [ErrBadName] unless h is well formed.
func (h BlobHash) Check() error {
	if _, err := sign.ParseDigest(string(h)); err != nil {
		return fmt.Errorf("%w %q: a blob's hash is sha256: and 64 lower-case hex digits", ErrBadName, diag.Shorten(string(h)))
	}
	return nil
}

// Verify returns a reader of r's bytes that ends with [ErrCorrupt] in place of
// io.EOF unless they have the hash h. Closing it closes r.
func (h BlobHash) Verify(r io.ReadCloser) io.ReadCloser {
	return &verifiedBlob{ReadCloser: r, want: h, sum: sha256.New()}
}

type verifiedBlob struct {
	io.ReadCloser
	want BlobHash
	sum  hash.Hash
}

func (v *verifiedBlob) Read(p []byte) (int, error) {
	n, err := v.ReadCloser.Read(p)
	v.sum.Write(p[:n])
	if errors.Is(err, io.EOF) && blobHashOf(v.sum) != v.want {
		err = fmt.Errorf("blob %s: %w", v.want, ErrCorrupt)
	}
	return n, err
}
