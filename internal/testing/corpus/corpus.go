// Package corpus makes the seeded, model-written log that the benchmarks read:
// eight agents who ask, delegate and negotiate, without a finding.
package corpus

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/aicl-go/aicl/ast"
)

// Known lists the heads that the log uses.
func Known() []string {
	return []string{"temp", "rollout", "error-rate", "meeting", "busy", "log-line", "sensor"}
}

// A Script is the writing of the log's free text.
type Script int

// The scripts.
const (
	ASCII Script = iota
	CJK
)

type writer struct {
	random *rand.Rand
	sent   map[ast.Name]int
	now    time.Time
	slot   time.Time
	script Script
}

// Messages yields the same endless log every time.
func Messages(script Script) iter.Seq[*ast.Message] {
	return func(yield func(*ast.Message) bool) {
		w := &writer{random: rand.New(rand.NewPCG(3, 14)), sent: map[ast.Name]int{}, script: script,
			now: time.Date(2027, time.January, 5, 9, 0, 0, 0, time.FixedZone("", 9*3600))}
		w.slot = w.now.Add(24 * time.Hour)
		agents := []ast.Name{"hub", "ops", "planner", "db-2", "web", "eu-west", "a", "b"}
		exchanges := []func(a, b ast.Name) []*ast.Message{w.question, w.question, w.job, w.negotiation, w.report}
		for {
			a := w.random.IntN(len(agents))
			b := (a + 1 + w.random.IntN(len(agents)-1)) % len(agents)
			for _, m := range exchanges[w.random.IntN(len(exchanges))](agents[a], agents[b]) {
				if !yield(m) {
					return
				}
			}
		}
	}
}

func (w *writer) id(sender ast.Name) ast.ID {
	w.sent[sender]++
	w.now = w.now.Add(time.Duration(w.random.IntN(20)) * time.Second)
	return ast.ID(fmt.Sprintf("%s.%d", sender, w.sent[sender]))
}

func (w *writer) reply(to *ast.Message, act ast.Act, body ...ast.Term) *ast.Message {
	return to.Reply(act, w.id(to.To), body...)
}

func (w *writer) word(words ...string) string { return words[w.random.IntN(len(words))] }

func (w *writer) question(a, b ast.Name) []*ast.Message {
	place := ast.Sym(w.word("tokyo", "oslo", "lima", "cape-town"))
	ask := ast.NewMessage(ast.Ask, w.id(a), a, b, ast.NewForm("temp", place, ast.Variable("t")).With("unit", ast.Sym("C")).With("at", ast.Time(w.now)))
	tell := w.reply(ask, ast.Tell, ast.Bind("t", ast.Qty(float64(w.random.IntN(400)-50)/10, "C")))
	return []*ast.Message{ask, tell.With("src", ast.NewForm("sensor", ast.Int(w.random.Int64N(500)))).WithConfidence(0.9)}
}

func (w *writer) job(a, b ast.Name) []*ast.Message {
	build := ast.Sym(fmt.Sprintf("build-%d", w.random.IntN(10_000)))
	rollout := ast.NewForm("rollout", build).With("region", ast.Sym(w.word("eu-west-1", "us-east-2")))
	healthy := ast.NewForm("<", ast.NewForm("error-rate", build).With("window", ast.Span(10*time.Minute)), ast.Qty(0.5, "%"))
	do := ast.NewMessage(ast.Do, w.id(a), a, b, rollout).With("if", healthy).With("by", ast.Time(w.now.Add(time.Hour)))
	ok := w.reply(do, ast.Ok).With("at", ast.Time(w.now)).With("eta", ast.Span(5*time.Minute))
	return []*ast.Message{do, ok, w.reply(do, ast.Done, rollout)}
}

func (w *writer) negotiation(a, b ast.Name) []*ast.Message {
	w.slot = w.slot.Add(time.Hour) // no proposal is made twice
	at := w.slot
	meeting := ast.NewForm("meeting").With("with", ast.NewList(&ast.Agent{Name: a}, &ast.Agent{Name: b})).
		With("at", ast.Time(at)).With("dur", ast.Span(30*time.Minute))
	prop := ast.NewMessage(ast.Prop, w.id(a), a, b, meeting)
	if w.random.IntN(2) == 0 {
		return []*ast.Message{prop, w.reply(prop, ast.Acc)}
	}
	busy := ast.NewForm("busy", &ast.Agent{Name: b}).With("from", ast.Time(at)).With("to", ast.Time(at.Add(2*time.Hour)))
	return []*ast.Message{prop, w.reply(prop, ast.Rej).With("why", busy)}
}

func (w *writer) report(a, b ast.Name) []*ast.Message {
	text := ast.NL("en", w.word("The connection pool ran out while the nightly index was being rebuilt; two replicas were restarted.",
		"Disk use on the primary passed \"warning\" and is still growing.\nOld snapshots can be removed."))
	if w.script == CJK {
		text = ast.NL("ja", w.word("夜間の索引の再構築中に接続プールが尽きたため、二つのレプリカを再起動しました。監視を続けています。",
			"主系のディスク使用量が\"警告\"を超え、まだ増えています。\n古いスナップショットは削除できます。"))
	}
	return []*ast.Message{ast.NewMessage(ast.Tell, w.id(a), a, b, ast.NewForm("log-line", ast.Sym("payments"), text))}
}
