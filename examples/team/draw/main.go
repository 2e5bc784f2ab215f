// Command draw is a specialist that draws a landscape, as SVG, from the words of a prompt.
package main

import (
	"encoding/json"
	"hash/fnv"
	"log"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// A feature is something that a prompt can ask for, by its name or another of its words.
type feature string

var words = map[feature]string{
	"dawn": "sunrise morning daybreak", "noon": "day daylight midday sunny afternoon",
	"dusk": "sunset evening twilight", "night": "midnight moon moonlight star starry",

	"sea": "ocean lake harbour harbor coast bay beach island", "mountains": "mountain peak alps alpine",
	"hills": "hill field meadow farm valley", "desert": "dune sand", "city": "cities town skyline",

	"lighthouse": "beacon", "boat": "ship sail sailboat sailing yacht", "cabin": "house home cottage hut",
	"windmill": "mill", "forest": "tree pine wood", "balloon": "", "birds": "bird gull",
	"snow": "snowy winter", "rain": "rainy storm stormy",
}

var (
	hours   = []feature{"dawn", "noon", "dusk", "night"}
	grounds = []feature{"sea", "desert", "city", "mountains", "hills"}
	things  = []feature{"lighthouse", "boat", "cabin", "windmill", "forest", "balloon", "birds"}
)

// sceneFor takes from the prompt what it names, and leaves the rest to chance, which the prompt seeds.
func sceneFor(prompt string) *scene {
	seed := fnv.New64a()
	seed.Write([]byte(prompt))
	s := &scene{chance: rand.New(rand.NewSource(int64(seed.Sum64()))), has: map[feature]bool{}}
	for _, word := range strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.IsLetter(r) }) {
		for name, others := range words {
			spellings := append(strings.Fields(others), string(name))
			if slices.Contains(spellings, word) || slices.Contains(spellings, strings.TrimSuffix(word, "s")) {
				s.has[name] = true
			}
		}
	}
	s.has["sea"] = s.has["sea"] || s.has["lighthouse"] || s.has["boat"]
	s.hour, s.ground = s.choose(hours, hours), s.choose(grounds, []feature{"hills", "mountains"})
	s.choose(things, []feature{"balloon", "birds"})
	s.light = lights[s.hour]
	return s
}

// choose returns the first of options that the scene has, or else gives it one of fallbacks.
func (s *scene) choose(options, fallbacks []feature) feature {
	if i := slices.IndexFunc(options, func(f feature) bool { return s.has[f] }); i >= 0 {
		return options[i]
	}
	chosen := fallbacks[s.chance.Intn(len(fallbacks))]
	s.has[chosen] = true
	return chosen
}

func (s *scene) description() string {
	var names []string
	for _, f := range slices.Concat(things, grounds, []feature{"snow", "rain", s.hour}) {
		if s.has[f] {
			names = append(names, string(f))
		}
	}
	return strings.Join(names, " · ")
}

func main() {
	log.SetFlags(0)
	var task struct {
		In  struct{ Prompt string }
		Dir string
	}
	if err := json.NewDecoder(os.Stdin).Decode(&task); err != nil {
		log.Fatal(err)
	}
	s := sceneFor(task.In.Prompt)
	s.draw()
	if err := os.WriteFile(filepath.Join(task.Dir, "picture.svg"), s.svg(task.In.Prompt, s.description()), 0o666); err != nil {
		log.Fatal(err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]string{"type": "image", "path": "picture.svg"}); err != nil {
		log.Fatal(err)
	}
}
