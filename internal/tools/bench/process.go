package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
)

const megabyte = 1e6

// writeLog writes the corpus as canonical text, until it has at least size bytes.
func writeLog(path, preamble string, size int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	_, _ = out.WriteString(preamble) // Flush reports a failure
	for m := range corpus.Messages(corpus.ASCII) {
		n, _ := fmt.Fprintln(out, codec.Sprint(m.Form()))
		if size -= n; size <= 0 || n == 0 {
			break
		}
	}
	return errors.Join(out.Flush(), file.Close())
}

func knownFlag() string { return "--known=" + strings.Join(corpus.Known(), ",") }

func (b *bench) memory() error {
	large, medium, words := b.path("100MB.aicl"), b.path("10MB.aicl"), b.path("words.aicl")
	if err := errors.Join(writeLog(large, "", 100*megabyte), writeLog(medium, corpus.Preamble, 10*megabyte), os.WriteFile(words, []byte(corpus.Vocabulary), 0o600)); err != nil {
		return err
	}
	for _, call := range []string{"fmt", "dense", "hash", "json --lines", "cbor"} {
		if err := b.peak(call+" on 100 MB", 48, append(strings.Fields(call), large)...); err != nil {
			return err
		}
	}
	return errors.Join(b.peak("check on 10 MB", 100, "check", knownFlag(), medium),
		b.peak("check on 10 MB, with types and rules", 130, "check", "--vocab", words, medium))
}

func (b *bench) peak(what string, limit float64, args ...string) error {
	command := b.command("aicl", args...)
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	bytes, err := peakMemory(command.ProcessState)
	if err != nil {
		return err
	}
	b.atMost(what, float64(bytes)/megabyte, limit, " MB", "")
	return nil
}

func (b *bench) startup() error {
	log := b.path("one.aicl")
	if err := writeLog(log, "", 1); err != nil {
		return err
	}
	times, err := fastest(200, func() error { return b.command("idle").Run() }, func() error { return b.command("aicl", "fmt", log).Run() })
	if err != nil {
		return err
	}
	b.atMost("fmt on one message, over a program that does nothing", times[1].Seconds()/times[0].Seconds(), 10, "×", fmt.Sprintf("%v and %v", times[1], times[0]))
	return nil
}
