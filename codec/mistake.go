package codec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/parser"
)

// This file names the mistake behind a run that is no atom, and its mend.

// A mistake is a shape of word with what to say about it. In cause and mend, WORD
// stands for the word, STRING for it in quotes, and $1 for a group of the shape.
type mistake struct {
	shape       *regexp.Regexp
	cause, mend string
}

const (
	foreignCommentShape = `^(//|/\*|<!--|--+$|#+$|#!|%+$)`
	routeMend           = "a route is @a>@b, or @a>* for everyone, without spaces"
	quoteMend           = "quote it: STRING"
	denseInstantMend    = "write 20261105T0900+9 without colons, or in the long way 2026-11-05T09:00+09:00, which alone may have a fraction"
	proseNote           = "this stands outside any message; if it is prose or Markdown, delete it or put it after a `;`, as a comment"
)

// The first mistake that matches explains the word.
var mistakes = sync.OnceValue(func() []mistake {
	rows := [][3]string{
		{foreignCommentShape, "`WORD` does not start a comment", "comments start with `;`, and an id follows its `#` without a space"},
		{"^```", "a Markdown fence stands inside a term", "close the term before the fence"},
		{`^[“”„‘’«»「」＂]|[“”„»」＂]$`, "`WORD` has typographic quotes", `use straight double quotes: "…"`},
		{"^['`]|['`]$", "`WORD` is not in double quotes", `a string is written in straight double quotes: "…"`},
		{`[（）［］｛｝]`, "`WORD` has a full-width bracket", "use the ASCII brackets ( ) [ ] { }, or quote the text"},
		{`^[A-Za-z][A-Za-z0-9+.-]*://|^www\.`, "the URL `WORD` is not a symbol", quoteMend},
		{`^[+-]?\d{1,3}([,_']\d{3})+(\.\d+)?([A-Za-z%].*)?$`, "`WORD` has a thousands separator", "drop the comma or other separator, and write the digits together"},
		{`^([+-]?\d+),(\d+)([A-Za-z%]*)$`, "`WORD` has a comma", "for one number write $1.$2$3; for two, put a space in place of the comma"},
		{`^@?[\w.-]+>@?[\w.-]+,@?\w`, "`WORD` has a comma, but a route has one receiver", "send a message to each, or one to everyone: @a>*"},
		{`[,，、]`, "`WORD` has a comma", "drop the comma: white space separates terms"},
		{`^(\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?|\d{8}T\d{4}(\d\d)?)$`, "the instant `WORD` has no offset", "add an offset: WORDZ for UTC, or for example WORD+09:00"},
		{`^(\d{4}-\d\d-\d\dT[\d:.]+[+-]\d\d)(\d\d)$`, "the offset of `WORD` has no colon", "write $1:$2"},
		{`^\d{8}[Tt]\d\d`, "`WORD` is not an instant", denseInstantMend},
		{`^\d{4}-\d\d?-\d\d?[Tt]`, "`WORD` is not an instant", "write YYYY-MM-DDThh:mm[:ss] and an offset, Z or ±hh:mm: 2026-11-05T09:00+09:00"},
		{`^\d\d?:\d\d(:\d\d)?([aApP][mM]|Z|[+-][\d:]+)?$`, "`WORD` is a time without a day", "time is absolute: write one word with day and offset, such as 2026-11-05T09:00Z; a span is a duration, such as PT9H"},
		{`^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)$`, "`WORD` is not a date", "write YYYY-MM-DD, or quote it"},
		{`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`, "the UUID `WORD` is not a symbol", quoteMend},
		{`^\d{1,3}(\.\d{1,3}){3}([:/]\d+)?$|^[\w.+-]+@[\w.-]+$|^\+\d[\d-]+$`, "the address `WORD` is not a symbol", quoteMend},
		{`^[~^]?\d+(\.[\dx*]+){2,}([-+].*)?$`, "the version `WORD` is not a number", quoteMend},
		{`^(/.|\.\.?/|~/|[A-Za-z]:\\|\\\\|\.\w+$)|\w\\\w`, "the path `WORD` is not a symbol", quoteMend},
		{`^(@[\w.-]+|\w+\.[\w.-]+)>@(\*)$`, "`WORD` is not a route", "everyone is * without an @: $1>*"},
		{`^#(\w[\w-]*\.[\w.-]+>(@?[\w.-]+|\*))$`, "`WORD` runs an id into a receiver", "write the id and the route apart, as in #a.1 @a>@b, or merge them without the #: $1"},
		{`^@.*[>→]|^[\w.-]*-?>[@*]|^(->|=>|→)$`, "`WORD` is not a route", routeMend},
		{`^\w[\w-]*>\w[\w.-]*$|^>\w`, "`WORD` is not a route", routeMend + "; a dense header has a dot, as in a.1>b; in a comparison the sign comes first, as in (> a b)"},
		{`^~(\.\d+)$`, "the confidence `WORD` has no digit before its point", "write ~0$1"},
		{`^~`, "`WORD` is not a confidence", "a confidence goes from ~0 to ~1, such as ~0.8; an estimate is a plain number"},
		{`^:$`, "`:` stands alone", "a key is one word, such as :unit, and a map has no colons: {key value}"},
		{`^[@#$^]$`, "`WORD` has no name after it", "write the name without a space, as in WORDa"},
		{`^\?(\w+)$`, "`WORD` is not a variable", "write $$$1"},
		{`^:?([A-Za-z_][\w-]*)=([^=].*)?$`, "`WORD` is not a key with its value", "write :$1 $2"},
		{`^(<[\w-]+>|\.\.\.+|…)$`, "`WORD` is a placeholder", "put the value in its place; a value that is asked for is a $$variable; if it is text, " + quoteMend},
		{`^[+-](P[\dT][\dYMWDTHS.]*)$`, "the duration `WORD` has a sign", "a duration has no direction: write $1, and say before or after with a word"},
		{`^(==|===|<>|=<|&&|\|\||!|[-+*/&|])$`, "`WORD` is not an operator of AICL", "there are = != < <= > >=, and the forms (and …), (or …) and (not …)"},
		{`^[€£¥₹]\d|^[\d.]+[€£¥₹$]$|^-\$\d`, "`WORD` has a currency sign", "write the code after the amount, as in 4.50EUR"},
		{`^([+-]?[\d.]+)[°º]([CF])$`, "the unit of `WORD` is not ASCII", "write $1$2"},
		{`^([\w.%-]+)([$@#^~][\w.]+)$`, "`WORD` is two atoms run together", "put a space between them: $1 $2; if it is one word, quote it"},
		{`^[@#$^:].*[^\x00-\x7f]`, "the name `WORD` is not ASCII", "names have ASCII letters, digits and _ . : / -; other text is quoted"},
		{`[^\x00-\x7f]`, "`WORD` is not ASCII, so it is not a symbol", quoteMend},
		{`^\d`, "`WORD` is neither a number nor a quantity, and a symbol cannot start with a digit", quoteMend},
	}
	list := make([]mistake, len(rows))
	for i, row := range rows {
		list[i] = mistake{regexp.MustCompile(row[0]), row[1], row[2]}
	}
	return list
})

// longestExplained bounds the work of explaining one word.
const longestExplained = 300

func isForeignComment(word string) bool {
	return strings.ContainsAny(word[:1], "/<-#%") && mistakes()[0].shape.MatchString(word[:min(len(word), longestExplained)])
}

func explainWord(word string) *fault {
	if problem := explainCharacters(word); problem != nil {
		return problem
	}
	word = strings.ToValidUTF8(word[:min(len(word), longestExplained)], "")
	shown := diag.Shorten(word)
	fill := strings.NewReplacer("WORD", strings.ReplaceAll(shown, "$", "$$"), "STRING", strings.ReplaceAll(ast.Str(shown).String(), "$", "$$"))
	for _, h := range mistakes() {
		if groups := h.shape.FindStringSubmatchIndex(word); groups != nil {
			expand := func(text string) string { return string(h.shape.ExpandString(nil, fill.Replace(text), word, groups)) }
			return &fault{CodeSyntax, expand(h.cause), expand(h.mend)}
		}
	}
	return syntaxFault("a symbol has ASCII letters, digits and _ . : / -; quote other text: "+ast.Str(shown).String(), "`%s` is not an atom", word)
}

// explainCharacters explains faulty strings, and words with characters that cannot be seen.
func explainCharacters(word string) *fault {
	if !utf8.ValidString(word) {
		return syntaxFault("save the file as UTF-8", "`%s` has bytes that are not UTF-8", word)
	}
	if strings.HasPrefix(word, `"`) {
		return explainString(word)
	}
	i := strings.IndexFunc(word, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) })
	if i < 0 {
		return nil
	}
	r, _ := utf8.DecodeRuneInString(word[i:])
	mend := "delete it"
	switch r {
	case 0:
		mend = "delete it; if the file is UTF-16, save it with a byte-order mark or as UTF-8"
	case escape:
		mend = "it starts a terminal's colour code; save the text without colours"
	}
	return syntaxFault(mend, "`%s` has the invisible character %s", word, fmt.Sprintf("%U", r))
}

func explainString(quoted string) *fault {
	for i := 1; i < len(quoted)-1; i++ {
		switch c := quoted[i]; {
		case c < ' ':
			return syntaxFault("write it as "+strings.Trim(ast.Str(string(c)).String(), `"`), "this string has the raw control character %s", fmt.Sprintf("%U", c))
		case c != '\\':
		case quoted[i+1] == 'u' && classify(`"`+quoted[i:min(i+6, len(quoted))]+`"`) != parser.AICLLexerSTRING:
			return syntaxFault(`write a backslash as \\`, `in this string \u is not followed by four hex digits`)
		case strings.IndexByte(`"\/bfnrtu`, quoted[i+1]) < 0:
			r, _ := utf8.DecodeRuneInString(quoted[i+1:])
			return syntaxFault(`write a backslash as \\; the escapes are \" \\ \/ \b \f \n \r \t and \uXXXX`, "this string has the unknown escape `\\%s`", string(r))
		default:
			i++
		}
	}
	return syntaxFault("a string is written as in JSON", "`%s` is not a string", quoted)
}

// A wordExplainer explains the words of one term in order. Text in the wrong
// quotes falls into many words, and only the first is reported.
type wordExplainer struct{ inQuotes, muted bool }

var notAnAtom = &fault{code: CodeSyntax, text: "this is not an atom"}

func (e *wordExplainer) explain(word string, hasCodebook bool) *fault {
	if e.muted {
		return notAnAtom
	}
	first, size := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	closes := strings.ContainsRune("”“’»」'`", last)
	if e.inQuotes {
		e.inQuotes = !closes
		return nil
	}
	e.inQuotes = strings.ContainsRune("“„‘«「'`", first) && (!closes || size == len(word))
	problem := explainWord(word)
	if hasCodebook && first != '"' {
		problem.text += "; nor is it a form in the codebook"
	}
	return problem
}

// misplaced explains a good token that the grammar does not allow where it stands.
func misplaced(t *token, isHead bool) *fault {
	switch {
	case isHead && t.kind == parser.AICLLexerRPAREN:
		return syntaxFault("write (none) for no result, or [] for an empty list", "this form is empty")
	case t.kind == parser.AICLLexerTARGET:
		return explainWord(t.text)
	case isHead && t.kind == parser.AICLLexerVARIABLE:
		return syntaxFault("the word or the sign comes first, as in (> $t 5); a variable gets its value in a map: {$t 5}", "the head of a form must be a symbol, not `%s`", t.text)
	case isHead && (t.kind == parser.AICLLexerREF || t.kind == parser.AICLLexerROUTE || t.kind == parser.AICLLexerHEADER):
		return syntaxFault("a message starts with its act, as in (tell #a.1 @a>@b …); a citation is (ref #a.1)", "the head of a form must be a symbol, not `%s`", t.text)
	case isHead:
		return syntaxFault("a form starts with a word, as in (temp oslo); a run of values is a list, written in [ ]", "the head of a form must be a symbol, not `%s`", t.text)
	case t.kind == parser.AICLLexerCONFIDENCE:
		return syntaxFault("put it at the end of the form that it is about, as in (rain oslo ~0.8); as a value, write a plain number", "the confidence `%s` is not a value", t.text)
	case t.kind == parser.AICLLexerHEADER:
		return syntaxFault("it belongs directly after a message's act; if it is text, quote it", "the merged header `%s` is not a value", t.text)
	}
	return syntaxFault("", "`%s` cannot stand here", t.text)
}

func headerWithoutAct(header, head string) *fault {
	problem := notAnAct(head)
	problem.text = fmt.Sprintf("`%s` is a message's header, but %s", diag.Shorten(header), problem.text)
	return problem
}

func notAnAct(head string) *fault {
	var names, spellings []string
	for _, act := range ast.Acts() {
		names, spellings = append(names, act.String()), append(spellings, fmt.Sprintf("%s (%c)", act, act.Letter()))
	}
	mend := "the acts are " + strings.Join(spellings, ", ")
	if near, ok := diag.Nearest(head, names); ok && len(head) > 1 {
		mend = "did you mean " + spellings[slices.Index(names, near)] + "?"
	}
	return syntaxFault(mend, "`%s` is not an act", head)
}
