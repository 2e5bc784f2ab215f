package prompt_test

import (
	"fmt"
	"log"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/coop/prompt"
	"github.com/aicl-go/aicl/validate"
)

var styles = []prompt.Style{prompt.Readable, prompt.Dense, prompt.Drafts}

func TestPromptsAreShort(t *testing.T) {
	counter, err := tokenizer.Open("cl100k_base")
	if err != nil {
		t.Fatal(err)
	}
	for _, style := range styles {
		tokens := counter.Count(prompt.System(style, nil))
		if t.Logf("style %d: %d tokens", style, tokens); tokens > 700 {
			t.Error("that is over 700")
		}
	}
}

func TestPromptsHoldTheTables(t *testing.T) {
	for _, style := range styles {
		text := prompt.System(style, nil)
		for _, act := range ast.Acts() {
			line := regexp.MustCompile(fmt.Sprintf(`(?m)^(%c )?%s (.*)- %s$`, act.Letter(), act, regexp.QuoteMeta(act.Meaning()))).FindStringSubmatch(text)
			if line == nil || (line[1] == "") != (style == prompt.Readable) ||
				strings.Contains(line[2], "^") != act.Needs().Reply || strings.Contains(line[2], ":w") != act.Needs().Why {
				t.Errorf("style %d: the line of %s is %q", style, act, line)
			}
		}
		words := ast.CoreHeads()
		for _, code := range ast.FailCodes() {
			words = append(words, string(code))
		}
		for _, word := range words {
			if !slices.Contains(strings.Fields(text), word) {
				t.Errorf("style %d lacks %s", style, word)
			}
		}
	}
}

func TestExamplesAreACleanConversation(t *testing.T) {
	for _, style := range styles {
		given := regexp.MustCompile(`given the heads (.*):`).FindStringSubmatch(prompt.System(style, nil))[1]
		conversation := validate.New(validate.Options{Known: strings.Split(given, ", ")})
		for line := range strings.Lines(prompt.System(style, nil)) {
			if !strings.HasPrefix(line, "(") {
				continue
			}
			m, err := codec.ParseMessage(line)
			if drafts, _ := codec.ParseDrafts(line); err != nil && style == prompt.Drafts && drafts != nil {
				m, err = draft.Place{Log: conversation, Speaker: "b"}.Expand(drafts[0])
			}
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			if findings := conversation.Add(m); len(findings) > 0 {
				t.Errorf("%s: %v", line, findings)
			}
		}
		if conversation.Len() < 5 || len(conversation.Open()) > 0 {
			t.Errorf("style %d: %d messages, with %v open", style, conversation.Len(), conversation.Open())
		}
	}
}

func TestTheListOfTermsParses(t *testing.T) {
	for _, style := range styles {
		terms := regexp.MustCompile(`Terms: (.*) \(confidence\)`).FindStringSubmatch(prompt.System(style, nil))
		if _, err := codec.ParseTerm("(x " + terms[1] + ")"); err != nil {
			t.Error(err)
		}
	}
}

func TestPromptsSayHowToAnswerEveryRequest(t *testing.T) {
	rules := regexp.MustCompile(`(?m)^Answer .*`).FindString(prompt.System(prompt.Readable, nil))
	for _, act := range ast.Acts() {
		if act.IsRequest() && !regexp.MustCompile(`\b`+act.String()+`(, \w+)?( and \w+)? with `).MatchString(rules) {
			t.Errorf("nothing on %s in: %s", act, rules)
		}
	}
}

func TestTheDefinitionThatIsTaughtIsValid(t *testing.T) {
	for _, style := range styles {
		taught := regexp.MustCompile(`defined first: (.*)\.`).FindStringSubmatch(prompt.System(style, nil))[1]
		drafts, err := codec.ParseDrafts("(" + taught + ")")
		if err != nil {
			t.Fatal(err)
		}
		place := draft.Place{Log: validate.New(validate.Options{}), Speaker: "b", Participants: []ast.Name{"a"}}
		if m, err := place.Expand(drafts[0]); err != nil || len(place.Log.Add(m)) > 0 {
			t.Errorf("%s is not valid: %v", taught, err)
		}
	}
}

func TestACorrectionOffersNoFlag(t *testing.T) {
	for _, head := range []string{"rent", "prise"} {
		findings := validate.New(validate.Options{Known: []string{"price"}}).Add(ast.NewMessage(ast.Tell, "a.1", "a", "b", ast.NewForm(head)))
		if text := prompt.Correction(findings); !strings.Contains(text, "define it") || strings.Contains(text, "--") {
			t.Error(text)
		}
	}
}

func TestCodebook(t *testing.T) {
	book, err := codebook.Read(strings.NewReader(`{"concepts": {"tokyo-station": ["東京", "Tk"], "plain": []}}`), "book.json")
	if err != nil {
		t.Fatal(err)
	}
	if text := prompt.System(prompt.Drafts, book); !strings.Contains(text, "\ntokyo-station = 東京 Tk\nplain\n") {
		t.Error(text)
	}
	chars, _ := tokenizer.Open("chars")
	packed := ast.NewMessage(ast.Tell, "a.1", "a", "b", ast.Sym("tokyo-station"))
	formInUse := ast.NewMessage(ast.Tell, "a.2", "a", "b", ast.Sym("Tk"), ast.Sym("tokyo-station"))
	notDense := packed.With("w", ast.Int(1))
	got, err := prompt.View{Packer: book.Packer(chars)}.Show(time.Unix(0, 5e8).UTC(), packed, formInUse, notDense)
	if want := "; now 1970-01-01T00:00Z\n(T a.1>b Tk)\n(T a.2>b Tk tokyo-station)\n(tell #a.1 @a>@b tokyo-station :w 1)"; err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func ExampleView_Show() {
	m, err := codec.ParseMessage(`(do #a.1 @a>@b (print report) :by 2027-03-01T10:00Z :sig (ed25519 "…"))`)
	if err != nil {
		log.Fatal(err)
	}
	text, err := prompt.View{}.Show(time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC), m)
	fmt.Println(text, err)
	// Output:
	// ; now 2027-03-01T09:00Z
	// (D a.1>b (print report) :b 20270301T1000Z) <nil>
}

func ExampleCorrection() {
	_, err := draft.Read("Gladly.")
	fmt.Println(prompt.Correction(err))
	// Output:
	// ; Your reply was not sent:
	// ; - no-message: the reply holds no message. Mend: write one message in round brackets, with its act first, on a line of its own
	// ; Write the whole reply again, mended, and nothing else.
}

func TestPromptsShowRefsRowsAndCounts(t *testing.T) {
	for _, style := range styles {
		text := prompt.System(style, nil)
		for _, shown := range []string{"(ref #a.1)", "} {$", "(count ["} {
			if !strings.Contains(text, shown) {
				t.Errorf("style %d never shows %s", style, shown)
			}
		}
		if promise := regexp.MustCompile(`.*promise.*`).FindString(text); strings.Contains(promise, "with :a") == (style == prompt.Drafts) {
			t.Errorf("style %d: %s", style, promise)
		}
	}
}
