package relay

import (
	"maps"
	"slices"
)

// Patterns returns those of all routes, sorted.
func Patterns() []string { return slices.Sorted(maps.Keys(new(server).routes())) }
