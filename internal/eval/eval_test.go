package eval

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/modeltest"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

func readBack(t testing.TB, text string) []Question {
	t.Helper()
	messages, book, err := Sample()
	if err != nil || book.Warnings() != nil {
		t.Fatal(err, book.Warnings())
	}
	if text != "" {
		messages, _ = parseMessages(text)
	}
	counter, _ := tokenizer.Open("heuristic")
	questions, err := ReadBack(messages, book, counter)
	if err != nil {
		t.Fatal(err)
	}
	return questions
}

var allWriting = sync.OnceValues(func() ([]Question, error) { return Writing(0) })

func writing(t testing.TB) []Question {
	t.Helper()
	questions, err := allWriting()
	if err != nil {
		t.Fatal(err)
	}
	return slices.Clone(questions)
}

func TestTheWantedReplyIsCorrectAndAnEchoIsNot(t *testing.T) {
	for _, q := range slices.Concat(readBack(t, ""), writing(t)) {
		if outcome, detail := q.judge(q.want); outcome != Correct {
			t.Errorf("%s, %s: %s is %s: %s", q.name, q.mode, q.want, outcome, detail)
		}
		if outcome, _ := q.judge(q.text); (outcome == Correct) != (q.mode == Readable) {
			t.Errorf("%s, %s: an echo is %s", q.name, q.mode, outcome)
		}
		if (q.grammar.GBNF != "") != (q.mode == DraftGrammar) {
			t.Errorf("%s, %s: a grammar of %d bytes", q.name, q.mode, len(q.grammar.GBNF))
		}
	}
}

func TestTheBuiltInConversationsAreClean(t *testing.T) {
	check := func(text string, known []string, words *vocab.Vocabulary) {
		terms, err := codec.Parse(text)
		log := validate.New(validate.Options{Known: known, Vocabulary: words})
		for _, term := range terms {
			if findings := log.AddTerm(term); len(findings) > 0 {
				err = findings
			}
		}
		if err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	_, book, _ := Sample()
	check(sampleMessages, book.Concepts(), nil)
	all, err := situations()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		known := s.heads
		if strings.Contains(s.want, "(unk frobnicate)") {
			known = []string{"frobnicate"}
		}
		check(s.log+s.want, known, s.team.words)
	}
}

func TestTheReadBackPromptIsTrue(t *testing.T) {
	if term, err := codec.ParseTerm(denseExample); err != nil || codec.Sprint(term) != canonicalExample {
		t.Errorf("the example reads as %v, %v", term, err)
	}
	for _, act := range ast.Acts() {
		if !slices.Contains(strings.Fields(readBackPrompt(nil)), string(act.Letter())+"="+act.String()) {
			t.Errorf("%s is missing", act)
		}
	}
}

func TestKindsOfMisreading(t *testing.T) {
	const want = `(do #a.1 @a>@b (cold-storage "x>y 20270101T0900Z" :days 2 :price 5EUR) :by 2027-01-01T09:00Z ~0.5)`
	q := readBack(t, strings.Replace(want, " :by", ` :sig (ed25519 "x") :by`, 1))[0]
	for _, c := range []struct {
		old, new string
		want     Outcome
	}{
		{"(do ", "Here:\n```\n(do\n  ", Correct},
		{":days 2 :price 5EUR", ":price 5EUR :days 2", Correct},
		{"#a.1 @a>@b", "@a>@b #a.1", Correct},
		{"(do", "(D", WrongAct},
		{"(do", "(ask", WrongAct},
		{"cold-storage", "冷蔵", WrongVocabulary},
		{"cold-storage", "fridge", WrongVocabulary},
		{"cold-storage", "freezer", WrongVocabulary},
		{":price", ":価", WrongVocabulary},
		{":by", ":b", WrongVocabulary},
		{"#a.1 @a>@b", "a.1>b", WrongStructure},
		{"2027-01-01T09:00Z", "20270101T0900Z", WrongStructure},
		{"@a>@b", "@b>@a", WrongStructure},
		{"5EUR", "6EUR", WrongStructure},
		{"~0.5", "~0.6", WrongStructure},
		{" :days 2", "", WrongStructure},
		{"cold-storage", "氷", Unparseable},
		{"~0.5)", "", Unparseable},
		{want, want + "\n" + want, Unparseable},
		{want, "", Unparseable},
	} {
		if got, detail := q.judge(strings.Replace(want, c.old, c.new, 1)); got != c.want {
			t.Errorf("%s for %s: got %s (%s), want %s", c.new, c.old, got, detail, c.want)
		}
	}
}

func TestKindsOfMiswriting(t *testing.T) {
	questions := writing(t)
	for _, c := range []struct {
		mode  Mode
		reply string
		want  Outcome
	}{
		{Full, "(tell #bob.1 @bob>@ann ^ann.1 {$n 40})", Correct},
		{Full, "(T ^ann.1 {$n 40})", BadHeader},
		{Full, "(T ann.2>bob ^ann.1 {$n 40})", BadHeader},
		{Full, "(T bob.1>eve {$n 40})", BadHeader},
		{Full, "(T #ann.1 @bob>@ann ^ann.1 {$n 40})", BadHeader},
		{Full, "(T bob.1>ann ^ann.2 {$n 40})", BadHeader},
		{Full, "(T bob.1>ann {$n 40})", OffTarget},
		{Draft, "<think>(K)</think>(T ^ann.1 {$n 40})", Correct},
		{Draft, "(T ann.2>bob ^ann.1 {$n 40})", BadHeader},
		{Draft, "(T 40)", Invalid},
		{Draft, "(T {$n 40})\n(K ^ann.1)", Invalid},
		{Draft, "(N :w busy)", OffTarget},
		{Draft, "(T {$n 4})", OffTarget},
		{Draft, "Forty.", Unparseable},
	} {
		q := questions[slices.IndexFunc(questions, func(q Question) bool { return q.name == "bind" && q.mode == c.mode })]
		if got, detail := q.judge(c.reply); got != c.want {
			t.Errorf("%s, %s: got %s (%s), want %s", c.mode, c.reply, got, detail, c.want)
		}
	}
}

func FuzzJudge(f *testing.F) {
	reading, written := readBack(f, ""), writing(f)
	for _, q := range []Question{reading[1], reading[len(reading)-1], written[0], written[len(written)-1]} {
		f.Add(q.text)
		f.Add(q.want)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		for i, q := range []Question{reading[1], written[0], written[len(written)-1]} {
			if outcome, _ := q.judge(reply); !slices.Contains([]Task{Read, Write, Write}[i].Outcomes(), outcome) {
				t.Errorf("%s: the outcome %q", q.mode, outcome)
			}
		}
	})
}

// The files were written by the first release, whose prompts and grammars were others. Its server always said (K) for
// the first. For the second, which has all its situations, it took no grammar and said (T {$n 41}), which was correct once.
func TestAResultOfVersion1Resumes(t *testing.T) {
	questions := writing(t)
	for name, replies := range map[string]int{"write-v1.json": 3, "write-v1-all.json": 32} {
		saved, err := os.ReadFile(filepath.Join("testdata", name))
		file := filepath.Join(t.TempDir(), name)
		if err != nil || os.WriteFile(file, saved, 0o600) != nil {
			t.Fatal(err)
		}
		server, warned := modeltest.Serve(t, modeltest.Says("(X)")...), ""
		counter, _ := tokenizer.Open("heuristic")
		result, err := Run{
			Settings: Settings{Task: Write, Model: "openai:m"}, Questions: questions, Tokenizer: counter, Answerer: server.Model(t, ""), File: file,
			Progress: func(int, int, Trial) {}, Warn: func(text string) { warned = text },
		}.Do(t.Context())
		if err != nil || len(server.Calls()) != len(result.Trials)-replies || !strings.Contains(warned, "of another release") {
			t.Fatalf("%s: %v, after %d calls and the warning %q", name, err, len(server.Calls()), warned)
		}
		if i := slices.IndexFunc(result.Trials, func(trial Trial) bool { return trial.Outcome == Correct }); i >= 0 {
			t.Errorf("%s: %+v is correct", name, result.Trials[i])
		}
	}
}
