package codec

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"unicode"

	"github.com/fxamacker/cbor/v2"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// The major types and the special heads of RFC 8949, section 3.
const (
	majorBytes = 2
	majorText  = 3
	majorArray = 4
	majorMap   = 5
	majorTag   = 6

	argumentFollows = 24 // to 27, in 1, 2, 4 or 8 bytes
	indefinite      = 31
	breakCode       = 0xff
)

var cborCutShort = &fault{CodeIncomplete, "the CBOR ends in the middle of an item", "it was cut off; get the rest"}

// A cborFramer finds where an item ends by its heads alone. The library limits
// each array but not their sum, and scans a stream again after every read.
type cborFramer struct {
	window
	pending []int // items that each open container still lacks; below zero if a break ends it
	maps    int   // in the item. Each is a token at least, and costs the library far more than other values.
}

// frame returns the size of the item at the mark, and holds all of it.
func (f *cborFramer) frame() (size int, problem *fault) {
	f.pending, f.maps = append(f.pending[:0], 1), 0
	for count := 0; len(f.pending) > 0; count++ {
		if !f.has(size + 1) {
			return 0, cborCutShort
		}
		last := len(f.pending) - 1
		if f.held()[size] == breakCode && f.pending[last] < 0 {
			size, f.pending[last] = size+1, 0
		} else {
			if f.pending[last]--; f.pending[last] < -2*MaxTermTokens {
				return 0, tooManyTokens
			}
			if size, problem = f.item(size); problem != nil {
				return 0, problem
			}
		}
		for len(f.pending) > 0 && f.pending[len(f.pending)-1] == 0 {
			f.pending = f.pending[:len(f.pending)-1]
		}
		switch {
		case len(f.pending) > maxModelDepth+2:
			return 0, tooDeep
		case count > 2*maxModelValues || f.maps > MaxTermTokens:
			return 0, tooManyTokens
		}
	}
	return size, nil
}

// item passes the head at offset and a string's content, and opens a container.
func (f *cborFramer) item(offset int) (next int, problem *fault) {
	major, info := f.held()[offset]>>5, f.held()[offset]&0x1f
	next, argument := offset+1, uint64(info)
	if major == majorMap {
		f.maps++
	}
	switch {
	case info == indefinite && major >= majorBytes && major <= majorMap:
		f.pending = append(f.pending, -1)
		return next, nil
	case info > argumentFollows+3:
		return 0, notCBOR("an item has a head that does not exist")
	case info >= argumentFollows:
		if next, argument = next+1<<(info-argumentFollows), 0; !f.has(next) {
			return 0, cborCutShort
		}
		for _, b := range f.held()[offset+1 : next] {
			argument = argument<<8 | uint64(b)
		}
	}
	switch major {
	case majorBytes, majorText:
		if argument > MaxTermBytes || next+int(argument) > maxModelBytes {
			return 0, tooLarge
		}
		if next += int(argument); !f.has(next) {
			return 0, cborCutShort
		}
	case majorArray, majorMap:
		if argument > MaxTermTokens {
			return 0, tooManyTokens
		}
		f.pending = append(f.pending, int(argument)*int(major-majorArray+1))
	case majorTag:
		f.pending = append(f.pending, 1)
	}
	return next, nil
}

// isHex reports whether CBOR is spelt in hex. A few bytes may be both: they are
// bytes if they are exactly one item, and else hex if that is well formed.
func isHex(input *bufio.Reader) bool {
	const unmistakable = 16
	digitsOf := func(start []byte) []byte { return bytes.Join(bytes.Fields(start), nil) }
	allHex := func(digits []byte) bool { return len(bytes.Trim(digits, "0123456789abcdefABCDEF")) == 0 }
	start := peek(input, func(start []byte) bool {
		digits := digitsOf(start)
		return len(digits) < unmistakable && allHex(digits)
	})
	digits := digitsOf(start)
	if len(digits) >= unmistakable {
		return allHex(digits[:unmistakable])
	}
	if cbor.Wellformed(start) == nil {
		return false
	}
	data, err := hex.AppendDecode(nil, digits)
	for len(data) > 0 && err == nil {
		data, err = cbor.UnmarshalFirst(data, new(cbor.RawMessage))
	}
	return len(digits) > 0 && err == nil
}

func hexReader(input io.Reader) io.Reader {
	return hex.NewDecoder(transform.NewReader(input, runes.Remove(runes.Predicate(unicode.IsSpace))))
}

// explainHex returns the fault behind a failure of hexReader, or nil if it was not the input's.
func explainHex(err error) *fault {
	if bad, ok := errors.AsType[hex.InvalidByteError](err); ok {
		return syntaxFault("hex has the digits 0 to 9 and a to f", "the hex of the CBOR has the character %q", string(rune(bad)))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return cborCutShort
	}
	return nil
}
