package inspect

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"
)

const (
	textsPerBlock = 128
	cachedBlocks  = 8
)

// A textList is a list of strings that only grows. The lines of a log repeat
// each other, so it compresses them a block at a time.
type textList struct {
	blocks  [][]byte
	tail    block // the strings past the last full block
	scratch []byte
	cache   [cachedBlocks]struct {
		number int // from 1
		block
	}
}

// A block is strings, each after its length.
type block struct {
	data   []byte
	starts []int
}

func (t *textList) add(text string) {
	t.tail.starts = append(t.tail.starts, len(t.tail.data))
	t.tail.data = append(binary.AppendUvarint(t.tail.data, uint64(len(text))), text...)
	if len(t.tail.starts) == textsPerBlock {
		t.scratch = s2.Encode(t.scratch[:cap(t.scratch)], t.tail.data)
		t.blocks = append(t.blocks, slices.Clone(t.scratch))
		t.tail = block{t.tail.data[:0], t.tail.starts[:0]}
	}
}

// at returns string i, from 0.
func (t *textList) at(i int) string {
	b := t.block(i / textsPerBlock)
	from, to := b.bounds(b.starts[i%textsPerBlock])
	return string(b.data[from:to])
}

func (t *textList) block(i int) *block {
	if i == len(t.blocks) {
		return &t.tail
	}
	slot := &t.cache[i%cachedBlocks]
	if slot.number != i+1 {
		data, err := s2.Decode(slot.data[:cap(slot.data)], t.blocks[i])
		if err != nil {
			panic(err) // add encoded it
		}
		slot.number, slot.block = i+1, block{data, slot.starts[:0]}
		for start := 0; start < len(data); _, start = slot.bounds(start) {
			slot.starts = append(slot.starts, start)
		}
	}
	return &slot.block
}

// bounds returns where the string lies whose length stands at start.
func (b *block) bounds(start int) (from, to int) {
	size, width := binary.Uvarint(b.data[start:])
	return start + width, start + width + int(size)
}
