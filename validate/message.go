package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
)

// alone applies the rules about a message's own parts.
func (r *review) alone() {
	m := r.m
	r.checkNeeds()
	r.checkKeys()
	switch m.Act {
	case ast.Tell:
		r.checkNoVariables()
	case ast.Fail:
		r.checkFailCode()
	case ast.Def:
		r.checkDef()
	case ast.Clar:
		r.checkClar()
	case ast.Sub:
		if !slices.ContainsFunc(m.Body, holdsVariable) {
			r.report(SubWithoutVar, m.Pos, "this sub has no variable, so its events have nothing to bind").
				help("put a variable where events will differ, as in (load web-1 $percent)")
		}
	}
	r.checkTerms()
}

func (r *review) checkNeeds() {
	m, needs := r.m, r.m.Act.Needs()
	if needs.Reply && m.ReplyTo == "" {
		k := r.report(ReplyRequired, m.Pos, "%s must say which message it refers to", withArticle(m.Act))
		if len(m.Body) > 0 && is[*ast.Ref](m.Body[0]) {
			k.help("a reply starts with ^, not #: write ^%s", strings.TrimPrefix(quote(m.Body[0]), "#"))
		} else {
			k.help("add ^id after the route%s", r.likelyTarget())
		}
	}
	if needs.Body && len(m.Body) == 0 {
		r.report(BodyRequired, m.Pos, "this %s has no body", m.Act).
			help("put a term after the header: %s %s", withArticle(m.Act), m.Act.Meaning())
	}
	if needs.Why && m.Keys.Get(ast.KeyWhy) == nil {
		r.report(WhyRequired, m.Pos, "%s must give its reason", withArticle(m.Act)).
			help(`%s :why with a term, such as :why (nl en "the reason")`, addOrRename(m, "reason", "because", "message", "msg", "error"))
	}
	if needs.Meaning && m.Keys.Get(ast.KeyGloss) == nil && m.Keys.Get(ast.KeyURI) == nil {
		r.report(DefGloss, m.Pos, "this def does not say what the word means").
			help(`%s :gloss (nl en "what it means") or :uri "where it is defined"`, addOrRename(m, "meaning", "means", "description", "desc", "doc", "url"))
	}
}

// addOrRename opens the advice to give m a key, for which it may have one of the others by mistake.
func addOrRename(m *ast.Message, others ...string) string {
	for _, key := range others {
		if m.Keys.Get(key) != nil {
			return "in place of :" + key + ", write"
		}
	}
	return "add"
}

// likelyTarget names the one request that the message could answer, if few are open.
func (r *review) likelyTarget() string {
	const mostSearched = 64
	if r.quiet || len(r.log.open) > mostSearched {
		return ""
	}
	if open := r.log.Answerable(r.m.From, r.m.Act); len(open) == 1 {
		return fmt.Sprintf("; the %s that waits for this is ^%s", open[0].Act, short(open[0].ID))
	}
	return ""
}

func (r *review) checkKeys() {
	m := r.m
	for _, field := range m.Keys {
		switch field.Key {
		case ast.KeyAt, ast.KeyBy:
			if !is[*ast.Instant](field.Value) {
				r.report(KeyType, keyPos(m, field.Key), ":%s must be an instant, but is %s", field.Key, quote(field.Value)).
					help("give a day, a time and an offset%s, as in :%s %sT09:00Z", unquoted(field.Value), field.Key, dayIn(field.Value))
			}
		case ast.KeyEta:
			r.checkEta(field)
		case ast.KeyPart:
			r.checkPart(field)
		case ast.KeySrc:
			r.checkEvidence(field.Value)
		default:
			if meant, ok := MeantKey(field.Key); ok {
				r.report(KeyTypo, field.Pos, "the key :%s means nothing, so it is not acted on", field.Key).help("write :%s", meant)
			}
		}
	}
}

// unquoted is the advice for a string that stands where another atom must.
func unquoted(t ast.Term) string {
	if is[*ast.String](t) {
		return " without quotes"
	}
	return ""
}

func dayIn(t ast.Term) string {
	if date, ok := t.(*ast.Date); ok {
		return date.String()
	}
	return "2027-01-05"
}

func (r *review) checkEta(eta ast.Field) {
	if !is[*ast.Duration](eta.Value) {
		r.report(KeyType, keyPos(r.m, eta.Key), ":eta must be a duration, but is %s", quote(eta.Value)).
			help("write it%s as in PT30S, PT5M, PT2H or P1D", unquoted(eta.Value))
	}
	if r.m.Act == ast.Ok && r.m.Keys.Get(ast.KeyAt) == nil {
		r.report(EtaUnanchored, eta.Pos, ":eta counts from :at, and this ok has no :at").
			help("add :at with the instant at which the ok is sent")
	}
}

func (r *review) checkPart(field ast.Field) {
	if r.m.Act != ast.Tell && r.m.Act != ast.Done {
		r.report(PartShape, field.Pos, "%s cannot be sent in slices", withArticle(r.m.Act)).
			help("drop :part; only a tell or a done has it")
	} else if _, ok := partOf(r.m); !ok {
		r.report(PartShape, keyPos(r.m, field.Key), ":part must be [i n], two integers with 1 ≤ i ≤ n").
			help("count slices from 1: the first of three is :part [1 3]")
	}
}

func (r *review) checkFailCode() {
	value, pos := r.m.Keys.Get(ast.KeyCode), keyPos(r.m, ast.KeyCode)
	switch code, isSymbol := value.(*ast.Symbol); {
	case value == nil:
		r.report(CodeRequired, pos, "a fail must have a :code").help("add :code with %s", wording.Or(ast.FailCodes()))
	case !isSymbol:
		r.report(CodeRequired, pos, ":code must be a symbol, but is %s", quote(value)).
			help("write one of these%s: %s", unquoted(value), wording.Or(ast.FailCodes()))
	case !slices.Contains(ast.FailCodes(), ast.FailCode(code.Name)):
		r.report(UnknownCode, pos, "%s is not a listed fail code", short(code.Name)).
			help("%suse %s, and put the detail in :why", didYouMean(ast.FailCode(code.Name), ast.FailCodes()), wording.Or(ast.FailCodes()))
	}
}

func didYouMean[S ~string](word S, candidates []S) string {
	if question := diag.DidYouMean(word, candidates, ""); question != "" {
		return question + " Otherwise "
	}
	return ""
}

func (r *review) checkNoVariables() {
	freeVariables(r.m.Body, skipMapKeys, func(v *ast.Var) {
		if !r.firstTime(VarInTell, v.Name) {
			return
		}
		k := r.report(VarInTell, v.Pos, "a tell states facts, but $%s has no value", short(v.Name))
		if looksLikeMoney(v) {
			k.help("$ starts a variable; money is written as in %sUSD", short(v.Name))
		} else {
			k.help("put the value in its place; to answer write {$%s value}, and to ask use ask", short(v.Name))
		}
	})
}

func (r *review) checkClar() {
	if len(r.m.Body) > 0 && !isDoubt(r.m.Body[0]) {
		r.report(ClarBody, r.m.Body[0].Position(), "this clar does not say what was unclear in a way that a program can act on").
			help(`write (unk word), (amb word [choice …]) or (parse "what went wrong")`)
	}
}

func isDoubt(t ast.Term) bool {
	f, ok := t.(*ast.Form)
	if !ok {
		return false
	}
	switch f.Head {
	case "unk":
		return len(f.Args) == 1
	case "amb":
		return len(f.Args) == 2 && is[*ast.List](f.Args[1])
	case "parse":
		return len(f.Args) == 1 && is[*ast.String](f.Args[0])
	}
	return false
}

func is[T ast.Term](t ast.Term) bool {
	_, ok := t.(T)
	return ok
}
