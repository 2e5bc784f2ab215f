package wording_test

import (
	"testing"

	"github.com/aicl-go/aicl/internal/wording"
)

func TestOr(t *testing.T) {
	for n, want := range []string{"", "a", "a or %s", "a, %s or c"} {
		if got := wording.Or([]string{"a", "%s", "c"}[:n]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
