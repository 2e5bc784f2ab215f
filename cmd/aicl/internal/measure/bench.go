package measure

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/aicl-go/aicl/diag"
)

// A Bench compares dialogues in English with the same in AICL.
type Bench struct {
	Cases []Row `json:"cases"`
	Total Row   `json:"total"`
}

// A Row is the tokens of one case, or of all. Without a codebook, Packed equals Dense.
type Row struct {
	Name     string `json:"name,omitempty"`
	NL       int    `json:"nl"`
	Readable int    `json:"readable"`
	Dense    int    `json:"dense"`
	Packed   int    `json:"packed"`
	Draft    int    `json:"draft"`
	JSON     int    `json:"json"`
}

func (r *Row) columns() map[Encoding]*int {
	return map[Encoding]*int{Readable: &r.Readable, Dense: &r.Dense, Packed: &r.Packed, JSON: &r.JSON}
}

// Tokens returns the row's figure for one of [Meter.Columns].
func (r *Row) Tokens(encoding Encoding) int {
	if encoding == Draft {
		return r.Draft
	}
	return *r.columns()[encoding]
}

// Columns returns what a bench shows beside English, in order.
func (m Meter) Columns() []Encoding {
	if m.Packer == nil {
		return []Encoding{Readable, Dense, Draft, JSON}
	}
	return []Encoding{Readable, Dense, Packed, Draft, JSON}
}

// Bench measures the cases in dir, in the order of their names, and passes warn the readers' warnings.
// Its error names every case that is at fault.
func (m Meter) Bench(dir string, warn func(diag.Diagnostic)) (Bench, error) {
	names, err := caseNames(dir)
	if err != nil {
		return Bench{}, err
	}
	var bench Bench
	var faults diag.List
	for _, name := range names {
		row, err := m.benchCase(filepath.Join(dir, name), warn)
		if list, ok := errors.AsType[diag.List](err); ok {
			faults = append(faults, list...)
		} else if err != nil {
			faults = append(faults, diag.Diagnostic{Level: diag.Error, Code: codeBadCase, Text: diag.Printable(err.Error())})
		}
		row.Name = name
		bench.Cases = append(bench.Cases, row)
		bench.Total.NL += row.NL
		bench.Total.Draft += row.Draft
		for encoding, total := range bench.Total.columns() {
			*total += row.Tokens(encoding)
		}
	}
	if faults != nil {
		return Bench{}, faults
	}
	return bench, nil
}

func (m Meter) benchCase(dir string, warn func(diag.Diagnostic)) (row Row, err error) {
	c, err := m.readCase(dir, warn)
	if err != nil {
		return row, err
	}
	row.NL = m.Tokenizer.Count(c.english)
	for _, encoding := range []Encoding{Readable, Dense, Packed, JSON} {
		if *row.columns()[encoding], err = m.countLines(c, encoding); err != nil {
			return row, fmt.Errorf("writing %s as %s: %w", dir, encoding, c.locate(err))
		}
	}
	drafts, err := m.drafts(c.terms)
	if err != nil {
		return row, fmt.Errorf("writing %s as drafts: %w", dir, c.locate(err))
	}
	row.Draft = m.Tokenizer.Count(drafts)
	return row, nil
}

func (m Meter) countLines(c dialogue, encoding Encoding) (tokens int, err error) {
	var text []byte
	for i, term := range c.terms {
		if i > 0 {
			text = append(text, '\n')
		}
		if text, err = m.encode(text, term, encoding); err != nil {
			return 0, err
		}
	}
	return m.Tokenizer.Count(string(text)), nil
}
