package ordered_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/cmd/aicl/internal/ordered"
)

func TestOutputKeepsTheOrderOfTheJobsUpToAFailure(t *testing.T) {
	failure := errors.New("job 6 failed")
	var jobs []ordered.Job
	var got, want strings.Builder
	for i := range 10 {
		jobs = append(jobs, func(out, errOut io.Writer) error {
			for range 200 {
				_, _ = fmt.Fprint(out, i)
				_, _ = fmt.Fprint(errOut, "!")
			}
			return map[int]error{6: failure}[i]
		})
		if i <= 6 {
			want.WriteString(strings.Repeat(fmt.Sprint(i, "!"), 200))
		}
	}
	if err := ordered.Run(&got, &got, jobs); !errors.Is(err, failure) || got.String() != want.String() {
		t.Errorf("got %v and %q", err, got.String())
	}
}
