// Package bustest holds what tests of buses share: the contract that every
// bus keeps, and short ways to send and to read.
package bustest

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/diag"
)

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Message reads text as a message.
func Message(t testing.TB, text string) *ast.Message {
	t.Helper()
	m, err := codec.ParseMessage(text)
	Check(t, err)
	return m
}

// Send sends messages that must be accepted, and returns the last receipt.
func Send(t testing.TB, target bus.Bus, conv bus.Conv, texts ...string) (receipt bus.Receipt) {
	t.Helper()
	for _, text := range texts {
		var err error
		receipt, err = target.Send(t.Context(), conv, Message(t, text))
		Check(t, err)
	}
	return receipt
}

// WantRefused sends a message that must be refused with code, and returns what the refusal says.
func WantRefused(t testing.TB, target bus.Bus, conv bus.Conv, m *ast.Message, code diag.Code) string {
	t.Helper()
	_, err := target.Send(t.Context(), conv, m)
	refusal, ok := errors.AsType[*bus.Refusal](err)
	if !ok || !refusal.Findings.Has(code) {
		t.Fatalf("#%s should be refused with %s: %v", m.ID, code, err)
	}
	return refusal.Error()
}

// Log returns the texts of a conversation, whose positions must count from 1.
func Log(t testing.TB, target bus.Bus, conv bus.Conv) (texts []string) {
	t.Helper()
	for entry, err := range target.Read(t.Context(), conv, 0) {
		Check(t, err)
		if texts = append(texts, entry.Text); entry.N != len(texts) {
			t.Fatalf("message %d of %q has the position %d", len(texts), conv, entry.N)
		}
	}
	return texts
}

// WantLog checks all that a conversation holds.
func WantLog(t testing.TB, target bus.Bus, conv bus.Conv, want ...string) {
	t.Helper()
	if got := Log(t, target, conv); !slices.Equal(got, want) {
		t.Errorf("%q holds %.80q, want %.80q", conv, got, want)
	}
}

// Blob fetches a whole blob.
func Blob(t testing.TB, target bus.Bus, hash bus.BlobHash) ([]byte, error) {
	t.Helper()
	blob, err := target.GetBlob(t.Context(), hash)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(blob)
	return data, errors.Join(err, blob.Close())
}
