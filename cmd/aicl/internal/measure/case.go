package measure

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

const (
	englishFile  = "nl.txt"
	aiclFile     = "aicl.aicl"
	maxCaseBytes = 16 << 20 // of either file

	codeBadCase diag.Code = "bad-case"
)

// A dialogue is one case of a benchmark.
type dialogue struct {
	english string
	terms   []ast.Term
	reader  *codec.Reader
}

// caseNames returns the folders of dir that hold either of a case's files.
func caseNames(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cases: %w", err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && isCase(filepath.Join(dir, entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	switch {
	case names != nil:
		return names, nil
	case isCase(dir):
		return nil, fmt.Errorf("%s is one case; name the folder that holds it", dir)
	}
	return nil, fmt.Errorf("%s has no cases: each is a folder with %s and %s", dir, englishFile, aiclFile)
}

func isCase(dir string) bool {
	_, englishErr := os.Stat(filepath.Join(dir, englishFile))
	_, aiclErr := os.Stat(filepath.Join(dir, aiclFile))
	return englishErr == nil || aiclErr == nil || errors.Is(englishErr, os.ErrPermission)
}

func (m Meter) readCase(dir string, warn func(diag.Diagnostic)) (c dialogue, err error) {
	if c.english, err = readEnglish(filepath.Join(dir, englishFile)); err != nil {
		return c, err
	}
	path := filepath.Join(dir, aiclFile)
	text, err := readText(path)
	if err != nil {
		return c, err
	}
	c.reader = codec.NewReader(bytes.NewReader(text), codec.Named(path), codec.KeepSource(), codec.OnWarning(warn), m.Book.Unpacking())
	var faults diag.List
	for term, err := range c.reader.Terms() {
		if list, ok := errors.AsType[diag.List](err); ok {
			faults = append(faults, list...)
		} else if err != nil {
			return c, err
		}
		c.terms = append(c.terms, term)
	}
	if faults != nil {
		return c, faults
	}
	if c.terms == nil {
		return c, fmt.Errorf("%s has no messages", path)
	}
	return c, nil
}

// locate adds the file and source lines to an error about the dialogue's terms.
func (c dialogue) locate(err error) error {
	list, _ := errors.AsType[diag.List](err)
	for i := range list {
		c.reader.Locate(&list[i])
	}
	return err
}

// readEnglish returns the text without the white space around it, and the same however it was saved.
func readEnglish(path string) (string, error) {
	text, err := readText(path)
	if err != nil {
		return "", err
	}
	english := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSpace(string(text)))
	switch {
	case english == "":
		return "", fmt.Errorf("%s is empty", path)
	case !utf8.ValidString(english):
		return "", fmt.Errorf("%s is not UTF-8; save it as that", path)
	}
	return english, nil
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing: a case has both %s and %s", path, englishFile, aiclFile)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	text, err := io.ReadAll(io.LimitReader(codec.UTF8(file), maxCaseBytes+1))
	if len(text) > maxCaseBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxCaseBytes>>20)
	}
	return text, err
}
