package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/internal/media"
)

// folders are where one task's files go: the artifacts that it is given, and its own.
type folders struct {
	inputs, work string
	fetched      int
}

// A request is the object that a program reads: a task, or the use of a served word.
type request struct {
	Task  coop.TaskID `json:"task,omitzero"`
	Skill coop.Skill  `json:"skill,omitzero"`
	Act   string      `json:"act,omitzero"`
	Word  string      `json:"word,omitzero"`

	In      jsontext.Value `json:"in"`
	Want    []string       `json:"want,omitempty"`
	Answers jsontext.Value `json:"answers,omitempty"`
	Conv    coop.Conv      `json:"conv"`
	ID      ast.ID         `json:"id"`
	Dir     string         `json:"dir"`
}

// line fetches the artifacts among the inputs, and returns r with all that is given, as the program reads it.
func (f *folders) line(ctx context.Context, r request, given *coop.Call) ([]byte, error) {
	if err := errors.Join(os.Mkdir(f.inputs, 0o700), os.Mkdir(f.work, 0o700)); err != nil {
		return nil, err
	}
	if r.Want, r.Conv, r.Dir = given.Want, given.Conv, f.work; given.Message != nil {
		r.ID = given.Message.ID
	}
	in := map[string]jsontext.Value{}
	var err error
	for _, entry := range given.In.Entries {
		if in[text(entry.Key)], err = f.value(ctx, given.Bus, entry.Value); err != nil {
			return nil, fmt.Errorf("the input %s: %w", text(entry.Key), err)
		}
	}
	if r.In, err = json.Marshal(in, json.Deterministic(true)); err != nil {
		return nil, err
	}
	if r.Answers, err = f.value(ctx, given.Bus, ast.NewList(given.Answers...)); err != nil {
		return nil, err
	}
	line, err := json.Marshal(r)
	return append(line, '\n'), err
}

func (f *folders) value(ctx context.Context, bus coop.Bus, t ast.Term) (value jsontext.Value, err error) {
	switch t := t.(type) {
	case *ast.Number, *ast.Bool, *ast.Null:
		return jsontext.Value(codec.Sprint(t)), nil // their canonical text is JSON, with every digit
	case *ast.List:
		items := make([]jsontext.Value, len(t.Items))
		for i, item := range t.Items {
			if items[i], err = f.value(ctx, bus, item); err != nil {
				return nil, err
			}
		}
		return json.Marshal(items)
	case *ast.Map:
		members := map[string]jsontext.Value{}
		for _, entry := range t.Entries {
			key := text(entry.Key)
			if members[key] != nil {
				return nil, coop.Failf(ast.FailUnsupported, "two keys of a map would both be %q in JSON", key)
			}
			if members[key], err = f.value(ctx, bus, entry.Value); err != nil {
				return nil, err
			}
		}
		return json.Marshal(members, json.Deterministic(true))
	case *ast.Form:
		if artifact, err := coop.ParseArtifact(t); err == nil && artifact.Value != nil {
			return f.value(ctx, bus, artifact.Value)
		} else if err == nil {
			return f.fetch(ctx, bus, artifact)
		}
		if _, free, ok := ast.AsNL(t); ok {
			return json.Marshal(free)
		}
	}
	return json.Marshal(text(t))
}

func text(t ast.Term) string {
	if s, ok := t.(*ast.String); ok {
		return s.Value
	}
	return codec.Sprint(t)
}

func (f *folders) fetch(ctx context.Context, bus coop.Bus, artifact coop.Artifact) (jsontext.Value, error) {
	f.fetched++
	local := struct {
		Name string `json:"name,omitzero"`
		Type string `json:"type"`
		MIME string `json:"mime"`
		Path string `json:"path"`
	}{fileName(artifact), artifact.Type, artifact.MIME, filepath.Join(f.inputs, fmt.Sprint(f.fetched, Extension(artifact)))}
	if local.MIME == "" {
		if local.MIME = cmp.Or(media.TypeOf(local.Path), media.Bytes); local.MIME == media.Bytes && artifact.Data == nil {
			local.MIME = media.Text
		}
	}
	source, err := artifact.Open(ctx, bus)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }() // it was only read
	file, err := os.Create(local.Path)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(file, source)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return json.Marshal(local)
}
