package main

import (
	"errors"
	"io/fs"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/vocab"
)

// vocabFlag is --vocab, which may be repeated.
func vocabFlag() cli.Flag {
	value := new(vocabValue)
	value.load = sync.OnceValues(func() (*vocab.Vocabulary, error) { return loadVocabulary(value.names) })
	return &cli.GenericFlag{
		Name: "vocab", Value: value, TakesFile: true,
		Usage: "use the words and rules of `V`: a file, or " + strings.Join(vocab.Standard(), ", ") + "; several load as one",
	}
}

// A vocabValue reads its files when they are first wanted, and only once, for one may be a pipe.
type vocabValue struct {
	names []string
	load  func() (*vocab.Vocabulary, error)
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
	if value, ok := c.Generic("vocab").(*vocabValue); ok && len(value.names) > 0 {
		return value.load()
	}
	return nil, nil
}

func loadVocabulary(names []string) (*vocab.Vocabulary, error) {
	v, err := vocab.Load(names...)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		err = cannotRead(unread)
	}
	return v, err
}
