package eval

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/codec"
)

// The modes of [Read].
const (
	Readable     Mode = "readable"
	Dense        Mode = "dense"
	PackedTokens Mode = "packed-tokens" // each concept in the spelling with the fewest tokens
	PackedChars  Mode = "packed-chars"  // with the fewest characters
)

var (
	//go:embed cases/read.aicl
	sampleMessages string
	//go:embed cases/codebook.json
	sampleCodebook string
)

// Sample returns the built-in messages for [ReadBack], and their codebook.
func Sample() (messages []*ast.Message, book *codebook.Codebook, err error) {
	if messages, err = parseMessages(sampleMessages); err != nil {
		return nil, nil, err
	}
	book, err = codebook.Read(strings.NewReader(sampleCodebook), "the built-in codebook")
	return messages, book, err
}

func parseMessages(text string) (messages []*ast.Message, err error) {
	terms, err := codec.Parse(text)
	for _, term := range terms {
		if m, ok := ast.AsMessage(term); ok {
			messages = append(messages, m)
		}
	}
	return messages, err
}

// ReadBack returns a question for each message, without its :sig, in each encoding. If book is nil, none is packed.
func ReadBack(messages []*ast.Message, book *codebook.Codebook, counter codebook.Tokenizer) ([]Question, error) {
	type encoding struct {
		mode   Mode
		append func([]byte, ast.Term) ([]byte, error)
	}
	encodings := []encoding{{Readable, codec.AppendText}, {Dense, codec.AppendDense}}
	if book != nil {
		chars, err := tokenizer.Open("chars")
		if err != nil {
			return nil, err
		}
		encodings = append(encodings, encoding{PackedTokens, book.Packer(counter).Append}, encoding{PackedChars, book.Packer(chars).Append})
	}
	var questions []Question
	system := readBackPrompt(book)
	for _, e := range encodings {
		for i, m := range messages {
			want := m.Form()
			want.Keys = want.Keys.Without(ast.KeySig)
			shown, err := e.append(nil, want)
			if err != nil {
				return nil, fmt.Errorf("message #%s cannot be shown as %s: %s", m.ID, e.mode, firstFault(err))
			}
			questions = append(questions, Question{
				name: strconv.Itoa(i + 1), mode: e.mode, system: system, text: string(shown), want: codec.Sprint(want),
				judge: func(reply string) (Outcome, string) { return judgeReadBack(reply, want, book) },
			})
		}
	}
	return questions, nil
}

const (
	denseExample     = `(N q.4>p ^p.7 :a 20300102T0304+5 :w (busy q))`
	canonicalExample = `(no #q.4 @q>@p ^p.7 :at 2030-01-02T03:04+05:00 :why (busy q))`
)

// readBackPrompt is the same in every mode, so that only the encoding differs.
func readBackPrompt(book *codebook.Codebook) string {
	var acts, keys, words []string
	for _, act := range ast.Acts() {
		acts = append(acts, fmt.Sprintf("%c=%s", act.Letter(), act))
	}
	for _, key := range ast.Abbreviations() {
		keys = append(keys, fmt.Sprintf(":%s=:%s", key.Short, key.Long))
	}
	for _, concept := range book.Concepts() {
		for _, form := range book.Forms(concept) {
			words = append(words, form+"="+concept)
		}
	}
	lines := []string{
		"You are given one message in the language AICL. Write it again with every short spelling replaced by the long one. " +
			"Copy all else exactly. Do not answer the message, and do not explain.",
		"The first word: " + strings.Join(acts, " "),
		"The header: q.4>p is #q.4 @q>@p, and q.4>* is #q.4 @q>*",
		"Keys: " + strings.Join(keys, " "),
		"Times: 20300102T0304Z is 2030-01-02T03:04Z, and an offset +530 is +05:30",
	}
	if words != nil {
		lines = append(lines, "Words, outside strings: "+strings.Join(words, " "))
	}
	return strings.Join(append(lines, "", "Given: "+denseExample, "You write: "+canonicalExample), "\n")
}
