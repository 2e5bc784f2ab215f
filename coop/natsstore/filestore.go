package natsstore

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/minio/highwayhash"
	"github.com/nats-io/nats-server/v2/server"
)

// This file reads and writes the files of nats-server's filestore.go. The server
// cannot be asked to check them: it cuts a block at the first bad record.
//
// A block is records, with numbers in little-endian:
//
//	length(4) seq(8) time(8) subject-length(2) subject [header-length(4) header] data checksum(8)
//
// The checksum leaves out the three lengths.
const (
	recordHead   = 22
	checksumSize = 8
	leastRecord  = recordHead + checksumSize
	hasHeaderBit = 1 << 31 // of the length
	tombstoneBit = 1 << 62 // of the seq: the record with that seq is deleted

	blockSuffix = ".blk"
	indexFile   = "index.db"
)

var le = binary.LittleEndian

// streamFiles are the files of one stream.
type streamFiles struct{ name, dir string }

func filesOf(folder, stream string) streamFiles {
	return streamFiles{stream, filepath.Join(folder, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams", stream)}
}

func (f streamFiles) path(name string) string { return filepath.Join(f.dir, "msgs", name) }

func (f streamFiles) blockPath(n int) string { return f.path(strconv.Itoa(n) + blockSuffix) }

// blocks returns the numbers of the blocks, in order.
func (f streamFiles) blocks() (numbers []int, err error) {
	entries, err := os.ReadDir(f.path(""))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		stem, isBlock := strings.CutSuffix(entry.Name(), blockSuffix)
		if n, err := strconv.Atoi(stem); isBlock && err == nil && strconv.Itoa(n) == stem {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

func newChecksum(key string) hash.Hash64 {
	sum := sha256.Sum256([]byte(key))
	h, _ := highwayhash.New64(sum[:]) // it fails only for a key of another size
	return h
}

// A block is the content of one file of records.
type block struct {
	path string
	last bool // of its stream
	data []byte
	sum  hash.Hash64
}

func (f streamFiles) newBlock(n int) block {
	return block{path: f.blockPath(n), sum: newChecksum(f.name + "-" + strconv.Itoa(n))}
}

// read yields the blocks in order. The data of one is valid until the next.
func (f streamFiles) read() iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		numbers, err := f.blocks()
		if err != nil {
			yield(block{}, err)
			return
		}
		var buffer bytes.Buffer
		for i, n := range numbers {
			b := f.newBlock(n)
			err := readInto(&buffer, b.path)
			b.data, b.last = buffer.Bytes(), i == len(numbers)-1
			if !yield(b, err) || err != nil {
				return
			}
		}
	}
}

func readInto(buffer *bytes.Buffer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	buffer.Reset()
	if info, err := file.Stat(); err == nil {
		buffer.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = buffer.ReadFrom(file)
	return errors.Join(err, file.Close())
}

type condition uint8

const (
	sound     condition = iota
	misframed           // whole but for a length, so the server cannot read it
	garbled             // the fields are guesses, if there are any
)

// A fileRecord is a record of a block, or the bytes between two.
type fileRecord struct {
	condition             condition
	offset                int
	raw                   []byte
	seq, time             uint64
	tombstone             bool
	subject, header, data []byte
}

// records yields all of the block's bytes, as records.
func (b block) records() iter.Seq[*fileRecord] {
	return func(yield func(*fileRecord) bool) {
		var r, next fileRecord
		for offset := 0; offset < len(b.data); offset += len(r.raw) {
			if !b.soundAt(offset, &r) {
				end := offset + 1
				for end < len(b.data) && !b.soundAt(end, &next) {
					end++
				}
				b.decode(b.data[offset:end], &r)
			}
			if r.offset = offset; !yield(&r) {
				return
			}
		}
	}
}

// declaredLength returns the length that the record at the start of rest has by
// its own account, or 0 if that cannot be.
func declaredLength(rest []byte) int {
	if len(rest) < leastRecord {
		return 0
	}
	if n := int(le.Uint32(rest) &^ hasHeaderBit); leastRecord <= n && n <= len(rest) {
		return n
	}
	return 0
}

func (b block) soundAt(offset int, r *fileRecord) bool {
	rest := b.data[offset:]
	n := declaredLength(rest)
	if n == 0 || n > leastRecord && !bytes.HasPrefix(rest[recordHead:], []byte("aicl.")) {
		return false
	}
	b.decode(rest[:n], r)
	return r.condition == sound
}

// decode takes raw for one record, whatever its length field says.
func (b block) decode(raw []byte, r *fileRecord) {
	*r = fileRecord{condition: garbled, raw: raw}
	if len(raw) < leastRecord {
		return
	}
	seq, body := le.Uint64(raw[4:]), raw[recordHead:len(raw)-checksumSize]
	r.seq, r.tombstone, r.time = seq&^tombstoneBit, seq&tombstoneBit != 0, le.Uint64(raw[12:])
	subjectLength := int(le.Uint16(raw[20:]))
	if subjectLength > len(body) {
		return
	}
	r.subject, r.data = body[:subjectLength], body[subjectLength:]
	framed := declaredLength(raw) == len(raw) && bytes.IndexByte(r.subject, 0) < 0
	if le.Uint32(raw)&hasHeaderBit != 0 && len(r.data) >= 4 {
		declared, rest := int(le.Uint32(r.data)), r.data[4:]
		end := bytes.Index(rest, []byte("\r\n\r\n"))
		if end < 0 {
			return
		}
		r.header, r.data = rest[:end+4], rest[end+4:]
		framed = framed && declared == len(r.header)
	}
	if b.checksum(raw, r) != le.Uint64(raw[len(raw)-checksumSize:]) {
		return
	}
	if r.condition = misframed; framed {
		r.condition = sound
	}
}

func (b block) checksum(head []byte, r *fileRecord) uint64 {
	b.sum.Reset()
	for _, part := range [...][]byte{head[4:20], r.subject, r.header, r.data} {
		b.sum.Write(part)
	}
	return b.sum.Sum64()
}

// encode appends r as a record of this block.
func (b block) encode(out []byte, r *fileRecord) []byte {
	start, length, seq := len(out), uint32(leastRecord+len(r.subject)+len(r.data)), r.seq
	if len(r.header) > 0 {
		length = (length + 4 + uint32(len(r.header))) | hasHeaderBit
	}
	if r.tombstone {
		seq |= tombstoneBit
	}
	out = le.AppendUint64(le.AppendUint64(le.AppendUint32(out, length), seq), r.time)
	out = append(le.AppendUint16(out, uint16(len(r.subject))), r.subject...)
	if len(r.header) > 0 {
		out = append(le.AppendUint32(out, uint32(len(r.header))), r.header...)
	}
	out = append(out, r.data...)
	return le.AppendUint64(out, b.checksum(out[start:], r))
}

// A streamIndex is what the server knew when it last stopped, or minutes before a kill.
type streamIndex struct {
	messages, lastSeq uint64
	lastChecksum      uint64            // of the last record
	subjects          map[string]uint64 // how many messages each had
}

// index reports false if there is none that can be trusted, which is no loss.
func (f streamFiles) index() (index streamIndex, ok bool) {
	const magic, version = 11, 4
	data, err := os.ReadFile(f.path(indexFile))
	end := len(data) - checksumSize
	if err != nil || end < 2+checksumSize || data[0] != magic || data[1] != version || f.checksum(data[:end]).Sum64() != le.Uint64(data[end:]) {
		return index, false
	}
	rest := bytes.NewBuffer(data[2:end])
	number := func() uint64 {
		n, _ := binary.ReadUvarint(rest) // the checksum vouches for it
		return n
	}
	state := [...]uint64{number(), number(), number(), number(), number(), number()} // messages, bytes, first seq and time, last seq and time
	index = streamIndex{state[0], state[4], le.Uint64(data[end-checksumSize:]), map[string]uint64{}}
	for n := number(); n > 0 && rest.Len() > 0; n-- {
		subject := string(rest.Next(int(number())))
		index.subjects[subject] = number()
		_, _ = number(), number() // its first and last block
	}
	return index, true
}

func (f streamFiles) checksum(data []byte) hash.Hash64 {
	sum := newChecksum(f.name)
	sum.Write(data)
	return sum
}

func (f streamFiles) settingsPaths() (settings, sum string) {
	return filepath.Join(f.dir, server.JetStreamMetaFile), filepath.Join(f.dir, server.JetStreamMetaFileSum)
}

func (f streamFiles) settingsSum(settings []byte) []byte {
	return hex.AppendEncode(nil, f.checksum(settings).Sum(nil))
}

// hasSettings reports whether the server will find the stream's configuration.
func (f streamFiles) hasSettings() (bool, error) {
	settingsPath, sumPath := f.settingsPaths()
	settings, settingsErr := os.ReadFile(settingsPath)
	sum, sumErr := os.ReadFile(sumPath)
	if err := errors.Join(settingsErr, sumErr); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return bytes.Equal(sum, f.settingsSum(settings)), nil
}
