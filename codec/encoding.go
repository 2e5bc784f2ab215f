package codec

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Encoding is a way in which input is spelt.
type Encoding string

// The encodings.
const (
	EncodingAuto  Encoding = ""      // by the file's extension, or else by its content
	EncodingText  Encoding = "text"  // readable or dense, decided for each top-level term
	EncodingDense Encoding = "dense" // dense throughout
	EncodingJSON  Encoding = "json"  // one value or several; an array is a run of terms
	EncodingCBOR  Encoding = "cbor"  // a sequence, as bytes or in hex
)

// ParseEncoding returns the encoding with the given name.
func ParseEncoding(name string) (Encoding, error) {
	switch encoding := Encoding(name); encoding {
	case EncodingAuto, EncodingText, EncodingDense, EncodingJSON, EncodingCBOR:
		return encoding, nil
	}
	return "", fmt.Errorf("there is no encoding %q; use text, dense, json or cbor", name)
}

// UTF8 returns r's text without its byte-order mark, and converted if that mark is UTF-16's.
func UTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

func encodingOfName(file string) Encoding {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".aicl":
		return EncodingText
	case ".kd":
		return EncodingDense
	case ".json", ".jsonl", ".ndjson":
		return EncodingJSON
	case ".cbor":
		return EncodingCBOR
	}
	return EncodingAuto
}

const sniffSize = 4096

// peek returns the start of the input, and waits for more only while undecided holds.
func peek(input *bufio.Reader, undecided func(start []byte) bool) []byte {
	for size := 1; ; size = input.Buffered() + 1 {
		_, err := input.Peek(size)
		start, _ := input.Peek(min(input.Buffered(), sniffSize))
		if err != nil || len(start) == sniffSize || !undecided(start) {
			return start
		}
	}
}

// startsAsCBOR reports whether first opens an array, a map or a simple value. No UTF-8 text starts so.
func startsAsCBOR(first byte) bool {
	return (0x80 <= first && first <= 0xbf) || (0xf4 <= first && first <= 0xfb)
}

var (
	// JSON shows itself by a colon or a comma after its first scalar. In text, {"a" :b} is a map.
	jsonStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^(```.*\\s+)?" + `[\[{][\[\]{\s]*("(\\.|[^"\\])*"(:|\s+:\W|[\s\]]*,)|(-?\d[\d.eE+-]*|true|false|null)?[\s\]]*,)`)
	})
	// The hex of a CBOR map with one of the model's members, perhaps inside arrays.
	hexStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i)(8[1-9a-f]\s*)*a[1-4]\s*6[13][0-9a-f\s]{6,}$`)
	})
)

// sniff tells the encoding of text from its start.
func sniff(input *bufio.Reader) Encoding {
	start := bytes.TrimSpace(peek(input, func(start []byte) bool {
		start = bytes.TrimSpace(start)
		return len(start) == 0 || (bytes.IndexByte([]byte("[{`aA8"), start[0]) >= 0 && !bytes.ContainsAny(start, "(,;"))
	}))
	switch {
	case len(start) == 0 || start[0] == '(' || start[0] == ';':
		return EncodingText
	case jsonStart().Match(start):
		return EncodingJSON
	case hexStart().Match(start):
		return EncodingCBOR
	}
	return EncodingText
}
