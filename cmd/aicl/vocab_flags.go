package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/vocab"
)

// vocabFlag is --vocab, which may be repeated.
func vocabFlag() cli.Flag {
	return &cli.GenericFlag{
		Name: "vocab", Value: new(vocabValue), TakesFile: true,
		Usage: "use the words and rules of `V`: a file, or " + strings.Join(vocab.Standard(), ", ") + "; several load as one",
	}
}

// A vocabValue reads its files when they are first wanted, and only once, for one may be a pipe.
type vocabValue struct {
	names  []string
	once   sync.Once
	loaded *vocab.Vocabulary
	err    error
}

func (v *vocabValue) String() string { return strings.Join(v.names, " ") }

func (v *vocabValue) Set(name string) error {
	if name == "" { // as from an unset shell variable, which must not turn the rules off
		return usagef("name a file or a standard vocabulary")
	}
	v.names = append(v.names, name)
	return nil
}

// vocabOf returns the vocabulary of vocabFlag, or nil if none was given.
func vocabOf(c *cli.Context) (*vocab.Vocabulary, error) {
	value, ok := c.Generic("vocab").(*vocabValue)
	if !ok || len(value.names) == 0 {
		return nil, nil
	}
	value.once.Do(func() {
		value.loaded, value.err = loadVocabulary(value.names)
		for _, source := range value.loaded.Sources() {
			if len(source.Terms) == 0 { // as a failed export leaves it
				_, _ = fmt.Fprintf(c.App.ErrWriter, "aicl: warning: the vocabulary %s declares nothing\n", source.Name)
			}
		}
	})
	return value.loaded, value.err
}

func loadVocabulary(names []string) (*vocab.Vocabulary, error) {
	v, err := vocab.Load(names...)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		err = cannotRead(unread)
	}
	return v, err
}
