package measure

import (
	"errors"
	"maps"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// Stats describe transcripts.
type Stats struct {
	Messages  int               `json:"messages"`
	Terms     int               `json:"terms"` // top-level ones, messages included
	Tokenizer string            `json:"tokenizer"`
	Sizes     map[Encoding]Size `json:"encodings"` // less those that cannot carry every term
	NLRatio   float64           `json:"nl_ratio"`
	Acts      map[string]int    `json:"acts"`
	Agents    map[ast.Name]int  `json:"agents"` // messages sent
	Usage     Usage             `json:"usage,omitzero"`
	Results   Results           `json:"results,omitzero"`

	nlCharacters, bodyCharacters int
}

// A Size is what an encoding takes. CBOR has bytes only.
type Size struct {
	Characters int `json:"characters,omitempty"`
	Bytes      int `json:"bytes"`
	Tokens     int `json:"tokens,omitempty"`
}

func (s Size) plus(other Size) Size {
	return Size{s.Characters + other.Characters, s.Bytes + other.Bytes, s.Tokens + other.Tokens}
}

// Merge adds another transcript's stats, from the same meter.
func (s *Stats) Merge(other Stats) {
	s.Messages += other.Messages
	s.Terms += other.Terms
	for encoding, size := range s.Sizes {
		if more, ok := other.Sizes[encoding]; ok {
			s.Sizes[encoding] = size.plus(more)
		} else {
			delete(s.Sizes, encoding)
		}
	}
	for act, n := range other.Acts {
		s.Acts[act] += n
	}
	for agent, n := range other.Agents {
		s.Agents[agent] += n
	}
	s.Usage.add(other.Usage)
	s.Results.add(other.Results)
	s.addBody(other.nlCharacters, other.bodyCharacters)
}

func (s *Stats) addBody(nlCharacters, characters int) {
	s.nlCharacters += nlCharacters
	s.bodyCharacters += characters
	s.NLRatio = float64(s.nlCharacters) / float64(max(s.bodyCharacters, 1))
}

// A Tally takes the stats of one transcript as it streams by.
type Tally struct {
	Name string // of the transcript, under which its usage stands

	meter Meter
	stats Stats
	// The last term in each encoding waits for the next, since it is counted with its
	// line end if there is one: tokenizers join that to a closing bracket.
	last map[Encoding][]byte
}

// NewTally returns an empty tally.
func (m Meter) NewTally() *Tally {
	t := &Tally{meter: m, last: map[Encoding][]byte{}, stats: Stats{
		Tokenizer: m.Tokenizer.Name(), Sizes: map[Encoding]Size{}, Acts: map[string]int{}, Agents: map[ast.Name]int{},
	}}
	for _, encoding := range m.Encodings() {
		t.stats.Sizes[encoding] = Size{}
	}
	return t
}

// Add counts term. An encoding that cannot carry it is dropped from the stats, with a warning.
func (t *Tally) Add(term ast.Term) (warnings diag.List) {
	for _, encoding := range t.meter.Encodings() {
		size, measured := t.stats.Sizes[encoding]
		if !measured {
			continue
		}
		last := t.last[encoding]
		if len(last) > 0 && encoding != CBOR {
			last = append(last, '\n')
		}
		t.stats.Sizes[encoding] = size.plus(t.sizeOf(last, encoding))
		var err error
		if t.last[encoding], err = t.meter.encode(last[:0], term, encoding); err != nil {
			delete(t.stats.Sizes, encoding)
			warnings = append(warnings, notCounted(encoding, err))
		}
	}
	t.stats.Terms++
	if m, ok := ast.AsMessage(term); ok {
		t.addMessage(m)
	}
	return warnings
}

func notCounted(encoding Encoding, err error) diag.Diagnostic {
	d := diag.Diagnostic{Code: codec.CodeUnwritable, Text: err.Error()}
	if list, ok := errors.AsType[diag.List](err); ok {
		d = list[0]
	}
	d.Level, d.Text = diag.Warning, "the "+string(encoding)+" encoding is not counted: "+d.Text
	return d
}

func (t *Tally) sizeOf(encoded []byte, encoding Encoding) Size {
	if encoding == CBOR {
		return Size{Bytes: len(encoded)}
	}
	return Size{utf8.RuneCount(encoded), len(encoded), t.meter.Tokenizer.Count(string(encoded))}
}

func (t *Tally) addMessage(m *ast.Message) {
	t.stats.Messages++
	t.stats.Acts[m.Act.String()]++
	t.stats.Agents[m.From]++
	t.stats.Usage.note(m, t.Name)
	for _, term := range m.Body {
		if t.meter.Results && m.Act == ast.Done {
			t.stats.Results.add(t.meter.result(term))
		}
		t.stats.addBody(nlCharacters(term), characters(term))
	}
}

func characters(t ast.Term) int { return utf8.RuneCountInString(codec.Sprint(t)) }

func nlCharacters(t ast.Term) (n int) {
	ast.Walk(t, func(t ast.Term) bool {
		if form, ok := ast.AsForm(t, "nl"); ok {
			n += characters(form)
			return false
		}
		return true
	})
	return n
}

// Stats returns what was counted so far.
func (t *Tally) Stats() Stats {
	stats := t.stats
	stats.Sizes, stats.Acts, stats.Agents = maps.Clone(stats.Sizes), maps.Clone(stats.Acts), maps.Clone(stats.Agents)
	stats.Usage = Usage{}
	stats.Usage.add(t.stats.Usage)
	for encoding, size := range stats.Sizes {
		stats.Sizes[encoding] = size.plus(t.sizeOf(t.last[encoding], encoding))
	}
	return stats
}
