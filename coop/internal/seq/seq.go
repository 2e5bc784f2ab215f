// Package seq builds iterators that can end in an error.
package seq

import (
	"errors"
	"iter"
)

var errStopped = errors.New("the loop has ended")

// From returns an iterator that yields what produce emits and then its error,
// if it has one. Produce must return as soon as emit gives it an error.
func From[T any](produce func(emit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		stopped := false
		err := produce(func(item T) error {
			if stopped = stopped || !yield(item, nil); stopped {
				return errStopped
			}
			return nil
		})
		if err != nil && !stopped {
			var none T
			yield(none, err)
		}
	}
}
