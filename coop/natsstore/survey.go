package natsstore

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nats-io/nats-server/v2/server/avl"
)

// sealedBytes is the size from which blobs that were not touched since a clean
// stop are checked as they are read, and not at each opening.
const sealedBytes = 128 << 20

// A survey is what a folder's files hold, read before a server may change them.
type survey struct {
	dir      string
	tally    tally
	hasTally bool
	log      logSurvey
	blobs    blobSurvey
	losses   []string // what is missing, for people
	faults   []string // and what is wrong with the files
}

// A streamSurvey is what the log and the blobs have in common.
type streamSurvey struct {
	streamFiles
	settings     bool
	present      avl.SequenceSet // records without a tombstone
	buried       avl.SequenceSet // seqs with one
	lastSeq      uint64
	lastChecksum uint64
	torn         string // an end that a kill can leave, and no fault if nothing is missing
}

// surveyFolder reads every record. Made says that the streams were made, and
// quick allows for sealedBytes.
func surveyFolder(ctx context.Context, dir string, made, quick bool) (*survey, error) {
	s := &survey{dir: dir}
	s.tally, s.hasTally = readTally(dir)
	s.log.streamFiles, s.blobs.streamFiles = filesOf(dir, logStream), filesOf(dir, blobStream)
	if err := s.surveyLog(ctx); err != nil {
		return nil, err
	}
	if sum, size := fingerprint(s.blobs.streamFiles); quick && size > sealedBytes && sum == s.tally.Sealed && s.counted() {
		_, s.blobs.skipped = s.blobs.index() // without it the server would read, and cut, every block
	}
	if err := s.surveyBlobs(ctx); err != nil {
		return nil, err
	}
	for _, stream := range s.streams() {
		var err error
		if stream.settings, err = stream.hasSettings(); err != nil {
			return nil, err
		}
		if !stream.settings && (made || s.log.lastSeq+s.blobs.lastSeq > 0) {
			s.faults = append(s.faults, fmt.Sprintf("the settings in %s are damaged or missing", s.relative(stream.dir)))
		}
		if stream.torn != "" && len(s.losses) > 0 {
			s.faults = append(s.faults, stream.torn)
		}
	}
	return s, nil
}

func (s *survey) streams() []*streamSurvey {
	return []*streamSurvey{&s.log.streamSurvey, &s.blobs.streamSurvey}
}

func (s *survey) relative(path string) string {
	if short, err := filepath.Rel(s.dir, path); err == nil {
		return short
	}
	return path
}

// walk notes the faults of a stream's blocks, and passes on all but tombstones.
func (s *survey) walk(ctx context.Context, stream *streamSurvey, visit func(*fileRecord)) error {
	for b, err := range stream.read() {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		for r := range b.records() {
			if r.condition != sound {
				s.noteFault(stream, b, r)
			}
			if r.condition == garbled {
				visit(r)
				continue
			}
			stream.lastSeq, stream.lastChecksum = max(stream.lastSeq, r.seq), le.Uint64(r.raw[len(r.raw)-checksumSize:])
			if r.tombstone {
				stream.present.Delete(r.seq)
				stream.buried.Insert(r.seq)
				continue
			}
			stream.present.Insert(r.seq)
			visit(r)
		}
	}
	return nil
}

func (s *survey) noteFault(stream *streamSurvey, b block, r *fileRecord) {
	atEnd := b.last && r.offset+len(r.raw) == len(b.data)
	if atEnd && r.condition == garbled && declaredLength(r.raw) == 0 {
		stream.torn = fmt.Sprintf("%s is cut short or unreadable from byte %d", s.relative(b.path), r.offset)
		return
	}
	s.faults = append(s.faults, fmt.Sprintf("%s fails its checksum in the %d bytes from byte %d", s.relative(b.path), len(r.raw), r.offset))
}

// counted reports whether the ledger allows for every deletion.
func (s *survey) counted() bool { return s.log.lastMarker <= s.tally.Marker }

// baseline is the tally of the folder as it is, but for its blobs.
func (s *survey) baseline() tally {
	seq := max(s.log.lastSeq, s.log.acknowledged)
	return tally{Seq: seq, Marker: s.log.lastMarker, Removed: seq - s.log.live()}
}

func (s *survey) findings() []string {
	return slices.Concat(s.losses, s.faults)
}

// err returns nil if the folder is whole.
func (s *survey) err() error {
	const most = 10
	if len(s.losses)+len(s.faults) == 0 {
		return nil
	}
	var text strings.Builder
	for _, findings := range [][]string{s.losses, s.faults} {
		for _, finding := range findings[:min(len(findings), most)] {
			text.WriteString("\n  " + finding)
		}
		if len(findings) > most {
			fmt.Fprintf(&text, "\n  and %d more of the kind", len(findings)-most)
		}
	}
	return fmt.Errorf("the store in %s is %w, and was left as it is:%s\nrestore it from a backup, or keep what is whole with `aicl log --repair --dir %[1]s`", s.dir, ErrDamaged, text.String())
}

// headerNumber returns the value of a header, and where it stands.
func headerNumber(header []byte, field string) (n uint64, start, end int) {
	at := bytes.Index(header, []byte(field))
	if at < 0 {
		return 0, 0, 0
	}
	start = at + len(field)
	for end = start; end < len(header) && '0' <= header[end] && header[end] <= '9'; end++ {
		n = 10*n + uint64(header[end]-'0')
	}
	return n, start, end
}
