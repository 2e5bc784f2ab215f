package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/media"
)

var errNoFile = errors.New("named no file that can be read")

// A reply is the object that a program prints. It has content or a path.
type reply struct{ kind, content, path, mime string }

// parseReply's error reads on from the program's name.
func parseReply(stdout []byte) (reply, error) {
	const shape = `one JSON object, {"type":"text","content":"…"} or {"type":"image","path":"…"}`
	text, err := io.ReadAll(codec.UTF8(bytes.NewReader(stdout)))
	if text = bytes.TrimSpace(text); err == nil && len(text) == 0 {
		return reply{}, errors.New("printed nothing; it must print " + shape)
	}
	var members map[string]*string
	if err == nil {
		err = json.Unmarshal(text, &members)
	}
	if err != nil && isMisencoded(text) {
		return reply{}, errors.New("printed text that is not UTF-8; set the encoding of its output, as PYTHONUTF8=1 does for Python, or give bytes as a file")
	}
	if err != nil {
		return reply{}, fmt.Errorf("printed %q; it must print %s, whose values are strings", diag.Shorten(string(text)), shape)
	}
	var r reply
	fields := map[string]*string{"type": &r.kind, "content": &r.content, "path": &r.path, "mime": &r.mime}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if fields[name] == nil {
			return reply{}, fmt.Errorf(`printed the member %q; the members are "type", "content", "path" and "mime"`, diag.Shorten(name))
		}
		if members[name] != nil {
			*fields[name] = *members[name]
		}
	}
	switch {
	case r.kind == "":
		return reply{}, errors.New(`printed no "type"; it must print ` + shape)
	case (members["content"] != nil) == (r.path != ""):
		return reply{}, errors.New(`must print either "content" or "path"`)
	}
	return r, nil
}

// isMisencoded holds for bytes of another encoding, and for JSON that escapes half a surrogate pair.
func isMisencoded(text jsontext.Value) bool {
	lax := jsontext.AllowInvalidUTF8(true)
	return !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 || text.IsValid(lax) && !text.IsValid()
}

// artifact stores the file that r names, which is in dir unless its path is absolute.
func (r reply) artifact(ctx context.Context, job *coop.Job, dir string) (coop.Artifact, error) {
	artifact := coop.Artifact{Type: r.kind, Content: r.content, MIME: r.mime}
	if r.path == "" {
		return artifact, nil
	}
	path, where := r.path, ""
	if !filepath.IsAbs(path) {
		path, where = filepath.Join(dir, path), ` in the folder given as "dir"`
	}
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return artifact, fmt.Errorf("%w: there is no file %q%s", errNoFile, diag.Shorten(r.path), where)
	case info.Size() > coop.MaxBlobBytes:
		return artifact, fmt.Errorf("the file %q is %w: the limit is %d MiB", diag.Shorten(r.path), coop.ErrTooLarge, coop.MaxBlobBytes>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return artifact, fmt.Errorf("%w: %w", errNoFile, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	blob, err := job.Bus.PutBlob(ctx, file)
	if err != nil {
		return artifact, fmt.Errorf("cannot store %q: %w", diag.Shorten(r.path), err)
	}
	artifact.Data, artifact.MIME = &blob, cmp.Or(r.mime, media.TypeOf(path))
	if extension := filepath.Ext(path); r.mime == "" && plainExtension.MatchString(extension) && !media.IsCommon(artifact.MIME) {
		artifact.ID = idStem(job.Task.ID) + extension
	}
	return artifact, nil
}

// The extension of a file with no common media type travels at the end of its artifact's id.
var plainExtension = regexp.MustCompile(`^\.[0-9A-Za-z]{1,16}$`)

func idStem(task coop.TaskID) string { return string(task) + "-out" }

// Extension returns the extension, with its dot, of a file that holds artifact.
func Extension(artifact coop.Artifact) string {
	if extension, ok := strings.CutPrefix(artifact.ID, idStem(artifact.Task)); ok && plainExtension.MatchString(extension) {
		return extension
	}
	return media.Extension(artifact.MIME, artifact.Type)
}
