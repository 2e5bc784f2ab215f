package natsstore

import "github.com/nats-io/nats.go"

// Conn lets a test break the connection.
func (s *Store) Conn() *nats.Conn { return s.conn }

// DropLedger lets a benchmark compare with a folder that keeps none.
func (s *Store) DropLedger() {
	s.ledger.close()
	s.ledger = nil
}
