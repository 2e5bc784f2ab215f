package procgroup

import (
	"strings"
	"sync"

	"github.com/aicl-go/aicl/internal/secret"
)

const (
	// QuotedBytes is how much of the end of a program's standard error is quoted.
	QuotedBytes = 2 << 10
	// keptBytes reaches further back, for a secret that ends within the quotation.
	keptBytes = QuotedBytes + 4<<10
)

// A Stderr keeps the end of what is written to it. The zero value is ready, and safe for concurrent use.
type Stderr struct {
	mu   sync.Mutex
	kept []byte
}

func (s *Stderr) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kept = append(s.kept, p...); len(s.kept) > 2*keptBytes {
		s.kept = append(s.kept[:0], s.kept[len(s.kept)-keptBytes:]...)
	}
	return len(p), nil
}

// End returns the last [QuotedBytes], with stars for the keys that the program
// inherited. A shell's trace or a crash prints them, and a failure is stored.
func (s *Stderr) End() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := secret.MaskEnvironment(string(s.kept))
	return strings.TrimSpace(strings.ToValidUTF8(text[max(len(text)-QuotedBytes, 0):], ""))
}

// After returns text, and then the end if there is one.
func (s *Stderr) After(text string) string {
	if end := s.End(); end != "" {
		return text + "; its stderr ends: " + end
	}
	return text
}
