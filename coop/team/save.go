package team

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/program"
	"github.com/aicl-go/aicl/internal/atomicfile"
)

// maxStemBytes leaves room, within the 255 bytes of a file's name, for what is added to it.
const maxStemBytes = 120

// A Saved is an artifact with the file that holds it. One that is only a URI has no Path.
type Saved struct {
	coop.Artifact
	Path string
}

// Save writes each artifact to dir/TASK.EXT, and a task's several files to dir/TASK/NAME,
// atomically and never outside dir. One that cannot be written does not keep the others from it.
func Save(ctx context.Context, bus coop.Bus, dir string, artifacts []coop.Artifact) ([]Saved, error) {
	var saved []Saved
	var failures []error
	taken := map[string]bool{} // in lower case, since many file systems ignore it
	freePath := func(dir, stem, extension string) string {
		path := filepath.Join(dir, fileStem(stem)+extension)
		for n := 2; taken[strings.ToLower(path)]; n++ {
			path = filepath.Join(dir, fmt.Sprintf("%s~%d%s", fileStem(stem), n, extension))
		}
		taken[strings.ToLower(path)] = true
		return path
	}
	save := func(artifact coop.Artifact, dir, stem, extension string) {
		if !artifact.HasBytes() {
			saved = append(saved, Saved{Artifact: artifact})
			return
		}
		path := freePath(dir, stem, extension)
		if err := saveOne(ctx, bus, path, artifact); err != nil {
			failures = append(failures, fmt.Errorf("cannot save %s: %w", path, err))
			return
		}
		saved = append(saved, Saved{artifact, path})
	}
	for _, artifact := range artifacts {
		files, several := program.Files(artifact)
		if !several {
			save(artifact, dir, string(artifact.Task), program.Extension(artifact))
			continue
		}
		folder := freePath(dir, string(artifact.Task), "")
		if err := removeLink(folder); err != nil {
			failures = append(failures, fmt.Errorf("cannot save in %s: %w", folder, err))
			continue
		}
		for _, file := range files {
			extension := program.Extension(file.Artifact)
			if stem, ok := strings.CutSuffix(file.Name, extension); ok {
				save(file.Artifact, folder, stem, extension)
			} else {
				save(file.Artifact, folder, file.Name, "")
			}
		}
	}
	return saved, errors.Join(failures...)
}

// removeLink clears path of a link or a pipe, which would lead the bytes elsewhere.
func removeLink(path string) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return os.Remove(path)
	}
	return nil
}

func saveOne(ctx context.Context, bus coop.Bus, path string, artifact coop.Artifact) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := removeLink(path); err != nil {
		return err
	}
	bytes, err := artifact.Open(ctx, bus)
	if err != nil {
		return err
	}
	defer func() { _ = bytes.Close() }() // it was only read
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.Copy(w, bytes)
		return err
	})
}

// fileStem spells id as a plain file name, with _ for whatever a path could make more of.
func fileStem(id string) string {
	stem := []byte(id[:min(len(id), maxStemBytes)])
	for i, c := range stem {
		plain := c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !plain && (c != '.' || i == 0 || stem[i-1] == '.' || stem[i-1] == '_') {
			stem[i] = '_'
		}
	}
	if len(stem) == 0 || !filepath.IsLocal(string(stem)) { // Windows keeps names such as NUL
		return "_" + string(stem)
	}
	return string(stem)
}
