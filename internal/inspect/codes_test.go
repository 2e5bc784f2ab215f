package inspect

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// sendLast sends an example's lines to a bus, the last as a model's reply if
// isDraft, and returns the findings of that one.
func sendLast(t *testing.T, example string, isDraft bool) diag.List {
	lines := strings.Split(strings.ReplaceAll(example, "…a million letters…", strings.Repeat("a", 1_000_000)), "\n")
	bus, log := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{Skew: time.Minute}), validate.New(validate.Options{})
	last := lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		bustest.Send(t, bus, "c", line)
		log.Replay(bustest.Message(t, line))
	}
	messages, err := draft.Read(last)
	if err == nil && isDraft {
		messages[0], err = draft.Place{Log: log, Speaker: "b"}.Expand(messages[0])
	}
	if findings, ok := errors.AsType[diag.List](err); ok {
		return findings
	}
	receipt, err := bus.Send(t.Context(), "c", messages[0])
	if refusal, ok := errors.AsType[*coop.Refusal](err); ok {
		return refusal.Findings
	}
	bustest.Check(t, err)
	return receipt.Warnings
}

func TestExamplesOfTheRuntimesCodes(t *testing.T) {
	for _, e := range slices.Concat(refusalExplanations(), draftExplanations()) {
		isDraft := slices.Contains(draftExplanations(), e)
		if findings := sendLast(t, e.Wrong, isDraft); len(findings) != 1 || !findings.Has(e.Code) {
			t.Errorf("%s: the wrong example has %v", e.Code, findings)
		}
		if findings := sendLast(t, e.Right, isDraft); len(findings) > 0 {
			t.Errorf("%s: the right example has %v", e.Code, findings)
		}
	}
}

func TestExamplesOfAVocabularysCodes(t *testing.T) {
	for _, e := range vocabularyExplanations() {
		_, err := vocab.Parse(e.Wrong)
		if faults, _ := errors.AsType[diag.List](err); !faults.Has(e.Code) {
			t.Errorf("%s: the wrong example has %v", e.Code, err)
		}
		if _, err := vocab.Parse(e.Right); err != nil {
			t.Errorf("%s: the right example has %v", e.Code, err)
		}
	}
}
