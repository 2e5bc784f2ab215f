package bus

import (
	"strings"
	"testing"
	"weak"
)

func TestReadersShareTheParseOfAMessageOfAFewKilobytes(t *testing.T) {
	reads := sharedReads{large: map[uint64]weak.Pointer[largeRecord]{}}
	record := Record{Data: []byte(`(tell #a.1 @a>@b "` + strings.Repeat("x", 3000) + `")`)}
	one, other := reads.share(record), reads.share(record)
	first, err := one.entry()
	second, _ := other.entry()
	if err != nil || first.Message == second.Message || first.Message.Body[0] != second.Message.Body[0] {
		t.Errorf("want two messages with one body; the error is %v", err)
	}
}
