package codec

import (
	"strings"
	"testing"
	"testing/iotest"
	"unicode"
	"unicode/utf8"

	"github.com/antlr4-go/antlr/v4"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/parser"
)

// FuzzLexerTable holds the saved table to the tokens of the generated lexer.
func FuzzLexerTable(f *testing.F) {
	f.Add("(T a.1>@b ^#a.1 >* @a>@b @a #r $v :k ~0.5 ~1.5 true null ; c\r\n[2026-11-05 2026-11-05T09:00:01.5-03:30 20261105T0900+9]\r{P1W PT1.5S PT})")
	f.Add(`-1.e5 .5m/s^2 18.5C$x <= != "a\u00e9" "a\q" "open\` + "\n```go `x")
	for r := rune(unicode.MaxASCII); r <= unicode.MaxRune; r++ {
		if unicode.IsSpace(r) || r == unicode.MaxASCII || strings.ContainsRune("é東١\u200b\ufeff\ufffd😀", r) {
			f.Add(strings.ReplaceAll("a_b _ @_ 1_ \"_\" \"\\_\" ;_\n```_x", "_", string(r)))
		}
	}
	f.Fuzz(func(t *testing.T, input string) {
		if !utf8.ValidString(input) {
			return
		}
		lexer := parser.NewAICLLexer(antlr.NewInputStream(input))
		s := scanner{window: window{src: iotest.OneByteReader(strings.NewReader(input))}, pos: ast.Pos{Line: 1, Column: 1}}
		for {
			want, got := lexer.NextToken(), s.next()
			if got.kind == kindEOF && want.GetTokenType() == antlr.TokenEOF {
				return
			}
			if text := s.text(got); got.GetTokenType() != want.GetTokenType() || string(text) != want.GetText() || classify(text) != got.kind && !strings.ContainsFunc(string(text), unicode.IsSpace) {
				t.Fatalf("the table gives %d %q, the lexer %d %q", got.kind, text, want.GetTokenType(), want.GetText())
			}
		}
	})
}
