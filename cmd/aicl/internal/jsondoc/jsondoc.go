// Package jsondoc joins terms in JSON lines into one JSON document as they stream by.
package jsondoc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

const indentation = "  "

// A Writer takes lines as codec.AppendJSON writes them. It puts out a single
// term alone, and none or several as an array.
type Writer struct {
	out      *bufio.Writer
	indent   bool
	pending  []byte // the start of a line
	first    []byte // held back until it is known whether a second follows
	lines    int
	indented bytes.Buffer
}

// NewWriter returns a Writer whose document is compact, or indented by two spaces.
func NewWriter(out io.Writer, indent bool) *Writer {
	return &Writer{out: bufio.NewWriterSize(out, 32<<10), indent: indent}
}

// IsEmpty reports whether no line has come.
func (w *Writer) IsEmpty() bool { return w.lines == 0 }

func (w *Writer) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.pending = append(w.pending, part...)
		line, whole := bytes.CutSuffix(w.pending, []byte("\n"))
		if !whole {
			break
		}
		if err := w.add(line); err != nil {
			return 0, err
		}
		w.pending = w.pending[:0]
	}
	return len(p), nil
}

func (w *Writer) add(line []byte) error {
	switch w.lines++; w.lines {
	case 1:
		w.first = bytes.Clone(line)
		return nil
	case 2:
		if err := w.item("[", w.first); err != nil {
			return err
		}
	}
	return w.item(",", line)
}

func (w *Writer) item(separator string, line []byte) error {
	if bytes.HasPrefix(line, []byte("[")) {
		line = line[1 : len(line)-1] // a list comes in an array of its own
	}
	if w.indent {
		separator += "\n" + indentation
	}
	_, _ = w.out.WriteString(separator) // the next write repeats a failure
	return w.value(line, indentation)
}

func (w *Writer) value(text []byte, prefix string) error {
	if w.indent {
		w.indented.Reset()
		if err := json.Indent(&w.indented, text, prefix, indentation); err != nil {
			return err
		}
		text = w.indented.Bytes()
	}
	_, err := w.out.Write(text)
	return err
}

// Close ends the document.
func (w *Writer) Close() error {
	end := "]\n"
	switch {
	case w.lines == 0:
		end = "[]\n"
	case w.lines == 1:
		if err := w.value(w.first, ""); err != nil {
			return err
		}
		end = "\n"
	case w.indent:
		end = "\n]\n"
	}
	_, _ = w.out.WriteString(end) // Flush repeats a failure
	return w.out.Flush()
}
