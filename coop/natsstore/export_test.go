package natsstore

import "github.com/nats-io/nats.go"

// Conn lets a test break the connection.
func (s *Store) Conn() *nats.Conn { return s.conn }
