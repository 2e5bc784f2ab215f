package validate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

const library = `(vocab lib)
(fact lib:fine :args [(reader text)] :ret (qty EUR) :source @desk)
(fact lib:member :args [(reader text)] :source [@desk @office])
(fact lib:card :args [(card text)] :ret text :source @desk)
(fact lib:book :args [(title text)] :ret {weight (dim g)} :from [(lib:look :title $title) (lib:add)])
(action lib:look :keys {title text} :ret {weight (dim g)})
(action lib:add :keys any)
(action lib:lend :args [(title text)] :keys {to (opt text) for (opt (dim day))})
(action lib:waive :args [(reader text) (amount (qty EUR))])
`

func vocabulary(t testing.TB, text string) *vocab.Vocabulary {
	t.Helper()
	v, err := vocab.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// expand writes a script out. A line "take FORM…" is a do of @a, which @b takes on
// as #ok.N and finishes; "give FORM… => RESULT" is one whose done has that body.
// The words after " ! " on a line are the codes that its messages must get.
func expand(script string) (messages, codes []string) {
	for line := range strings.Lines(strings.TrimSpace(script)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " ! ")
		if verb, rest, _ := strings.Cut(text, " "); verb == "take" || verb == "give" {
			body, result, _ := strings.Cut(rest, " => ")
			text = fmt.Sprintf("(do #do.%d @a>@b %s) (ok #ok.%[1]d @b>@a ^do.%[1]d) (done #done.%[1]d @b>@a ^do.%[1]d %[3]s)", len(messages)+1, body, result)
		}
		messages, codes = append(messages, text), append(codes, want)
	}
	return messages, codes
}

func runScripts(t *testing.T, opts validate.Options, scripts map[string]string) {
	t.Helper()
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			lines, codes := expand(script)
			// Each line is also tried on a log that was only replayed and restored, and whose terms have all become text.
			log, replayed := validate.New(opts), validate.New(opts)
			for i, line := range lines {
				var got, again []string
				for _, term := range parse(t, line) {
					m, _ := ast.AsMessage(term)
					for _, finding := range log.Add(m) {
						got = append(got, string(finding.Code))
					}
					for _, finding := range replayed.Try(m).Findings {
						again = append(again, string(finding.Code))
					}
					replayed.Replay(m)
					for n := range 70 {
						replayed.Replay(ast.NewMessage(ast.Ask, ast.ID(fmt.Sprint("noise-", replayed.Len())), "x", "y", ast.Int(int64(n))))
					}
					if i%2 == 1 {
						replayed = restored(t, replayed, opts)
					}
				}
				if want := strings.Fields(codes[i]); !slices.Equal(got, want) || !slices.Equal(again, want) {
					t.Errorf("%s\ngot %v, after a replay %v, want %v", line, got, again, want)
				}
			}
		})
	}
}

func withRules(t testing.TB, rules string) validate.Options {
	return validate.Options{Vocabulary: vocabulary(t, library+rules)}
}

func TestWarningsThatNeedNoVocabulary(t *testing.T) {
	const cool = "(do #a.1 @a>@b (x:start) :if (< (x:heat pump) 40C))"
	const ok, done = "(ok #b.1 @b>@a ^a.1)", "(done #b.2 @b>@a ^a.1)"
	heat := func(n int, value string) string { return fmt.Sprintf("(tell #m.%d @m>@a (x:heat pump %s))", n, value) }
	runScripts(t, validate.Options{}, map[string]string{
		"a false condition":                  heat(1, "110F") + cool + ok + done + " ! if-false",
		"an unknown condition":               cool + ok + done,
		"a condition that held for a while":  heat(1, "50C") + cool + heat(2, "30C") + heat(3, "45C") + ok + heat(4, "60C") + done,
		"a condition that held before":       heat(1, "30C") + heat(2, "50C") + cool + heat(3, "45C") + ok + done + " ! if-false",
		"a condition that held till retract": heat(1, "30C") + cool + "(retract #m.2 @m>@a ^m.1 :why x)" + heat(3, "50C") + ok + done,
		"a truth retracted before the do":    heat(1, "30C") + "(retract #m.2 @m>@a ^m.1 :why x)" + cool + heat(3, "50C") + ok + done + " ! if-false",
		"parts that never held together": `(tell #m.1 @m>@a (x:p) (not (x:q))) (do #a.1 @a>@b (x:go) :if (and (x:p) (x:q)))
			(tell #m.2 @m>@a (not (x:p)) (x:q))` + ok + done + " ! if-false",
		"a clock that allowed it at the ok": `(do #a.1 @a>@b (x:go) :if (< (calc:now) 2027-01-05T10:00Z))
			(ok #b.1 @b>@a ^a.1 :at 2027-01-05T09:00Z) (done #b.2 @b>@a ^a.1 :at 2027-01-05T11:00Z)`,
		"a denial that is lifted": `(tell #m.1 @m>@a (not (= (x:n) 1))) (tell #m.2 @m>@a (= (x:n) 1)) (retract #m.3 @m>@a ^m.2 :why x)
			take (x:go) :if (= (x:n) 1)`,
		"a denial either way round": "(tell #m.1 @m>@a (not (= 1 (x:n))))\n(do #a.1 @a>@b (x:go) :if (= (x:n) 1))" + ok + done + " ! if-false",
		"claims": `(tell #a.1 @a>@b (= (calc:mul 3 4EUR) 13EUR)) ! claim-false
			(tell #a.2 @a>@b (= 1mi 1.6km) (> better worse))
			(tell #a.6 @a>@b (and (x:p) false)) ! claim-false
			(tell #a.7 @a>@b false (and (x:p) true))
			(tell #a.3 @a>@b (< 2 1) :if (x:pigs-fly))
			(ask #a.4 @a>@b (and (x:age $who $n) (>= $n 18))) (tell #b.1 @b>@a ^a.4 [{$who al $n 40} {$who bo $n 9}]) ! claim-false
			(ask #a.5 @a>@b (< 1h 61min)) (tell #b.2 @b>@a ^a.5 false) ! claim-false`,
		"units": `(tell #a.1 @a>@b (< 1kg 3lb))
			(tell #a.2 @a>@b (< 5m 1h)) ! unit-mismatch
			(sub #a.3 @a>@b (x:speed $v :unit "km/h")) (tell #b.1 @b>@a ^a.3 {$v 3m/s})
			(tell #b.2 @b>@a ^a.3 {$v 3m}) ! unit-mismatch`,
		"echoes": `give (x:pour 250mL :for PT1M) => (x:pour 0.25L :for 60s :spilt 1mL)
			give (x:pour 250mL) => (x:pour 250L) ! done-differs
			give (x:wait PT1M) => (x:wait PT2M) ! done-differs
			give (x:meet :on "2027-01-05") => (x:meet :on 2027-01-06) ! done-differs
			give (x:pour 250mL) => (x:pour 250)`,
		"loops": `(ask #a.1 @a>@b (x:q)) (no #b.1 @b>@a ^a.1 :why x) (ask #a.2 @a>@b (x:q)) (no #b.2 @b>@a ^a.2 :why x)
			(ask #a.3 @a>@b (x:q)) ! looping
			(ask #a.4 @a>@b (x:q))`,
		"shapes and keys": `(tell #a.1 @a>@b (x:f (calc:sub 1))) ! core-shape
			(tell #a.2 @a>@b 1 :ETA PT1M) ! key-typo
			(tell #a.3 @a>@b 1 :whhy x) ! key-typo
			(tell #a.4 @a>@b 1 :wy x :iif2 x :cat x)
			(tell #a.5 @a>@b (calc:each $i $list $i)) ! var-in-tell`,
		"a def with keys": `(def #a.1 @a>* brew :uri "u" :keys {cups (range 1 8)} :ret (in [weak strong]))
			(ask #a.2 @a>@b (brew $how :cups 2))
			(tell #b.1 @b>@a ^a.2 {$how muddy}) ! sig-ret
			take (brew :cups 9) ! sig-type
			take (brew) ! sig-key`,
		"a def with keys that are no map is still no error": `(def #a.1 @a>* brew :uri "u" :keys 5)` + "\ntake (brew :cups 9)",
	})
}

func TestDeclaredWords(t *testing.T) {
	opts := withRules(t, "(action shelve :args [(title text)])")
	runScripts(t, opts, map[string]string{
		"words": `take (lib:lend emma :to ann :for P2W) (shelve emma)
			take (lib:lned emma) ! unresolved-term
			take (x:batch [(lib:lend emma :for 5m)]) ! sig-type
			(tell #a.1 @a>@b true :src (lib:nothing))
			(clar #b.1 @b>@a ^a.1 (unk (lib:nothing)))
			(ask #a.2 @a>@desk (lib:fine ann $f)) (tell #desk.1 @desk>@a ^a.2 {$f 3}) ! sig-ret
			give (lib:look :title emma) => {weight heavy} ! sig-ret`,
	})
	log := validate.New(opts)
	if got := log.Unresolved(message(t, "(do #a.1 @a>@b (shelve x) (lib:lned x) (lib:lend x))")); !slices.Equal(got, []string{"lib:lned"}) {
		t.Errorf("unresolved: %v", got)
	}
	lines, _ := expand("give (x:go) => (lib:lend 7) (lib:lned)")
	if findings := validate.Check(parse(t, lines[0]), opts); len(findings) != 2 || findings.HasErrors() {
		t.Errorf("a done gets warnings for its content, not %v", findings)
	}
}

func TestFacts(t *testing.T) {
	const lend = "take (lib:lend emma :to ann)"
	const clean = "(tell #desk.1 @desk>@a (lib:fine ann 0EUR))\n"
	runScripts(t, withRules(t, "(rule no-fines :on (lib:lend :to $r) :must (= (lib:fine $r) 0EUR))"), map[string]string{
		"from the source":     clean + "(tell #a.1 @a>@b (lib:fine ann 5EUR))\n" + lend,
		"from another":        "(tell #office.1 @office>@a (lib:fine ann 0EUR))\n" + lend + " ! rule-unproven",
		"replaced":            clean + "(tell #desk.2 @desk>@a (= (calc:add 1EUR 1EUR) (lib:fine \"ann\")))\n" + lend + " ! rule-broken",
		"with an error":       "(tell #desk.1 @desk>@a (lib:fine ann 0EUR) :at soon) ! key-type\n" + lend + " ! rule-unproven",
		"in a doubtful and":   "(tell #desk.1 @desk>@a (and (lib:fine ann 0EUR) ~0.5))\n" + lend + " ! rule-unproven",
		"beside a doubt":      "(tell #desk.1 @desk>@a (and (lib:fine ann 0EUR) (lib:member ann ~0.5)))\n" + lend,
		"denied":              clean + "(tell #desk.2 @desk>@a (not (lib:fine ann 0EUR)))\n" + lend + " ! rule-unproven",
		"answered with none":  clean + "(ask #a.1 @a>@desk (= (lib:fine ann) $f)) (tell #desk.2 @desk>@a ^a.1 (none))\n" + lend + " ! rule-unproven",
		"none for a question": clean + "(ask #a.1 @a>@desk (and (lib:fine ann $f) (> $f 1EUR))) (tell #desk.2 @desk>@a ^a.1 (none))\n" + lend,
		"corrected": `(ask #a.1 @a>@desk (lib:fine ann $f)) (tell #desk.1 @desk>@a ^a.1 {$f 9EUR})
			(retract #desk.2 @desk>@a ^desk.1 :why x) (tell #desk.3 @desk>@a ^a.1 {$f 0EUR})` + "\n" + lend,
		"slices that disagree": `(ask #a.1 @a>@desk (lib:fine $r $f)) (tell #desk.1 @desk>@a ^a.1 [{$r ann $f 1EUR}] :part [1 2])
			(tell #desk.2 @desk>@a ^a.1 [{$r ann $f 0EUR} {$r ann $f 0EUR}] :part [2 2])` + "\n" + lend + " ! rule-unproven",
		"events follow each other": `(sub #a.1 @a>@desk (lib:fine $r $f)) (tell #desk.1 @desk>@a ^a.1 {$r ann $f 1EUR})
			(tell #desk.2 @desk>@a ^a.1 {$r ann $f 0EUR})` + "\n" + lend,
		"a comparison is learned from the source alone": `(tell #a.1 @a>@b (not (< (lib:fine ann) 1EUR)))
			take (x:go) :if (< (lib:fine ann) 1EUR)
			(tell #desk.1 @desk>@b (not (< (lib:fine ann) 1EUR)))
			take (x:go) :if (< (lib:fine ann) 1EUR) ! if-false`,
	})
	runScripts(t, withRules(t, "(rule light :on (lib:lend $t) :must (< (calc:get (lib:book $t) weight) 2kg))"), map[string]string{
		"results": `take (lib:lend emma) ! rule-unproven
			give (lib:look :title emma) => {weight 300g}
			give (lib:add) => {title atlas weight 9lb}
			take (lib:lend emma)
			take (lib:lend atlas) ! rule-broken
			(retract #b.1 @b>@a ^done.2 :why x)
			take (lib:lend emma) ! rule-unproven`,
	})
}

func TestARuleSeesAPlanButNotItsSteps(t *testing.T) {
	opts := withRules(t, `(action coop:plan :args [(step any)])
		(rule one-plan :on (coop:plan) :once []) (rule never :on (lib:lend) :must false)`)
	runScripts(t, opts, map[string]string{"two plans": `take (coop:plan (lib:lend emma))
		take (coop:plan (lib:lend atlas)) ! rule-broken`})
}

func TestHistory(t *testing.T) {
	const waive = "(do #a.1 @a>@b (lib:waive ann 6EUR)) (ok #b.1 @b>@a ^a.1)"
	const again = "\ntake (lib:waive \"ann\" 6EUR)"
	scripts := map[string]string{
		"under way":     waive + again + " ! rule-broken",
		"failed":        waive + "(fail #b.2 @b>@a ^a.1 :code denied :why x)" + again,
		"timed out":     waive + "(fail #b.2 @b>@a ^a.1 :code timeout :why x)" + again + " ! rule-broken",
		"interrupted":   waive + "(fail #b.2 @b>@a ^a.1 :code internal :why (coop:interrupted))" + again + " ! rule-broken",
		"no, retracted": waive + "(no #b.2 @b>@a ^a.1 :why x) (retract #b.3 @b>@a ^b.2 :why x)" + again + " ! rule-broken",
		"ok, retracted": waive + "(retract #b.2 @b>@a ^b.1 :why x)" + again + " ! rule-broken",
		"in one do":     "take (lib:waive ann 6EUR) (x:and (lib:waive ann 6EUR)) ! rule-broken",
		"another":       waive + "\ntake (lib:waive bo 6EUR)",
		"two takers": `(do #a.1 @a>* (lib:waive ann 6EUR)) (ok #b.1 @b>@a ^a.1) (no #c.1 @c>@a ^a.1 :why x)
			(ok #d.1 @d>@a ^a.1) ! rule-broken`,
		"taken on late": `(do #a.1 @a>@b (lib:waive ann 6EUR) "` + strings.Repeat("long ", 300) + `") (no #b.1 @b>@a ^a.1 :why x)` + again + `
			(retract #b.2 @b>@a ^b.1 :why x) (ok #b.3 @b>@a ^a.1) ! rule-broken`,
	}
	runScripts(t, withRules(t, "(rule once :on (lib:waive $r) :once [$r])"), scripts)
	runScripts(t, withRules(t, `(rule budget :on (lib:waive $r $n) :must (<= (calc:add $n (calc:sum (calc:earlier (lib:waive $r $m) $m))) 10EUR))`), scripts)
}

func TestApprovals(t *testing.T) {
	const form = "(lib:waive ann 50EUR)"
	approved := func(n int, by string) string {
		return fmt.Sprintf("(prop #a.%d @a>@%s %s) (acc #%[2]s.%[1]d @%[2]s>@a ^a.%[1]d)\n", n, by, form)
	}
	const take = "take " + form
	runScripts(t, withRules(t, "(rule large :on (lib:waive $r $n) :when (> $n 10EUR) :approval [@head @deputy @b])"), map[string]string{
		"spent":            approved(1, "head") + take + "\n" + take + " ! approval-missing",
		"by the performer": approved(1, "b") + take + " ! approval-missing",
		"one for each":     approved(1, "head") + approved(2, "deputy") + take + " " + form,
		"withdrawn":        approved(1, "head") + approved(2, "head") + "(retract #head.3 @head>@a ^head.1 :why x)\n" + take + "\n" + take + " ! approval-missing",
		"an acc with an error": "(prop #a.1 @a>@head " + form + ") (acc #head.1 @head>@a ^a.1 :at now) ! key-type\n" +
			take + " ! approval-missing",
	})
	runScripts(t, withRules(t, "(rule any :on (lib:waive) :approval [@head @deputy]) (rule second :on (lib:waive) :approval @deputy)"), map[string]string{
		"as few as serve are spent": approved(1, "head") + approved(2, "deputy") + take + "\n" + take + " ! approval-missing",
	})
	runScripts(t, withRules(t, "(rule first :on (lib:waive) :approval @head) (rule second :on (lib:waive) :approval @deputy)"), map[string]string{
		"two approvers": approved(1, "head") + approved(2, "deputy") + take,
		"two accs":      "(prop #a.1 @a>* " + form + ") (acc #head.1 @head>@a ^a.1) (acc #deputy.1 @deputy>@a ^a.1)\n" + take,
	})
}

func TestJudgeLeadsToTheOk(t *testing.T) {
	log := logAfter(t, "(do #a.1 @a>@b (lib:lend emma :to k7) :if (and (x:open) (< (x:queue) 3)))", withRules(t, `
		(rule member :on (lib:lend :to $card) :must (lib:member (lib:card $card)))
		(rule light :on (lib:lend $t) :must (< (calc:get (lib:book $t) weight) 2kg) :approval [@a @head])`))
	judge := func(after string, missing ...string) validate.Judgement {
		t.Helper()
		for _, term := range parse(t, after) {
			if findings := log.AddTerm(term); len(findings) > 0 {
				t.Fatal(findings)
			}
		}
		j, _ := log.Judge(1, "b", time.Time{})
		var got []string
		for _, fact := range j.Missing() {
			if calls := fact.Calls(); calls != nil {
				got = append(got, calls[0].String())
			} else {
				got = append(got, fact.Question().String())
			}
		}
		if !slices.Equal(got, missing) {
			t.Fatalf("missing %q, want %q", got, missing)
		}
		return j
	}
	if j := judge("", "(x:open)", "(x:queue $value)", "(lib:card k7 $value)", "(lib:look :title emma)"); j.Verdict() != vocab.Unknown {
		t.Errorf("with no facts the verdict is %s", j.Verdict())
	}
	judge(`(tell #m.1 @m>@b (x:open) (x:queue 1)) (tell #desk.1 @desk>@b (lib:card k7 ann) :at 2027-01-05T09:00Z)
		(do #b.1 @b>@c (lib:look :title emma)) (ok #c.1 @c>@b ^b.1) (done #c.2 @c>@b ^b.1 {weight 1kg})`, "(lib:member ann)")
	j := judge("(tell #office.1 @office>@b (lib:member ann))")
	if wanted := j.Rulings[1].Approval; j.Verdict() != vocab.True || j.Allows() || !slices.Equal(wanted.Approvers, []ast.Name{"head"}) {
		t.Fatalf("only the approval of @head should be wanted: %+v", j)
	}
	if at := j.Rulings[0].Facts[0].At; !at.Equal(instant(t, "2027-01-05T09:00Z")) {
		t.Errorf("the card was told at %v", at)
	}
	j = judge(fmt.Sprintf("(prop #b.2 @b>@head %s) (acc #head.1 @head>@b ^b.2)", j.Rulings[1].Form))
	var evidence []ast.ID
	for _, entry := range j.Evidence() {
		evidence = append(evidence, entry.ID)
	}
	if !j.Allows() || !slices.Equal(evidence, []ast.ID{"m.1", "desk.1", "c.2", "office.1", "head.1"}) {
		t.Errorf("allowed: %v, on %v", j.Allows(), evidence)
	}
	judge("(ok #b.3 @b>@a ^a.1)")
	if _, ok := log.Judge(2, "b", time.Time{}); ok {
		t.Error("a tell was judged")
	}
}

func TestAResultGrowsOld(t *testing.T) {
	opts := withRules(t, "(rule light :on (lib:lend $t) :must (< (calc:get (lib:book $t) weight) 2kg))")
	opts.FreshFor = time.Hour
	log := logAfter(t, `(do #a.1 @a>@b (lib:lend emma)) (do #a.2 @a>@b (lib:look :title emma)) (ok #b.1 @b>@a ^a.2)
		(done #b.2 @b>@a ^a.2 {weight 1kg} :at 2027-01-05T09:00Z)`, opts)
	for now, want := range map[string]bool{"2027-01-05T10:00Z": true, "2027-01-05T10:01Z": false, "": false} {
		if j, _ := log.Judge(1, "b", instant(t, now)); j.Allows() != want {
			t.Errorf("at %q: allowed %v", now, !want)
		}
	}
}

func TestABreachTeaches(t *testing.T) {
	opts := withRules(t, `(rule no-more :gloss "Waive no more than is owed." :on (lib:waive $r $n) :must (<= $n (lib:fine $r)))`)
	for script, says := range map[string][]string{
		"(tell #desk.1 @desk>@a (lib:fine ann 4EUR))\ntake (lib:waive ann 9EUR)": {
			"no-more", "Waive no more than is owed.", "9EUR <= 4EUR is false", "2:1: the request for (lib:waive ann 9EUR)", ":10:1", "1:1: (lib:fine ann) is 4EUR",
		},
		"(tell #desk.1 @desk>@a (lib:fine ann 40EUR) ~0.9)\ntake (lib:waive ann 9EUR)": {"(lib:fine ann) is missing: ask @desk", "confidence below 1"},
	} {
		lines, _ := expand(script)
		page := diag.Renderer{}.Render(validate.Check(parse(t, strings.Join(lines, "\n")), opts)[0])
		for _, text := range says {
			if !strings.Contains(page, text) {
				t.Errorf("no %q in\n%s", text, page)
			}
		}
	}
}
