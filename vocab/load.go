package vocab

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// A Source is the declarations of one file, or of whatever else they came from.
type Source struct {
	Name  string
	Terms []ast.Term
	// Locate, if set, adds the source lines to a fault, as [codec.Reader.Locate] does.
	Locate func(*diag.Diagnostic)

	faults diag.List // of its syntax
}

// Parse returns the vocabulary that text declares. Its error is a [diag.List] of all faults.
func Parse(text string) (*Vocabulary, error) {
	source, err := Read("", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return New(source)
}

// Load returns the one vocabulary that files and [Standard] names make together.
// Its error is a [diag.List] of all faults, unless a file cannot be read.
func Load(names ...string) (*Vocabulary, error) {
	var sources []Source
	seen := map[string]bool{}
	for _, name := range names {
		id := name
		if path, err := filepath.Abs(name); err == nil && !slices.Contains(Standard(), name) {
			id = path
		}
		if seen[id] {
			continue
		}
		seen[id] = true
		source, err := Open(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return New(sources...)
}

//go:embed standard/*.aicl
var standard embed.FS

// Standard returns the names of the vocabularies that are built in.
func Standard() []string { return []string{"coop", "data", "sched", "tool"} }

// Open reads a [Standard] vocabulary, or else the file of that name.
func Open(name string) (Source, error) {
	if slices.Contains(Standard(), name) {
		text, err := standard.ReadFile("standard/" + name + ".aicl")
		if err != nil {
			return Source{}, err
		}
		return Read(name, bytes.NewReader(text))
	}
	file, err := os.Open(name)
	if missing, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, `./\`) {
		missing.Err = fmt.Errorf("%w; %s", missing.Err, diag.Suggest(name, Standard(), "", "standard vocabularies"))
	}
	if err != nil {
		return Source{}, err
	}
	defer file.Close()
	return Read(name, file)
}

// Read reads declarations in any encoding. Its error is a failure to read:
// syntax errors are kept for [New], which reports them with all other faults.
func Read(name string, input io.Reader) (Source, error) {
	source := Source{Name: name}
	reader := codec.NewReader(input, codec.Named(name), codec.KeepSource(), codec.OnWarning(func(d diag.Diagnostic) {
		d.Level = diag.Error // a limit must be the number that was written
		source.faults = append(source.faults, d)
	}))
	for term, err := range reader.Terms() {
		if err == nil {
			source.Terms = append(source.Terms, term)
		} else if faults, ok := errors.AsType[diag.List](err); ok {
			source.faults = append(source.faults, faults...)
		} else {
			return Source{}, err
		}
	}
	var mu sync.Mutex
	source.Locate = func(d *diag.Diagnostic) {
		mu.Lock()
		defer mu.Unlock()
		reader.Locate(d)
	}
	return source, nil
}

// New returns the vocabulary that the sources declare together, in any order.
// It keeps their terms. Its error is a [diag.List] of all faults.
func New(sources ...Source) (*Vocabulary, error) {
	v := &Vocabulary{
		sources: slices.Clone(sources), byName: map[string]*Word{}, closed: map[string][]string{},
		rulesOn: map[string][]*Rule{}, from: map[string][]*Word{}, lookups: map[string][]*lookup{},
	}
	l := &loader{v: v, ruleNamed: map[string]*Rule{}}
	readers := make([]*reader, len(sources))
	for i, source := range sources {
		readers[i] = &reader{loader: l, source: source, faults: slices.Clone(source.faults)}
		l.incomplete = l.incomplete || len(source.faults) > 0
		for _, t := range source.Terms {
			readers[i].declare(t)
		}
	}
	for _, w := range v.words {
		if namespace := v.closing(w.Name); namespace != "" {
			v.closed[namespace] = append(v.closed[namespace], w.Name[len(namespace)+1:])
		}
	}
	var faults diag.List
	for _, r := range readers {
		r.resolve()
		r.faults.Sort()
		faults = append(faults, r.faults...)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	v.digest = digestOf(l.lines)
	return v, nil
}

func digestOf(lines []string) string {
	sum := sha256.New()
	slices.Sort(lines)
	for _, line := range lines {
		sum.Write([]byte(line + "\n"))
	}
	return "sha256:" + hex.EncodeToString(sum.Sum(nil)[:8])
}
