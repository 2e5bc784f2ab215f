//go:build unix

package program_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/program"
	"github.com/aicl-go/aicl/coop/team"
)

func ExampleProgram() {
	greeter := program.Program{Args: []string{"sh", "-c", `read -r task; echo '{"type":"text","content":"hello"}'`}}
	if err := greeter.Check(); err != nil {
		log.Fatal(err)
	}
	t := team.Team{Hub: &coop.Hub{
		Planner:     coop.Recipes{List: []coop.Recipe{{Plan: coop.Plan{Tasks: []coop.Task{{ID: "t1", Skill: "greet"}}}}}},
		Specialists: []*coop.Specialist{{Name: "greeter", Skills: []coop.Skill{"greet"}, Work: greeter.Work}},
	}}
	status, err := t.Run(context.Background(), bus.New(bus.NewMemoryStore(), bus.Options{}), "demo", coop.Goal{Text: "greet me"}, team.RunOptions{})
	if err != nil || status.Failure != nil {
		log.Fatal(err, status.Failure)
	}
	fmt.Println(status.Artifacts[0].Content)
	// Output: hello
}
