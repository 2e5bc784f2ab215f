package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/validate"
)

func TestTheCommonTimeIsAgreedAndSigned(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	_, agreement, _ := strings.Cut(out.String(), "; (agreement")
	for _, want := range []string{":from 2027-03-10T11:00Z", ":bound true", ":signed {@ann true @bob true}", ":verified true"} {
		if !strings.Contains(agreement, want) {
			t.Errorf("the agreement lacks %s:\n%s", want, &out)
		}
	}
}

func TestWithoutACommonTimeItEndsInARejection(t *testing.T) {
	noon := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	said, keys, err := negotiate(t.Context(), diary{"ann", []time.Time{noon}}, diary{"bob", []time.Time{noon.Add(time.Hour)}})
	if err != nil {
		t.Fatal(err)
	}
	log := validate.New(validate.Options{Keys: keys})
	var acts []ast.Act
	for _, m := range said {
		if acts = append(acts, m.Act); len(log.Add(m)) > 0 {
			t.Errorf("#%s has findings", m.ID)
		}
	}
	if !slices.Equal(acts, []ast.Act{ast.Prop, ast.Prop, ast.Rej}) || len(log.Open()) > 0 {
		t.Errorf("acts %v, and %d open requests", acts, len(log.Open()))
	}
}
