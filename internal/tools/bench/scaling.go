package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
)

// repeated returns a shape of input: item for each of n numbers, between before and after.
func repeated(before, item, after string) func(n int) []byte {
	return func(n int) []byte {
		data := []byte(before)
		for i := range n {
			const scatter = 7919 // a prime, so that keys do not come sorted
			data = append(data, bytes.ReplaceAll([]byte(item), []byte("N"), fmt.Appendf(nil, "%07d", 1_000_000+i*scatter%n))...)
		}
		return append(data, after...)
	}
}

// scaling times the command on an input and on ten times as much of it.
func (b *bench) scaling() error {
	const tell = "(tell #a.1 @a>@b "
	shapes := []struct {
		what  string
		small int
		build func(n int) []byte
	}{
		{"messages", 10_000, func(n int) []byte { return encode(corpus.ASCII, n, codec.AppendText, "\n") }},
		{"items in one list", 45_000, repeated(tell+"[", "N ", "])")},
		{"entries in one map", 24_000, repeated(tell+"{", "kN N ", "})")},
		{"bytes in one string", 100_000, repeated(tell+`"`, `text N\n`, `")`)},
		{"keys in one form", 24_000, repeated(tell+"(x:f ", ":kN N ", "))")},
		{"syntax errors", 10_000, repeated("", "(tell #a.N @a>@b (f 1,5)\n", "")},
		{"findings", 10_000, repeated("", "(ok #b.N @b>@a ^a.N (unheard-of-N))\n", "")},
	}
	for _, shape := range shapes {
		small, large := b.path("small.aicl"), b.path("large.aicl")
		if err := errors.Join(os.WriteFile(small, shape.build(shape.small), 0o600), os.WriteFile(large, shape.build(10*shape.small), 0o600)); err != nil {
			return err
		}
		times, err := fastest(5, b.formatAndCheck(small), b.formatAndCheck(large))
		if err != nil {
			return err
		}
		b.atMost("fmt and check on ten times the "+shape.what, times[1].Seconds()/times[0].Seconds(), 13, "×", fmt.Sprintf("%d in %v", 10*shape.small, times[1]))
	}
	return nil
}

func (b *bench) formatAndCheck(path string) func() error {
	return func() error {
		for _, args := range [][]string{{"fmt", path}, {"check", knownFlag(), path}} {
			err := b.command("aicl", args...).Run()
			if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
				return err
			}
		}
		return nil
	}
}
