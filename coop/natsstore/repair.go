package natsstore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A RepairReport says what [Repair] found. It is zero for a folder that was whole.
type RepairReport struct {
	Findings []string // what is lost for good and what was wrong with the files, for people
	Kept     string   // the folder with the findings, and each changed file as it was
}

// Repair makes a folder for which [Open] returns [ErrDamaged] usable again. It
// keeps every message and blob that is whole; messages after a lost one move up.
// If it is interrupted, it can be run again. The folder must not be in use.
func Repair(ctx context.Context, dir string, opts FolderOptions) (report RepairReport, err error) {
	if !Exists(dir) {
		return report, fmt.Errorf("there is no store in %s", dir)
	}
	folder, err := lockFolder(ctx, dir, opts.Holder)
	if err != nil {
		return report, err
	}
	if report, err = repairLocked(ctx, folder); err != nil || report.Kept == "" {
		return report, errors.Join(err, folder.unlock())
	}
	s, err := openLocked(ctx, folder, opts) // to prove it, and to count the blobs
	if err != nil {
		return report, err
	}
	return report, s.Close()
}

func repairLocked(ctx context.Context, folder *folder) (report RepairReport, err error) {
	made, formatErr := folder.checkFormat()
	if errors.Is(formatErr, ErrNewerFormat) {
		return report, formatErr
	}
	found, err := surveyFolder(ctx, folder.dir, made, false)
	switch {
	case err != nil:
		return report, err
	case formatErr != nil && !found.log.settings: // nothing says that the folder is ours
		return report, formatErr
	case formatErr != nil:
		found.faults = append(found.faults, "the file "+formatFile+" is damaged")
	case found.err() == nil:
		return report, nil
	}
	r := repair{survey: found}
	if r.kept, err = os.MkdirTemp(folder.dir, "damaged-"+time.Now().UTC().Format("20060102-")); err == nil {
		report = RepairReport{found.findings(), r.kept}
		err = r.run(ctx)
	}
	if err != nil {
		return report, fmt.Errorf("repairing the store in %s: %w", folder.dir, err)
	}
	return report, nil
}

type repair struct {
	*survey
	kept string
}

// run replaces the ledger last, so that until then the folder counts as damaged.
func (r repair) run(ctx context.Context) error {
	steps := []func() error{
		func() error {
			return writeDurably(filepath.Join(r.kept, "findings"), []byte(strings.Join(r.findings(), "\n")+"\n"))
		},
		func() error { return r.mendStream(&r.log.streamSurvey, logConfig(), r.renumber()) },
		func() error { return r.mendStream(&r.blobs.streamSurvey, blobConfig(), r.ofWholeBlob) },
		r.keepSeqs,
		func() error { return r.replace(filepath.Join(r.dir, formatFile), []byte(strconv.Itoa(format)+"\n")) },
		func() error {
			mended, err := surveyFolder(ctx, r.dir, true, false)
			if err != nil {
				return err
			}
			return r.replace(filepath.Join(r.dir, ledgerFile), mended.baseline().encode(nil))
		},
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// mendStream writes the blocks anew from the records that keep allows, and may change.
func (r repair) mendStream(stream *streamSurvey, config jetstream.StreamConfig, keep func(*fileRecord) bool) error {
	if err := r.replace(stream.path(indexFile), nil); err != nil { // the server makes another
		return err
	}
	var mended []byte
	for b, err := range stream.read() {
		if err != nil {
			return err
		}
		mended = mended[:0]
		for record := range b.records() {
			if record.condition != garbled && (record.tombstone || keep(record)) {
				mended = b.encode(mended, record)
			}
		}
		if err := r.replace(b.path, mended); err != nil {
			return err
		}
	}
	if stream.settings {
		return nil
	}
	settings, err := json.Marshal(struct {
		Created time.Time
		jetstream.StreamConfig
	}{time.Now().UTC(), config})
	if err != nil {
		return err
	}
	settingsPath, sumPath := stream.settingsPaths()
	return errors.Join(r.replace(settingsPath, settings), r.replace(sumPath, stream.settingsSum(settings)))
}

// renumber returns what mendStream needs for the log. A deleted record has both
// a later marker and a tombstone; where damage took one, the record goes.
func (r repair) renumber() func(*fileRecord) bool {
	lengths := map[*convSurvey]uint64{}
	return func(record *fileRecord) bool {
		c := r.log.conv(record.subject)
		epoch, n := place(record)
		if replaced, buried := epoch < c.epoch, r.log.buried.Exists(record.seq); replaced || buried {
			return replaced && buried
		}
		if n > 0 {
			lengths[c]++
			_, start, end := headerNumber(record.header, positionField)
			record.header = slices.Concat(record.header[:start], strconv.AppendUint(nil, lengths[c], 10), record.header[end:])
		}
		return true
	}
}

func (r repair) ofWholeBlob(record *fileRecord) bool {
	hash, _, _ := blobPart(string(record.subject))
	return r.blobs.whole[hash] || r.blobs.buried.Exists(record.seq)
}

// keepSeqs ends the log with a tombstone, as the server would, so that the seqs
// of lost records are not given out again: an inbox that has seen them would
// skip what came next.
func (r repair) keepSeqs() error {
	if r.log.acknowledged <= r.log.lastSeq {
		return nil
	}
	numbers, err := r.log.blocks()
	if err != nil {
		return err
	}
	b := r.log.newBlock(slices.Max(append(numbers, 0)) + 1)
	return writeDurably(b.path, b.encode(nil, &fileRecord{seq: r.log.acknowledged, time: uint64(time.Now().UnixNano()), tombstone: true}))
}

// replace gives a file new content, or removes it if that is empty, once a copy is safe.
func (r repair) replace(path string, content []byte) error {
	switch old, err := os.ReadFile(path); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case bytes.Equal(old, content):
		return nil
	case err == nil:
		if err := writeDurably(filepath.Join(r.kept, r.relative(path)), old); err != nil {
			return err
		}
	}
	if len(content) == 0 {
		return os.Remove(path)
	}
	return writeDurably(path, content)
}

// writeDurably leaves the old content or the new, whenever the machine stops.
func writeDurably(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "repair-")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	if parent, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = parent.Sync(), parent.Close() // not every system syncs a folder
	}
	return nil
}
