package validate

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/vocab"
)

// checkTerms applies the rules about the terms inside a message, at any depth.
func (r *review) checkTerms() {
	r.checkRun(r.m.Body)
	r.checkReservedKeys(r.m.Keys)
	for _, t := range r.m.Body {
		ast.Walk(t, r.checkTerm)
	}
	for _, field := range r.m.Keys {
		if r.m.Act == ast.Def && (field.Key == ast.KeyArgs || field.Key == ast.KeyRet || field.Key == keyKeys) {
			// Here a head is a parameter's name, which may well be "status" or "blob".
			ast.Walk(field.Value, r.checkSpelling)
		} else {
			ast.Walk(field.Value, r.checkTerm)
		}
	}
}

func (r *review) checkTerm(t ast.Term) bool {
	switch t := t.(type) {
	case *ast.Form:
		r.checkSpelling(t)
		r.checkForm(t)
		r.checkRun(t.Args)
	case *ast.List:
		r.checkRun(t.Items)
	default:
		r.checkLiteral(t)
	}
	return true
}

// checkSpelling reports what dense text cannot carry.
func (r *review) checkSpelling(t ast.Term) bool {
	f, ok := t.(*ast.Form)
	if !ok {
		return true
	}
	if ast.IsReservedHead(f.Head) && r.firstTime(ReservedHead, f.Head) {
		r.report(ReservedHead, f.Pos, "the head %s is a single capital, which dense text keeps for acts", f.Head).
			help("give it a longer name")
	}
	r.checkReservedKeys(f.Keys)
	return true
}

func (r *review) checkReservedKeys(keys ast.Fields) {
	for _, field := range keys {
		if long, ok := ast.LongKey(field.Key); ok && r.firstTime(ReservedKey, field.Key) {
			r.report(ReservedKey, field.Pos, "the key :%s is how dense text spells :%s", field.Key, long).
				help("write :%s if that is meant, or else give the key a longer name", long)
		}
	}
}

func (r *review) checkForm(f *ast.Form) {
	if fault := shapeFault(f); fault != "" {
		r.report(CoreShape, f.Pos, "%s", fault).help("mend it, or use a word of your own; as it stands it has no value")
	}
	switch f.Head {
	case "nl":
		if _, _, ok := ast.AsNL(f); !ok {
			mend := `write (nl en "the text")`
			if len(f.Args) > 2 && is[*ast.String](f.Args[1]) {
				mend += `; a quote inside the text is written \"`
			}
			r.report(NLShape, f.Pos, "nl takes a language and then one string").help("%s", mend)
		}
	case "status":
		if _, _, ok := statusParts(f); !ok {
			r.report(StatusShape, f.Pos, "status takes a ref to a request and then a variable or a status").
				help("write (status (ref #a.1) $s); for the state of anything else, use a word of your own")
		}
	case "blob":
		r.checkBlob(f)
	case "ref":
		r.checkRef(f)
	case "=", "!=", "<", "<=", ">", ">=":
		r.checkUnits(f)
	default:
		if !slices.ContainsFunc(f.Args, is[*ast.Route]) {
			return
		}
		if inner, ok := ast.AsMessage(f); ok {
			r.report(NestedAct, f.Pos, "the whole message #%s stands inside this one", short(inner.ID)).
				help("cite it with (ref #%s); if it is meant to be sent, close the bracket before it", short(inner.ID))
		}
	}
}

// shapeFault says what is wrong with the arguments of an operator or a ref, if anything.
func shapeFault(f *ast.Form) string {
	switch f.Head {
	case "not":
		if len(f.Args) != 1 {
			return "not takes one argument"
		}
	case "if", "in", "=", "!=", "<", "<=", ">", ">=":
		if len(f.Args) < 2 {
			return f.Head + " takes two arguments"
		}
	case "ref":
		if _, ok := ast.AsRef(f); !ok {
			return "ref takes one #id, as in (ref #a.1)"
		}
	}
	return vocab.ShapeFault(f)
}

func (r *review) checkBlob(f *ast.Form) {
	if len(f.Args) != 1 || !isDigest(f.Args[0]) {
		r.report(BlobShape, f.Pos, "a blob is named by one hash: sha256: and 64 lower-case hex digits, without quotes").
			help("aicl blob FILE prints the whole form")
	}
	if size := f.Keys.Get("bytes"); size != nil {
		if n, ok := size.(*ast.Number); !ok || !n.IsInt() || n.Float64() < 0 {
			r.report(BlobShape, size.Position(), "a blob's :bytes must be an integer from 0 up, but is %s", quote(size)).
				help("give the size in bytes, without a unit")
		}
	}
}

func isDigest(t ast.Term) bool {
	symbol, ok := t.(*ast.Symbol)
	if !ok {
		return false
	}
	_, err := sign.ParseDigest(symbol.Name)
	return err == nil
}

// refIn returns the #id of (ref #id).
func refIn(t ast.Term) (*ast.Ref, bool) {
	f, ok := t.(*ast.Form)
	if !ok || f.Head != "ref" || len(f.Args) != 1 {
		return nil, false
	}
	ref, ok := f.Args[0].(*ast.Ref)
	return ref, ok
}

func (r *review) checkRef(f *ast.Form) {
	ref, ok := refIn(f)
	if !ok || r.log.latest(ref.ID) != 0 {
		return
	}
	id := string(ref.ID)
	for _, dot := range [...]int{strings.IndexByte(id, '.'), strings.LastIndexByte(id, '.')} {
		if dot > 0 && r.takesPart(ast.Name(id[:dot])) && r.firstTime(DanglingRef, id) {
			k := r.report(DanglingRef, ref.Pos, "#%s looks like a message of @%s, but no earlier one has that id", short(id), short(id[:dot]))
			k.help("cite a message that was already sent")
			r.log.omitted.blameMessage(k, ref.ID)
		}
	}
}

func (r *review) takesPart(agent ast.Name) bool {
	return agent == r.m.From || agent == r.m.To || r.log.agents.index(agent) != unseen
}

func (r *review) checkUnits(comparison *ast.Form) {
	if a, b := unlikeUnits(comparison.Args); a != nil {
		r.report(UnitMismatch, b.Pos, "%s is compared with %s, and their units do not convert", quote(a), quote(b)).
			help("give both in %s or both in %s", short(a.Unit), short(b.Unit))
	}
}

// unlikeUnits returns two quantities among terms that do not convert, or nil.
func unlikeUnits(terms []ast.Term) (first, other *ast.Quantity) {
	for _, t := range terms {
		switch q, ok := t.(*ast.Quantity); {
		case !ok:
		case first == nil:
			first = q
		case !vocab.Converts(q.Unit, first.Unit):
			return first, q
		}
	}
	return nil, nil
}
