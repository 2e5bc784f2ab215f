// Package typo finds the key of a do that its sender means to be heeded, and that would not be.
package typo

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// Question returns the body of the clar by which an agent answers a do with a key-typo, or nil.
func Question(agent ast.Name, keys ast.Fields) ast.Term {
	return question(agent, keys, validate.MeantKey)
}

// QuestionStrictly is Question for an agent that is known to give no key a meaning of its own. It also
// asks about what reads as a guard, such as :unless or :deadline, whatever its case, hyphens and doubled letters.
func QuestionStrictly(agent ast.Name, keys ast.Fields) ast.Term {
	return question(agent, keys, func(key string) (string, bool) {
		letters := slices.DeleteFunc([]byte(strings.ToLower(key)), func(b byte) bool { return b == '-' || b == '_' })
		if meant, ok := guardSpellings()[string(slices.Compact(letters))]; ok {
			return meant, meant != key
		}
		return validate.MeantKey(key)
	})
}

func question(agent ast.Name, keys ast.Fields, meantBy func(key string) (string, bool)) ast.Term {
	for _, field := range keys {
		if meant, isTypo := meantBy(field.Key); isTypo {
			return ast.NewForm("parse", ast.Str(fmt.Sprintf("@%s would not heed :%s; did you mean :%s?", agent, diag.Shorten(field.Key), meant)))
		}
	}
	return nil
}

// guardKeys maps the keys that read as a guard on a request to the one that is
// such a guard. They are spelled without hyphens and doubled letters.
var guardKeys = map[string]string{
	"if": ast.KeyIf, "onlyif": ast.KeyIf, "when": ast.KeyIf, "unles": ast.KeyIf, "cond": ast.KeyIf, "condition": ast.KeyIf,
	"precondition": ast.KeyIf, "notafter": ast.KeyBy, "expiry": ast.KeyBy, "expiresat": ast.KeyBy, "dueby": ast.KeyBy, "duedate": ast.KeyBy,
	"by": ast.KeyBy, "deadline": ast.KeyBy, "due": ast.KeyBy, "before": ast.KeyBy, "until": ast.KeyBy, "timeout": ast.KeyBy, "expires": ast.KeyBy,
	"budget": "budget", "retry": "retry",
}

// guardSpellings is guardKeys, also with two letters swapped or one of a long word's left out.
var guardSpellings = sync.OnceValue(func() map[string]string {
	all := maps.Clone(guardKeys)
	for guard, meant := range guardKeys {
		for i := 1; i < len(guard); i++ {
			if all[guard[:i-1]+guard[i:i+1]+guard[i-1:i]+guard[i+1:]] = meant; len(guard) > len("until") {
				all[guard[:i]+guard[i+1:]] = meant
			}
		}
	}
	return all
})
