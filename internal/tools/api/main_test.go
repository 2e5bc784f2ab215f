package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const declarations = `
type Conv string
func (Conv) Check() error { return nil }
type Entry struct { Conv Conv; N int; hidden bool }
func (*Entry) Each(visit func(c Conv), more ...Conv) {}
type Event struct { Entry }
type Bus interface { Read(Conv) ([]Entry, error) }
type Kind uint8
const ( Stored Kind = iota + 1; Deleted )
const Max = 1 << 10
const Agents Conv = "_agents"
var ErrGone error
`

func recordOf(t *testing.T, sources map[string]string) []string {
	t.Helper()
	dir, files := t.TempDir(), fstest.MapFS{"go.mod": {Data: []byte("module m\ngo 1.26\n")}}
	for name, source := range sources {
		files[name] = &fstest.MapFile{Data: []byte(source)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	lines, err := record(dir)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestWhatMovesBehindAnAliasKeepsItsLines(t *testing.T) {
	before := recordOf(t, map[string]string{
		"top/a.go":       "package top" + declarations,
		"top/store/a.go": `package store; import "m/top"; func Last(top.Conv) top.Entry { return top.Entry{} }`,
	})
	after := recordOf(t, map[string]string{
		"top/bus/a.go":        "package bus" + declarations,
		"top/internal/x/a.go": "package x; func Hidden() {}",
		"top/store/a.go":      `package store; import "m/top/bus"; func Last(bus.Conv) bus.Entry { return bus.Entry{} }`,
		"top/a.go": `package top; import "m/top/bus"
			type ( Conv = bus.Conv; Entry = bus.Entry; Event = bus.Event; Bus = bus.Bus; Kind = bus.Kind )
			const ( Stored = bus.Stored; Deleted = bus.Deleted; Max = bus.Max; Agents Conv = bus.Agents )
			var ErrGone = bus.ErrGone`,
	})
	for _, want := range []string{
		"top: func (*Entry) Each(func(c Conv), ...Conv)", "top: const Stored Kind = iota + 1", "top: const Deleted",
		"top: type Event struct, embedded Entry", "top/store: func Last(top.Conv) (top.Entry)",
	} {
		if !slices.Contains(before, want) {
			t.Errorf("%q is not among %q", want, before)
		}
	}
	after = slices.DeleteFunc(after, func(line string) bool { return strings.HasPrefix(line, "top/bus: ") })
	if !slices.Equal(before, after) {
		t.Errorf("before:\n%s\nafter:\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
}
