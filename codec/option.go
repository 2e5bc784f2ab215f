package codec

import "github.com/aicl-go/aicl/diag"

// An Option changes how input is read.
type Option func(*config)

type config struct {
	name       string
	encoding   Encoding
	resolve    func(word string) (symbol string, ok bool)
	warn       func(diag.Diagnostic)
	keepSource bool
	growing    bool
}

func configure(options []Option) config {
	var c config
	for _, option := range options {
		option(&c)
	}
	return c
}

// Named gives the input's file name. Diagnostics show it, and a [Reader] takes the encoding from its extension.
func Named(file string) Option { return func(c *config) { c.name = file } }

// From fixes the input's encoding.
func From(encoding Encoding) Option { return func(c *config) { c.encoding = encoding } }

// Resolving passes every symbol, head and keyword name to resolve, and also each
// run that is no atom. Where it is ok, its symbol is read in the word's place.
// This is how a codebook's forms are read.
func Resolving(resolve func(word string) (symbol string, ok bool)) Option {
	return func(c *config) { c.resolve = resolve }
}

// OnWarning passes warn each warning, before the term that it concerns is returned.
func OnWarning(warn func(diag.Diagnostic)) Option { return func(c *config) { c.warn = warn } }

// KeepSource makes a [Reader] hold on to the latest 16 MiB of its input, so that
// [Reader.Locate] can show any line of that.
func KeepSource() Option { return func(c *config) { c.keepSource = true } }

// Growing is for a log that is still being written, whose end cannot be waited
// for: a message that opens in column 1 shows that the term before it is never closed.
func Growing() Option { return func(c *config) { c.growing = true } }
