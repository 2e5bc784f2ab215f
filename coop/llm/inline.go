package llm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
)

// maxShownBytes is the most text that one task's blobs may hold. A task with
// more fails with the code limit, since the model could not see all of it.
const maxShownBytes = 1 << 20

// inline returns a copy of do in which each blob that is text stands as
// :content, and the sizes of all the blobs that do names.
func inline(ctx context.Context, bus coop.Bus, do *ast.Message) (*ast.Message, map[coop.BlobHash]int64, error) {
	shown, err := codec.ParseMessage(codec.Sprint(do.Form()), codec.From(codec.EncodingText))
	if err != nil {
		return nil, nil, err
	}
	sizes, room := map[coop.BlobHash]int64{}, maxShownBytes
	visit := func(t ast.Term) bool {
		form, ok := t.(*ast.Form)
		if !ok || err != nil {
			return err == nil
		}
		artifact, isArtifact := artifactOf(form)
		if artifact.Data == nil {
			return true
		}
		var text []byte
		text, err = textOf(ctx, bus, artifact.Data.Hash, room)
		switch {
		case errors.Is(err, coop.ErrNotFound) && !isArtifact: // its bytes may be kept elsewhere
			err = nil
			return false
		case text != nil:
			form.Keys, room = form.Keys.Without("data").With("content", ast.Str(string(text))), room-len(text)
		}
		sizes[artifact.Data.Hash] = artifact.Data.Size
		return false
	}
	for _, term := range shown.Body {
		ast.Walk(term, visit)
	}
	return shown, sizes, err
}

// artifactOf reads an artifact, or a bare blob as if it were one's :data. Of any other form it returns nothing.
func artifactOf(form *ast.Form) (artifact coop.Artifact, isArtifact bool) {
	if isArtifact = form.Head != "blob"; !isArtifact {
		form = coop.Artifact{ID: "blob"}.Form().With("data", form)
	}
	artifact, err := coop.ParseArtifact(form)
	if err != nil {
		return coop.Artifact{}, false
	}
	return artifact, isArtifact
}

// textOf returns a blob's bytes if they are text, and else nil.
func textOf(ctx context.Context, bus coop.Bus, hash coop.BlobHash, room int) ([]byte, error) {
	blob, err := bus.GetBlob(ctx, hash)
	if err != nil {
		return nil, err
	}
	defer func() { _ = blob.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(blob, maxShownBytes+utf8.UTFMax))
	if err != nil {
		return nil, err
	}
	start := data
	for len(start) > maxShownBytes && !utf8.Valid(start) { // the read may have stopped inside a character
		start = start[:len(start)-1]
	}
	switch {
	case !utf8.Valid(start) || bytes.IndexByte(start, 0) >= 0:
		return nil, nil
	case len(data) > room:
		return nil, coop.Failf(ast.FailLimit, "the task's blobs hold more text than the %d bytes that a model is shown", maxShownBytes)
	}
	return data, nil
}
