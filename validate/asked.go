package validate

import "slices"

// Variables returns the names of the variables that an answer to the ask or sub at position n binds, sorted.
func (l *Log) Variables(n int) []string {
	if n < 1 || n > l.Len() {
		return nil
	}
	if request := l.at(serial(n)).request; request != nil && request.question != nil {
		return slices.Clone(request.question.variables)
	}
	return nil
}
