package codec_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
)

// BenchmarkRead is for profiling. "make bench" gives the ratios.
func BenchmarkRead(b *testing.B) {
	var terms []ast.Term
	for m := range corpus.Messages(corpus.ASCII) {
		if terms = append(terms, m.Form()); len(terms) == 5000 {
			break
		}
	}
	measure := func(name string, read func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				read(b)
			}
			b.ReportMetric(float64(b.N*len(terms))/b.Elapsed().Seconds(), "messages/s")
		})
	}
	for _, encoding := range []codec.Encoding{codec.EncodingText, codec.EncodingDense, codec.EncodingCBOR, codec.EncodingJSON} {
		var pieces [][]byte
		for _, term := range terms {
			piece, _ := encoders[encoding](nil, term)
			pieces = append(pieces, piece)
		}
		data := bytes.Join(pieces, nil)
		measure(string(encoding), func(b *testing.B) {
			for _, err := range codec.NewReader(bytes.NewReader(data), codec.From(encoding)).Terms() {
				if err != nil {
					b.Fatal(err)
				}
			}
		})
		if encoding == codec.EncodingJSON {
			measure("encoding-json", func(b *testing.B) {
				for _, piece := range pieces {
					if err := json.Unmarshal(piece, new(any)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
