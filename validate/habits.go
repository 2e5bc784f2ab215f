package validate

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// A repeat is the hash of a request as it could be sent again.
type repeat uint64

func (r *review) repeat() repeat {
	var about serial // what a request without a body replies to, or another names under :for, :goal or :retry
	if len(r.m.Body) == 0 {
		about = r.target
	} else if cause, ok := ast.AsRef(cmp.Or(r.m.Keys.Get("for"), r.m.Keys.Get("goal"), r.m.Keys.Get("retry"))); ok {
		about = r.cited(cause)
	}
	var try int64 // a hub repeats a task on purpose, and counts the times
	if number, ok := r.m.Keys.Get("try").(*ast.Number); ok {
		try, _ = number.Int64()
	}
	key := r.log.buffer
	for _, n := range [...]int64{int64(r.from), int64(r.to), int64(r.m.Act), int64(about), try} {
		key = binary.AppendVarint(key, n)
	}
	return repeat(r.log.digestOfBytes(append(key, r.bodyKey...))[0])
}

// checkLoop reports a request that was turned down the last two times.
func (r *review) checkLoop() {
	l := r.log
	r.bodyKey = vocab.KeyOf(r.m.Body...)
	if r.quiet {
		return
	}
	last := l.repeats[r.repeat()]
	if last == 0 {
		return
	}
	first := l.at(last).request.repeats
	if first == 0 || l.words.latestDef > first || !l.wasTurnedDown(first) || !l.wasTurnedDown(last) {
		return
	}
	r.report(Looping, r.m.Pos, "this %s was turned down the last two times, as #%s and #%s, and nothing in it has changed", r.m.Act, short(l.at(first).id), short(l.at(last).id)).
		see(l.note(serial(l.Outcome(int(last)).Answer), "the last answer")).
		help("act on the reason that was given: change the request, ask another agent, or give up")
}

func (l *Log) wasTurnedDown(request serial) bool {
	answer := serial(l.Outcome(int(request)).Answer)
	return answer != 0 && turnsDown(l.at(answer).act)
}

// checkEvidence reports a source that another agent has withdrawn.
func (r *review) checkEvidence(src ast.Term) {
	ast.Walk(src, func(t ast.Term) bool {
		id, ok := ast.AsRef(t)
		if !ok {
			return true
		}
		if n := r.cited(id); n != 0 && !r.log.stands(n) && r.log.at(n).from != r.from && r.firstTime(StaleEvidence, string(id)) {
			r.report(StaleEvidence, t.Position(), "#%s is cited as evidence, but %s has retracted it", short(id), r.log.agent(r.log.at(n).from)).
				see(r.log.note(r.log.at(n).retractedBy, "it is retracted here")).help("ask again, and cite the new answer")
		}
		return false
	})
}

// MeantKey returns the key of the language that a message's key is a typo for:
// :if, :by, :at, :why or :eta with a letter doubled or in another case.
func MeantKey(key string) (meant string, ok bool) {
	if len(key) > len(ast.KeyWhy)+1 {
		return "", false
	}
	lower := strings.ToLower(key)
	for _, meant := range [...]string{ast.KeyIf, ast.KeyBy, ast.KeyAt, ast.KeyWhy, ast.KeyEta} {
		if key != meant && (lower == meant || hasLetterDoubled(lower, meant)) {
			return meant, true
		}
	}
	return "", false
}

func hasLetterDoubled(typo, word string) bool {
	for i := 0; i < len(word) && len(typo) == len(word)+1; i++ {
		if typo[:i+1] == word[:i+1] && typo[i+1:] == word[i:] {
			return true
		}
	}
	return false
}
