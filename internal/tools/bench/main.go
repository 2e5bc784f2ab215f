// Command bench measures the figures of docs/figures.md side by side, in
// one run and on one core. Run it from the module's root, as "make bench" does.
// Its arguments choose among the parts: memory, startup, speed, scaling and meaning.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"
)

// A bench holds what the parts share: a scratch folder with the built command, and the table.
type bench struct {
	dir   string
	table *tabwriter.Writer
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(chosen []string) error {
	dir, err := os.MkdirTemp("", "aicl-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{dir: dir, table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	build := exec.Command("go", "build", "-o", dir, "./cmd/aicl", "./internal/tools/bench/testdata/idle")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	// Memory comes first: on Linux a child's peak starts from its parent's.
	for _, part := range []struct {
		name    string
		measure func() error
	}{{"memory", b.memory}, {"startup", b.startup}, {"speed", b.speed}, {"scaling", b.scaling}, {"meaning", b.meaning}} {
		if len(chosen) > 0 && !slices.Contains(chosen, part.name) {
			continue
		}
		fmt.Fprintf(b.table, "\n%s\tmeasured\ttarget\t\t\n", part.name)
		if err := part.measure(); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
		if err := b.table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) atMost(what string, got, limit float64, unit, detail string) {
	b.row(what, got, "≤", limit, unit, got <= limit, detail)
}

func (b *bench) atLeast(what string, got, limit float64, unit, detail string) {
	b.row(what, got, "≥", limit, unit, got >= limit, detail)
}

func (b *bench) row(what string, got float64, relation string, limit float64, unit string, met bool, detail string) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
	}
	fmt.Fprintf(b.table, "%s\t%.2f%s\t%s %.3g%s\t%s\t%s\n", what, got, unit, relation, limit, unit, verdict, detail)
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(b.path(program), args...)
	command.Env = append(os.Environ(), "GOMAXPROCS=1")
	return command
}

// fastest runs the jobs in turn, round after round, and returns each one's best processor time.
func fastest(rounds int, jobs ...func() error) ([]time.Duration, error) {
	best := make([]time.Duration, len(jobs))
	for round := range rounds {
		for i, job := range jobs {
			runtime.GC()
			start := processorTime()
			if err := job(); err != nil {
				return nil, err
			}
			if took := processorTime() - start; round == 0 || took < best[i] {
				best[i] = took
			}
		}
	}
	return best, nil
}
