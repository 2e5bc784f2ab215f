package natsstore

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/aicl-go/aicl/coop/bus"
)

// A blobSurvey may count a blob that is deleted: the server replaces a record
// without a tombstone. So it shows a loss, and never what is there.
type blobSurvey struct {
	streamSurvey
	skipped bool
	whole   map[bus.BlobHash]bool // false for one with a size and too few chunks
}

func (s *survey) surveyBlobs(ctx context.Context) error {
	b := &s.blobs
	if b.skipped {
		return nil
	}
	type part struct {
		subject string
		seq     uint64
		size    int
	}
	var parts []part
	lost := map[bus.BlobHash]bool{}
	err := s.walk(ctx, &b.streamSurvey, func(r *fileRecord) {
		p := part{subject: string(r.subject), seq: r.seq}
		hash, name, _ := blobPart(p.subject)
		if r.condition == garbled {
			lost[hash] = hash.Check() == nil
			return
		}
		if name == sizeToken {
			p.size, _ = strconv.Atoi(string(r.data))
		}
		parts = append(parts, p)
	})
	if err != nil {
		return err
	}
	sizes := map[string]int{} // by subject
	for _, p := range parts {
		if b.present.Exists(p.seq) {
			sizes[p.subject] = p.size
		}
	}
	b.whole = map[bus.BlobHash]bool{}
	for subject, size := range sizes {
		if hash, name, _ := blobPart(subject); name == sizeToken {
			whole := true
			for i := 0; whole && i*chunkBytes < size; i++ {
				_, whole = sizes[blobSubject(hash, strconv.Itoa(i))]
			}
			b.whole[hash] = whole
		}
	}
	return s.reportBlobs(lost, uint64(len(sizes)))
}

func (b *blobSurvey) count() (n uint64) {
	for _, whole := range b.whole {
		if whole {
			n++
		}
	}
	return n
}

// reportBlobs is given the blobs that garbled records name, and how many parts are left.
func (s *survey) reportBlobs(lost map[bus.BlobHash]bool, parts uint64) error {
	b, found := &s.blobs, s.blobs.count()
	counted, missing := s.hasTally && s.counted(), uint64(0)
	if counted {
		if missing = s.tally.Blobs - min(s.tally.Blobs, found); s.tally.BlobSeq > b.lastSeq {
			missing = max(missing, 1) // a cut that takes tombstones too brings deleted blobs back
		}
	} else if index, ok := b.index(); ok && (s.log.lastMarker == 0 || index.lastChecksum == b.lastChecksum) && index.messages > parts {
		missing = 1 // or more
	}
	if missing == 0 && (counted || found == uint64(len(b.whole))) {
		return nil
	}
	named, err := s.namedBlobs()
	if err != nil {
		return err
	}
	if missing == 0 {
		clear(lost) // a put may have been cut short
	}
	for hash := range named {
		_, hasSize := b.whole[hash]
		lost[hash] = hasSize || missing > 0
	}
	for hash := range b.whole {
		lost[hash] = lost[hash] || missing > 0
	}
	for _, hash := range slices.Sorted(maps.Keys(lost)) {
		if !lost[hash] || b.whole[hash] {
			continue
		}
		loss := fmt.Sprintf("the blob %s is lost", hash)
		if conv, ok := named[hash]; ok {
			loss += fmt.Sprintf(", which %q names", conv)
		}
		s.losses, missing = append(s.losses, loss), missing-min(missing, 1)
	}
	if missing > 0 {
		s.losses = append(s.losses, fmt.Sprintf("the blobs have lost at least %d that no message names", missing))
	}
	return nil
}

var blobTerm = regexp.MustCompile(`\(blob (sha256:[0-9a-f]{64})`)

// namedBlobs returns the blobs that messages name, each with one conversation that does.
func (s *survey) namedBlobs() (map[bus.BlobHash]bus.Conv, error) {
	named := map[bus.BlobHash]bus.Conv{}
	for b, err := range s.log.read() {
		if err != nil {
			return nil, err
		}
		for r := range b.records() {
			if r.condition == garbled || r.tombstone || r.seq < s.log.conv(r.subject).epoch {
				continue
			}
			for _, match := range blobTerm.FindAllSubmatch(r.data, -1) {
				named[bus.BlobHash(match[1])] = convOf(string(r.subject))
			}
		}
	}
	return named, nil
}
