package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/media"
)

// A goalInput is one --in: a string, or else the path of a file.
type goalInput struct{ name, text, path string }

func inputsOption(c *cli.Context) (inputs []goalInput, err error) {
	for _, given := range c.StringSlice("in") {
		name, value, ok := strings.Cut(given, "=")
		in := goalInput{name: name, text: value}
		switch {
		case !ok:
			return nil, usagef("--in %q has no value; write --in NAME=VALUE, or --in NAME=@FILE", diag.Shorten(given))
		case codec.Check(ast.Variable(name)) != nil:
			return nil, usagef("--in: %q cannot be the name of a variable; write it as the recipe does, without the $", diag.Shorten(name))
		case name == "goal" || name == "item":
			return nil, usagef("--in: $%s gets its value from the hub; give the variable another name", name)
		case slices.ContainsFunc(inputs, func(other goalInput) bool { return other.name == name }):
			return nil, usagef("--in gives %s twice", name)
		case !utf8.ValidString(value):
			return nil, usagef("--in %s is not UTF-8; put it in a file, and write %[1]s=@FILE", name)
		case strings.HasPrefix(value, "@@"):
			in.text = value[1:]
		case strings.HasPrefix(value, "@"):
			in.path = value[1:]
			if err := checkInputFile(in.path); err != nil {
				return nil, fmt.Errorf("--in %s: %w", name, err)
			}
		}
		inputs = append(inputs, in)
	}
	return inputs, nil
}

func checkInputFile(path string) error {
	switch info, err := os.Stat(path); {
	case err != nil:
		return fmt.Errorf("%w; for text that starts with @, write @@", err)
	case info.IsDir():
		return fmt.Errorf("%s is a folder; to pass its name, leave the @ out", path)
	case info.Size() > coop.MaxBlobBytes:
		return fmt.Errorf("%s is larger than %d MiB", path, coop.MaxBlobBytes>>20)
	}
	return nil
}

// storeInputs returns a goal's :in, with each file stored as an artifact, or nil if there are no inputs.
func storeInputs(ctx context.Context, bus coop.Bus, inputs []goalInput) (*ast.Map, error) {
	if len(inputs) == 0 {
		return nil, nil
	}
	values := ast.NewMap()
	for _, in := range inputs {
		var value ast.Term = ast.Str(in.text)
		if in.path != "" {
			artifact, err := storeFile(ctx, bus, in.path)
			if err != nil {
				return nil, fmt.Errorf("--in %s: %w", in.name, err)
			}
			value = artifact.Form()
		}
		values.Entries = append(values.Entries, ast.Entry{Key: codec.Word(in.name), Value: value})
	}
	return values, nil
}

// storeFile returns an artifact whose id, like that of a program's file, ends in the file's name.
func storeFile(ctx context.Context, bus coop.Bus, path string) (coop.Artifact, error) {
	file, err := os.Open(path)
	if err != nil {
		return coop.Artifact{}, err
	}
	defer func() { _ = file.Close() }() // it was only read
	blob, err := bus.PutBlob(ctx, file)
	return coop.Artifact{ID: "in/" + filepath.Base(path), Task: "in", Type: "file", Data: &blob, MIME: cmp.Or(media.TypeOf(path), media.Bytes)}, err
}
