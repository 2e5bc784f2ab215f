package codebook

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/secret"
)

// MaxBytes is the limit on a codebook's JSON text.
const MaxBytes = 16 << 20

//go:embed standard/*.json
var standardTables embed.FS

// StandardIDs returns the ids of the tables that are built in. They are constants of the protocol.
func StandardIDs() []string { return []string{"aicl.deploy.1", "aicl.sched.1"} }

// Standard returns the built-in table with one of the [StandardIDs].
func Standard(id string) (*Codebook, bool) {
	text, err := standardTables.ReadFile("standard/" + id + ".json")
	if err != nil {
		return nil, false
	}
	book, err := parse(newDocument(id, text))
	return book, err == nil
}

// Open returns the standard table with the given id, or else reads the file of that name.
func Open(idOrFile string) (*Codebook, error) {
	if book, ok := Standard(idOrFile); ok {
		return book, nil
	}
	file, err := os.Open(idOrFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; the standard codebooks are %s", unreadable(idOrFile, err), strings.Join(StandardIDs(), " and "))
	} else if err != nil {
		return nil, unreadable(idOrFile, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	return Read(file, idOrFile)
}

// Read reads a table, {"id": …, "name": …, "concepts": {"tokyo": ["Tokyo", "東京"]}}, of which
// only the concepts are needed. If it breaks rules, the error is a [diag.List] that
// names each offence and its place in file.
func Read(r io.Reader, file string) (*Codebook, error) {
	text, err := io.ReadAll(io.LimitReader(codec.UTF8(r), MaxBytes+1))
	if err != nil {
		return nil, unreadable(file, err)
	}
	if len(text) > MaxBytes {
		return nil, diag.List{{
			Level: diag.Error, Code: codec.CodeLimit, Place: diag.Place{File: file},
			Text: fmt.Sprintf("the codebook is larger than the limit of %d MiB", MaxBytes>>20),
		}}
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	d := newDocument(file, text)
	book, err := parse(d)
	if err != nil {
		return nil, err
	}
	if standard, ok := Standard(book.id); ok && standard.digest != book.digest {
		book.warnings = slices.Insert(book.warnings, 0, diag.Diagnostic{
			Level: diag.Warning, Code: CodeStandardID, Place: d.place(d.id.spot), Help: "give it an id of its own",
			Text: fmt.Sprintf("%s is a standard codebook with the digest %s, and this table differs from it", book.id, standard.digest),
		})
	}
	return book, nil
}

func unreadable(file string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read the codebook %s: %w", secret.Unmatched(file), err)
}

func parse(d *document) (*Codebook, error) {
	d.decode()
	book := d.build()
	if err := d.failure(); err != nil {
		return nil, err
	}
	book.digest = digestOf(book.forms)
	return book, nil
}
