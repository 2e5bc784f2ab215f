package main

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/cmd/aicl/internal/chatlog"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab/schema"
)

func TestExamplesOfTheConvertersCodes(t *testing.T) {
	tools := func(text string) error {
		list, err := schema.ParseTools([]byte(text))
		if err != nil {
			return err
		}
		_, warnings, err := schema.Actions("shop", list)
		if err == nil && len(warnings) > 0 {
			return warnings
		}
		return err
	}
	all := inspect.Explanations()
	for code, read := range map[diag.Code]func(text string) error{
		schema.CodeBadTools:  tools,
		schema.CodeUnchecked: tools,
		chatlog.CodeBadLog: func(text string) error {
			_, err := chatlog.Read(strings.NewReader(text), chatlog.Options{Namespace: "shop"})
			return err
		},
		codec.CodeShape: func(text string) error {
			term, err := codec.ParseTerm(text)
			return errors.Join(err, codec.Unmarshal(term, &struct{ Count int }{}))
		},
	} {
		i := slices.IndexFunc(all, func(e validate.Explanation) bool { return e.Code == code })
		if i < 0 {
			t.Fatalf("%s is not explained", code)
		}
		if found, _ := errors.AsType[diag.List](read(all[i].Wrong)); len(found) != 1 || found[0].Code != code || found[0].Level != all[i].Level {
			t.Errorf("%s: the wrong example has %v", code, found)
		}
		if err := read(all[i].Right); err != nil {
			t.Errorf("%s: the right example has %v", code, err)
		}
	}
}
