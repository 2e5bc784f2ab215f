package validate

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
)

const mostListed = 5 // agents or slices in one finding

// openCode returns the finding for an act that is left open. An unsub has none.
func openCode(act ast.Act) (diag.Code, bool) {
	switch act {
	case ast.Ask:
		return OpenAsk, true
	case ast.Do:
		return OpenDo, true
	case ast.Prop:
		return OpenProp, true
	case ast.Def:
		return OpenDef, true
	case ast.Sub:
		return OpenSub, true
	case ast.Why:
		return OpenWhy, true
	}
	return "", false
}

// leftOpen returns the findings of an open request.
func (l *Log) leftOpen(n serial, now time.Time) diag.List {
	rec := l.at(n)
	code, ok := openCode(rec.act)
	if !ok {
		return nil
	}
	var taken, sliced, promised answer // of each kind the earliest
	for _, a := range rec.underway() {
		if a.takenBy != 0 && (taken.takenBy == 0 || a.takenBy < taken.takenBy) {
			taken = a
		}
		if a.slices != nil && (sliced.slices == nil || a.slices.first < sliced.slices.first) {
			sliced = a
		}
		if a.promised != nil && !now.IsZero() && now.After(*a.promised) && (promised.takenBy == 0 || a.takenBy < promised.takenBy) {
			promised = a
		}
	}
	findings := diag.List{l.unanswered(n, code, taken.takenBy)}
	if sliced.slices != nil {
		findings = append(findings, l.missingSlices(rec, sliced.slices))
	}
	switch by := rec.request.deadline; {
	case by != nil && !now.IsZero() && now.After(*by) && (rec.act == ast.Do || rec.act == ast.Ask):
		k := newRemark(DeadlinePassed, rec.id, rec.pos, fmt.Sprintf("the deadline %s has passed; it is now %s", instant(*by), instant(now)))
		k.help("the receiver should answer fail with :code timeout, or the sender should retract it")
		findings = append(findings, diag.Diagnostic(k))
	case promised.promised != nil:
		k := newRemark(EtaExpired, rec.id, rec.pos, fmt.Sprintf("this was promised for %s; it is now %s", instant(*promised.promised), instant(now)))
		k.see(l.note(promised.takenBy, "the promise")).help("ask after it with (status (ref #%s) $s), or retract it", short(rec.id))
		findings = append(findings, diag.Diagnostic(k))
	}
	return findings
}

func (l *Log) unanswered(n serial, code diag.Code, takenBy serial) diag.Diagnostic {
	request := l.describe(n)
	owing, id := agentList(request.OwedBy), short(request.ID)
	k := newRemark(code, request.ID, request.Pos, fmt.Sprintf("%s never answered this %s", owing, request.Act))
	k.help("reply to ^%s with %s, or retract it", id, wording.Or(request.Act.Answers()))
	switch {
	case takenBy != 0:
		k.Text = owing + " took this do on and never finished it"
		k.see(l.note(takenBy, "it is taken on here")).help("reply to ^%s with done or fail, or retract it", id)
	case request.State == Partial:
		k.Text = fmt.Sprintf("%s answered only part of this %s", owing, request.Act)
	case request.To == ast.Everyone:
		k.Text = fmt.Sprintf("nobody answered this %s", request.Act)
	}
	l.omitted.blameReply(&k, request.ID)
	if l.at(n).renamed {
		k.help("#%s now names a later message, so nothing can answer this one; give each an id of its own", id)
	}
	return diag.Diagnostic(k)
}

func agentList(agents []ast.Name) string {
	var names []string
	for _, name := range agents[:min(len(agents), mostListed)] {
		names = append(names, "@"+short(name))
	}
	if more := len(agents) - mostListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

func (l *Log) missingSlices(rec *record, s *sliceSet) diag.Diagnostic {
	var missing []string
	for i := int64(1); i <= s.count && len(missing) <= mostListed; i++ {
		if s.byIndex[i] == 0 {
			missing = append(missing, strconv.FormatInt(i, 10))
		}
	}
	if len(missing) > mostListed {
		missing[mostListed] = "…"
	}
	text := fmt.Sprintf("only %d of %d slices came; missing: %s", len(s.byIndex), s.count, strings.Join(missing, ", "))
	k := newRemark(PartMissing, rec.id, rec.pos, text)
	k.see(l.note(s.first, "the first slice that came")).help("send the rest, starting with :part [%s %d], or answer fail", missing[0], s.count)
	return diag.Diagnostic(k)
}

func (l *Log) unclosedClaim(c claim) diag.Diagnostic {
	status, closer, id := "is done", ast.Done, short(l.at(c.about).id)
	if c.failed {
		status, closer = "has failed", ast.Fail
	}
	closers := []ast.Act{closer}
	if act := l.at(c.about).act; !act.AnsweredBy(closer) {
		closers = act.Answers()
	}
	k := newRemark(StatusUnclosed, l.at(c.by).id, c.pos, fmt.Sprintf("this says that #%s %s, but nothing closed it", id, status))
	k.see(l.note(c.about, "this request is still open")).help("a status closes nothing; also reply to ^%s with %s", id, wording.Or(closers))
	return diag.Diagnostic(k)
}
