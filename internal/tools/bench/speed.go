package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

const corpusMessages = 20_000

// encode returns the first n messages of the corpus, each with end after it.
func encode(script corpus.Script, n int, encoder func([]byte, ast.Term) ([]byte, error), end string) []byte {
	var data []byte
	for m := range corpus.Messages(script) {
		if n--; n < 0 {
			break
		}
		data, _ = encoder(data, m.Form()) // the corpus's test shows that it can be written
		data = append(data, end...)
	}
	return data
}

func readEach(data []byte, encoding codec.Encoding, use func(ast.Term) error) error {
	for term, err := range codec.NewReader(bytes.NewReader(data), codec.From(encoding)).Terms() {
		if err == nil {
			err = use(term)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func reading(data []byte, encoding codec.Encoding) func() error {
	return func() error { return readEach(data, encoding, func(ast.Term) error { return nil }) }
}

func checking(data []byte, opts validate.Options) func() error {
	return func() error {
		log := validate.New(opts)
		return readEach(data, codec.EncodingText, func(term ast.Term) error {
			if findings := log.AddTerm(term); len(findings) > 0 {
				return findings
			}
			return nil
		})
	}
}

func baseline(lines []byte) func() error {
	return func() error {
		for line := range bytes.Lines(lines) {
			var value any
			if err := json.Unmarshal(line, &value); err != nil {
				return err
			}
		}
		return nil
	}
}

func (b *bench) speed() error {
	text := encode(corpus.ASCII, corpusMessages, codec.AppendText, "\n")
	cjk := encode(corpus.CJK, corpusMessages, codec.AppendText, "\n")
	lines := encode(corpus.ASCII, corpusMessages, codec.AppendJSON, "\n")
	words, err := vocab.Parse(corpus.Vocabulary)
	if err != nil {
		return err
	}
	rows := []struct {
		what   string
		target float64
		job    func() error
	}{
		{"reading readable text", 1. / 2, reading(text, codec.EncodingText)},
		{"reading dense text", 1. / 2, reading(encode(corpus.ASCII, corpusMessages, codec.AppendDense, "\n"), codec.EncodingText)},
		{"reading JSON", 1. / 3, reading(lines, codec.EncodingJSON)},
		{"reading CBOR", 1. / 3, reading(encode(corpus.ASCII, corpusMessages, codec.AppendCBOR, ""), codec.EncodingCBOR)},
		{"reading and checking", 0.45, checking(text, validate.Options{Known: corpus.Known()})},
		{"reading and checking, with types and rules", 0.35, checking(append([]byte(corpus.Preamble), text...), validate.Options{Vocabulary: words})},
	}
	jobs := []func() error{baseline(lines), reading(cjk, codec.EncodingText)}
	for _, row := range rows {
		jobs = append(jobs, row.job)
	}
	times, err := fastest(9, jobs...)
	if err != nil {
		return err
	}
	rate := func(took time.Duration) string { return fmt.Sprintf("%.0f messages/s", corpusMessages/took.Seconds()) }
	fmt.Fprintf(b.table, "encoding/json into any (%d bytes of text a message)\t1.00×\t\t\t%s\n", len(text)/corpusMessages, rate(times[0]))
	for i, row := range rows {
		b.atLeast(row.what, times[0].Seconds()/times[i+2].Seconds(), row.target, "×", rate(times[i+2]))
	}
	b.atMost("CJK strings, time per byte over ASCII", times[1].Seconds()/float64(len(cjk))/(times[2].Seconds()/float64(len(text))), 2, "×", "")
	if err := b.onlyStrings(); err != nil {
		return err
	}
	return b.printing(text)
}

// onlyStrings is the worst case for CJK: messages that are nearly all one string.
func (b *bench) onlyStrings() error {
	log := func(word string) []byte {
		return bytes.Repeat(fmt.Appendf(nil, "(tell #a.1 @a>@b (nl x \"%s\"))\n", bytes.Repeat([]byte(word), 100)), 3000)
	}
	times, err := fastest(9, reading(log("weather in Tokyo. "), codec.EncodingText), reading(log("東京の天気。"), codec.EncodingText))
	if err != nil {
		return err
	}
	b.atMost("the same for messages that are one long string", times[1].Seconds()/times[0].Seconds(), 2, "×", "")
	return nil
}

func (b *bench) printing(text []byte) error {
	terms, err := codec.Parse(string(text))
	var line []byte
	allocations := testing.AllocsPerRun(3, func() {
		for i := 0; i < len(terms) && err == nil; i++ {
			line, err = codec.AppendText(line[:0], terms[i])
		}
	})
	b.atMost("printing canonical text, allocations a message", allocations/corpusMessages, 1, "", "")
	return err
}
