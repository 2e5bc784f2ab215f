// Package parser holds the lexer and the parsers that ANTLR generates from
// grammar/, and the lexer's automaton saved as a table. "make generate" rewrites
// every file here but this one.
//
// It is no API: its names follow the grammar and change with it. Read text with
// package codec.
package parser
