package team_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/team"
)

// The file has a recipe for the skill shout, and a Go function is added to serve it.
func Example() {
	t, err := team.Load("testdata/shout.aicl", team.Options{})
	if err != nil {
		log.Fatal(err)
	}
	t.Hub.Specialists = append(t.Hub.Specialists, &coop.Specialist{
		Name: "crier", Skills: []coop.Skill{"shout"},
		Work: coop.Typed(func(_ context.Context, _ *coop.Job, in struct{ Text string }) (coop.Artifact, error) {
			return coop.Artifact{Content: strings.ToUpper(in.Text)}, nil
		}),
	})

	ctx, b := context.Background(), bus.New(bus.NewMemoryStore(), t.BusOptions())
	status, err := t.Run(ctx, b, "demo", coop.Goal{Text: "land ho"}, team.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.MkdirTemp("", "out")
	defer func() { _ = os.RemoveAll(dir) }()
	saved, err := team.Save(ctx, b, dir, status.Artifacts)
	for _, artifact := range saved {
		content, _ := os.ReadFile(artifact.Path)
		fmt.Println(status.Stage, artifact.Task, string(content), err)
	}
	// Output: done t1 LAND HO <nil>
}
