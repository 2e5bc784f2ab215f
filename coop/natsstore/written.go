package natsstore

import (
	"sync"

	"github.com/aicl-go/aicl/coop/bus"
)

// A writeMemory spares a folder's one writer from asking what it wrote itself.
type writeMemory struct {
	mu     sync.Mutex
	head   uint64
	unsure bool // the latest write failed, and may be stored all the same

	begun uint64   // how many writes
	conv  bus.Conv // of the one that began last, if that is a stored append
	mark  bus.Mark
}

// begin comes before a write, and returns its turn.
func (w *writeMemory) begin() uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.begun, w.mark = w.begun+1, bus.Mark{}
	return w.begun
}

// note takes the mark of a write, whose Seq is 0 if it failed. No write that
// began earlier can follow it in conv, as that would have had to name this Seq.
func (w *writeMemory) note(turn uint64, conv bus.Conv, mark bus.Mark) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.head, w.unsure = max(w.head, mark.Seq), mark.Seq == 0
	if turn == w.begun && mark.Seq != 0 && mark.N != 0 {
		w.conv, w.mark = conv, mark
	}
}

func (w *writeMemory) recall() (head uint64, sure bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.head, w.head > 0 && !w.unsure
}

// recallMark returns the latest mark of conv, if the latest write made it.
func (w *writeMemory) recallMark(conv bus.Conv) (mark bus.Mark, sure bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.mark, w.conv == conv && w.mark.Seq != 0
}
