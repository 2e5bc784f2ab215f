package wording_test

import (
	"testing"

	"github.com/aicl-go/aicl/internal/wording"
)

func TestCount(t *testing.T) {
	if got := wording.Count(0, "day") + ", " + wording.Count(1, "day") + ", " + wording.Count("1.5", "day"); got != "0 days, 1 day, 1.5 days" {
		t.Errorf("got %q", got)
	}
}

func TestOr(t *testing.T) {
	for n, want := range []string{"", "a", "a or %s", "a, %s or c"} {
		if got := wording.Or([]string{"a", "%s", "c"}[:n]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
