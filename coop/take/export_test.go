package take

import "github.com/aicl-go/aicl/internal/testing/statedump"

// Dump prints all that a snapshot must hold of t's ledger.
func Dump(t *Taker) string {
	dumper := statedump.Dumper{Skip: []string{"take.Ledger.performer", "take.Ledger.view", "take.Ledger.log", "take.Ledger.read"}}
	return dumper.Dump(t.ledger)
}
