package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/media"
)

const (
	// typeFiles is the type of an artifact whose value lists an artifact for each file, with the id TASK/NAME.
	typeFiles = "files"
	maxFiles  = 1000
)

var errNoFile = errors.New("named no file that can be read")

// A file is one that a program has made. Its path is in the task's folder unless it is absolute.
type file struct {
	Type string `json:"type"`
	Path string `json:"path"`
	MIME string `json:"mime"`
}

// UnmarshalJSON reads a path alone, or an object.
func (f *file) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &f.Path) == nil {
		return nil
	}
	type object file
	return json.Unmarshal(data, (*object)(f), json.RejectUnknownMembers(true))
}

// artifact returns what the reply makes of a task, with its files stored.
func (r reply) artifact(ctx context.Context, job *coop.Job, dir string) (coop.Artifact, error) {
	switch {
	case r.files != nil:
		return r.allFiles(ctx, job, dir)
	case r.Path != "":
		return r.store(ctx, job, dir)
	case r.value == nil && r.rows == nil:
		return coop.Artifact{Type: r.Type, Content: r.content, MIME: r.MIME}, nil
	}
	value, err := r.data()
	if _, isText := value.(*ast.String); err != nil || isText {
		return coop.Artifact{Type: cmp.Or(r.Type, "text"), MIME: r.MIME, Value: value}, err
	}
	content := string(r.value) + string(r.rows) + "\n"
	return coop.Artifact{Type: cmp.Or(r.Type, "data"), Content: content, MIME: cmp.Or(r.MIME, "application/json"), Value: value}, nil
}

func (r reply) allFiles(ctx context.Context, job *coop.Job, dir string) (coop.Artifact, error) {
	if len(r.files) > maxFiles {
		return coop.Artifact{}, fmt.Errorf("the list of files is %w: the limit is %d", coop.ErrTooLarge, maxFiles)
	}
	list, names := ast.NewList(), ""
	for _, f := range r.files {
		stored, err := f.store(ctx, job, dir)
		if err != nil {
			return stored, err
		}
		name := filepath.Base(f.Path)
		stored.ID, stored.Task, stored.Type = string(job.Task.ID)+"/"+name, job.Task.ID, cmp.Or(f.Type, "file")
		list.Items, names = append(list.Items, stored.Form()), names+name+"\n"
	}
	return coop.Artifact{Type: typeFiles, Content: names, Value: list}, nil
}

func (f file) store(ctx context.Context, job *coop.Job, dir string) (coop.Artifact, error) {
	artifact := coop.Artifact{Type: f.Type}
	path, where := f.Path, ""
	if !filepath.IsAbs(path) {
		path, where = filepath.Join(dir, path), ` in the folder given as "dir"`
	}
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return artifact, fmt.Errorf("%w: there is no file %q%s", errNoFile, diag.Shorten(f.Path), where)
	case info.Size() > coop.MaxBlobBytes:
		return artifact, fmt.Errorf("the file %q is %w: the limit is %d MiB", diag.Shorten(f.Path), coop.ErrTooLarge, coop.MaxBlobBytes>>20)
	}
	source, err := os.Open(path)
	if err != nil {
		return artifact, fmt.Errorf("%w: %w", errNoFile, err)
	}
	defer func() { _ = source.Close() }() // it was only read
	blob, err := job.Bus.PutBlob(ctx, source)
	if err != nil {
		return artifact, fmt.Errorf("cannot store %q: %w", diag.Shorten(f.Path), err)
	}
	artifact.Data, artifact.MIME = &blob, cmp.Or(f.MIME, media.TypeOf(path))
	if extension := filepath.Ext(path); f.MIME == "" && plainExtension.MatchString(extension) && !media.IsCommon(artifact.MIME) {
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
	} else if extension := filepath.Ext(fileName(artifact)); plainExtension.MatchString(extension) {
		return extension
	}
	return media.Extension(artifact.MIME, artifact.Type)
}

// A File is one of several that a task made. Its name is the program's own, and not checked.
type File struct {
	coop.Artifact
	Name string
}

// Files returns those of an artifact for which a program printed "files", and whether it is one.
func Files(artifact coop.Artifact) (files []File, ok bool) {
	list, ok := artifact.Value.(*ast.List)
	if !ok || artifact.Type != typeFiles {
		return nil, false
	}
	for _, item := range list.Items {
		one, err := coop.ParseArtifact(item)
		if err != nil {
			return nil, false
		}
		files = append(files, File{one, fileName(one)})
	}
	return files, true
}

func fileName(artifact coop.Artifact) string {
	if name, ok := strings.CutPrefix(artifact.ID, string(artifact.Task)+"/"); ok {
		return name
	}
	return ""
}
