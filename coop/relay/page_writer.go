package relay

import (
	"bytes"
	"io"
	"iter"
	"net/http"
	"unicode/utf8"
)

// pieceBytes is how much of a message is copied at once, so a slow client holds little memory of its own.
const pieceBytes = 16 << 10

// pieces cuts text between characters.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end := min(len(text), pieceBytes)
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}

// A pageWriter writes {"LIST":[…],…} an item at a time. It writes nothing before the first.
type pageWriter struct {
	w           http.ResponseWriter
	list        string
	count, size int

	buffer bytes.Buffer
	err    error
}

// add writes the object item, with text as its last member unless that is empty.
func (p *pageWriter) add(item any, text string) error {
	if p.count == 0 {
		p.begin()
	} else {
		p.write(",")
	}
	p.count, p.size = p.count+1, p.size+len(text)
	if p.encode(item, "", "}\n"); text != "" {
		p.write(`,"text":"`)
		for piece := range pieces(text) {
			p.encode(piece, `"`, "\"\n")
		}
		p.write(`"`)
	}
	p.write("}")
	return p.err
}

// finish ends the list, and adds the members of end.
func (p *pageWriter) finish(end any) error {
	if p.count == 0 {
		p.begin()
	}
	p.write("],")
	p.encode(end, "{", "")
	return p.err
}

func (p *pageWriter) begin() {
	p.w.Header().Set("Content-Type", "application/json")
	p.write(`{"` + p.list + `":[`)
}

// encode writes value as JSON, but for the given start and end.
func (p *pageWriter) encode(value any, start, end string) {
	if p.buffer.Reset(); p.err == nil {
		p.err = newEncoder(&p.buffer).Encode(value)
	}
	if p.err == nil {
		_, p.err = p.w.Write(p.buffer.Bytes()[len(start) : p.buffer.Len()-len(end)])
	}
}

func (p *pageWriter) write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.w, text)
	}
}
