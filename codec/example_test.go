package codec_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/aicl-go/aicl/codec"
)

func Example() {
	term, err := codec.ParseTerm(`(tell #b.1 @b>@a ^a.1 {$t 18.50C} ~0.9 :src met)`)
	if err != nil {
		log.Fatal(err)
	}
	text, _ := codec.Text(term)
	dense, _ := codec.Dense(term)
	json, _ := codec.JSON(term)
	fmt.Printf("%s\n%s\n%s\n", text, dense, json)
	// Output:
	// (tell #b.1 @b>@a ^a.1 {$t 18.5C} :src met ~0.9)
	// (T b.1>a ^a.1 {$t 18.5C} :s met ~0.9)
	// {"a":["#b.1","@b>@a","^a.1",{"map":[["$t",{"q":18.5,"u":"C"}]]}],"c":0.9,"f":"tell","k":{"src":"met"}}
}

func ExampleReader_Terms() {
	log := strings.NewReader("(tell #a.1 @a>@b [1, 2])\n(X a.2>b)\n")
	for term, err := range codec.NewReader(log, codec.Named("log.aicl")).Terms() {
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(codec.Sprint(term))
	}
	// Output:
	// log.aicl:1:19: error syntax: `1,` has a comma; drop the comma: white space separates terms
	// (end #a.2 @a>@b)
}

func ExampleReader_Pretty() {
	source := `(do #a.1 @a>@b (rollout build-7 :region eu-west-1) :budget 4.50EUR) ; tonight`
	if err := codec.NewReader(strings.NewReader(source)).Pretty(os.Stdout, 40); err != nil {
		log.Fatal(err)
	}
	// Output:
	// (do #a.1 @a>@b
	//   (rollout build-7 :region eu-west-1)
	//   :budget 4.50EUR) ; tonight
}
