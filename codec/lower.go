package codec

import (
	"cmp"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/parser"
)

// A lowerer does the work that both visitors share, for one top-level term at a time.
type lowerer struct {
	visitor antlr.ParseTreeVisitor
	dense   bool // short keys are expanded
	resolve func(word string) (symbol string, ok bool)
	place   func(token) diag.Place

	findings findings
	words    wordExplainer
}

// findings are the faults and warnings of one top-level term.
type findings struct{ errors, warnings diag.List }

// wants reports whether there is room for another finding like f.
func (fs *findings) wants(f *fault) bool { return len(*fs.listFor(f)) < MaxErrors }

func (fs *findings) listFor(f *fault) *diag.List {
	if f.code == CodePrecisionLost {
		return &fs.warnings
	}
	return &fs.errors
}

func (fs *findings) add(f *fault, place diag.Place, notes ...diag.Note) {
	d := f.at(place.Pos)
	d.Place, d.Related = place, notes
	*fs.listFor(f) = append(*fs.listFor(f), d)
}

func (l *lowerer) report(t *token, f *fault) {
	if f != nil && !t.reported && l.findings.wants(f) {
		l.findings.add(f, l.place(*t))
	}
}

func (l *lowerer) reportRepeat(first, again *token, f *fault) {
	if l.findings.wants(f) {
		l.findings.add(f, l.place(*again), diag.Note{Place: l.place(*first), Text: "first given here"})
	}
}

// tokenOf returns the token of a leaf, or the first token of a rule.
func tokenOf(node antlr.Tree) *token {
	var t antlr.Token
	if leaf, ok := node.(*antlr.TerminalNodeImpl); ok {
		t = leaf.GetSymbol()
	} else if rule, ok := node.(antlr.ParserRuleContext); ok {
		t = rule.GetStart()
	}
	own, _ := t.(*token)
	return own
}

func (l *lowerer) term(node antlr.Tree) ast.Term {
	if _, isLeaf := node.(*antlr.TerminalNodeImpl); isLeaf {
		return l.atom(tokenOf(node))
	}
	tree, _ := node.(antlr.ParseTree)
	term, _ := tree.Accept(l.visitor).(ast.Term)
	return term
}

// atom lowers t. After a fault it returns a stand-in, so that the rest of the term is checked too.
func (l *lowerer) atom(t *token) ast.Term {
	switch t.kind {
	case parser.AICLLexerSYMBOL, parser.AICLLexerKEYWORD, parser.AICLLexerWORD:
		if t.text[0] == ':' {
			return &ast.Keyword{Pos: t.pos, Name: l.name(t, t.text[1:])}
		}
		return &ast.Symbol{Pos: t.pos, Name: l.name(t, t.text)}
	}
	atom, problem := parseAtom(t.kind, t.text, t.pos)
	l.report(t, problem)
	if atom == nil {
		return &ast.Symbol{Pos: t.pos, Name: t.text}
	}
	return atom
}

// name returns the symbol that word stands for in t, a symbol, a keyword or a run that is no atom.
func (l *lowerer) name(t *token, word string) string {
	if l.resolve != nil {
		if symbol, ok := l.resolve(word); ok {
			return symbol
		}
	}
	if t.kind == parser.AICLLexerWORD && len(l.findings.errors) < MaxErrors {
		l.report(t, l.words.explain(t.text, l.resolve != nil))
	}
	return word
}

// only lowers a document, which holds the one term that the framer cut.
func (l *lowerer) only(ctx antlr.Tree) ast.Term { return l.term(ctx.GetChild(0).GetChild(0)) }

func (l *lowerer) terms(ctx antlr.Tree) *ast.List {
	list := new(ast.List)
	if children := ctx.GetChildren(); len(children) > 0 {
		list.Items = make([]ast.Term, len(children))
		for i, child := range children {
			list.Items[i] = l.term(child)
		}
	}
	return list
}

func (l *lowerer) list(ctx antlr.Tree) *ast.List {
	list, _ := l.term(ctx.GetChild(1)).(*ast.List)
	list.Pos = tokenOf(ctx).pos
	return list
}

func (l *lowerer) mapping(ctx antlr.Tree) *ast.Map {
	nodes := ctx.GetChild(1).GetChildren()
	faults := len(l.findings.errors)
	m := &ast.Map{Pos: tokenOf(ctx).pos, Entries: make([]ast.Entry, len(nodes)/2)}
	for i := range m.Entries {
		m.Entries[i] = ast.Entry{Key: l.term(nodes[2*i]), Value: l.term(nodes[2*i+1])}
	}
	if len(nodes)%2 == 1 {
		last := nodes[len(nodes)-1]
		if key := l.term(last); len(l.findings.errors) == faults {
			l.report(tokenOf(last), syntaxFault("a map is {key value key value …}; a list is written in [ ]",
				"the map key `%s` has no value", Sprint(key)))
		}
	}
	if len(l.findings.errors) == faults && len(m.Entries) > 1 {
		before := 0
		for i, repeated := range m.Order() {
			if repeated {
				l.reportRepeat(tokenOf(nodes[2*before]), tokenOf(nodes[2*i]), mapKeyTwice(m.Entries[i].Key))
			}
			before = i
		}
	}
	return m
}

func mapKeyTwice(key ast.Term) *fault {
	return syntaxFault("keep one entry; several answers go in a list of maps", "the map key `%s` is given twice", Sprint(key))
}

func (l *lowerer) form(ctx antlr.Tree) *ast.Form {
	nodes := ctx.GetChildren()
	head := tokenOf(nodes[1])
	form := &ast.Form{Pos: tokenOf(nodes[0]).pos, Head: l.name(head, head.text)}
	if head.kind == parser.AICLLexerWORD && head.text[0] == ':' {
		l.report(head, misplaced(head, true))
	}
	items := nodes[2 : len(nodes)-1]
	reserve(form, items)
	var keys keyTokens
	var confidence *token
	for i := 0; i < len(items); i++ {
		switch t := tokenOf(items[i]); {
		case t.text[0] == ':':
			i += l.field(form, &keys, t, items[i+1:])
		case t.kind == parser.AICLLexerCONFIDENCE && confidence != nil:
			l.reportRepeat(confidence, t, syntaxFault("keep one", "this form has a second confidence, `%s`", t.text))
		case t.kind == parser.AICLLexerCONFIDENCE:
			value, problem := parseFloat(t.text[1:])
			l.report(t, problem)
			confidence, form.Conf = t, &ast.Confidence{Pos: t.pos, Value: value}
		case t.kind == parser.AICLLexerHEADER || t.kind == parser.AICLLexerTARGET:
			l.header(form, t)
		default:
			form.Args = append(form.Args, l.term(items[i]))
		}
	}
	return form
}

// reserve sizes the form's slices, so that each is allocated once.
func reserve(form *ast.Form, items []antlr.Tree) {
	args, keys := 0, 0
	for i := 0; i < len(items); i++ {
		switch tokenOf(items[i]).kind {
		case parser.AICLLexerKEYWORD:
			keys, i = keys+1, i+1
		case parser.AICLLexerHEADER:
			args += 2
		case parser.AICLLexerCONFIDENCE:
		default:
			args++
		}
	}
	if args > 0 {
		form.Args = make([]ast.Term, 0, args)
	}
	if keys > 0 {
		form.Keys = make(ast.Fields, 0, keys)
	}
}

// field adds the key t with the first of rest as its value, and returns how many of rest it took.
func (l *lowerer) field(form *ast.Form, seen *keyTokens, t *token, rest []antlr.Tree) int {
	key := l.name(t, t.text[1:])
	if long, ok := ast.LongKey(key); ok && l.dense {
		key = long
	}
	if len(rest) == 0 {
		if t.kind == parser.AICLLexerKEYWORD {
			l.report(t, syntaxFault("give it one, as in `"+diag.Shorten(t.text)+" true`, or remove it", "the key `:%s` has no value", key))
		}
		return 0
	}
	switch value := tokenOf(rest[0]); value.kind {
	case parser.AICLLexerCONFIDENCE, parser.AICLLexerHEADER, parser.AICLLexerTARGET:
		l.report(value, misplaced(value, false))
		return 1
	}
	if first := seen.add(form.Keys, key, t); first != nil && t.kind == parser.AICLLexerKEYWORD {
		l.reportRepeat(first, t, syntaxFault("keep one, or give it a list: `:"+diag.Shorten(key)+" [a b]`", "the key `:%s` is given twice", key))
	}
	form.Keys = append(form.Keys, ast.Field{Pos: t.pos, Key: key, Value: l.term(rest[0])})
	return 1
}

// keyTokens remembers where a form's keys stand. Most forms have few, and need no map.
type keyTokens struct {
	few  [8]*token
	rest map[string]*token
}

// add records the key that follows earlier, and returns the token of an equal key before it.
func (k *keyTokens) add(earlier ast.Fields, key string, t *token) (first *token) {
	for i := range min(len(earlier), len(k.few)) {
		if earlier[i].Key == key {
			first = cmp.Or(first, k.few[i])
		}
	}
	if len(earlier) < len(k.few) {
		k.few[len(earlier)] = t
		return first
	}
	if k.rest == nil {
		k.rest = make(map[string]*token, cap(earlier))
	}
	first = cmp.Or(first, k.rest[key])
	k.rest[key] = cmp.Or(first, t)
	return first
}

// header adds the id and the route of a merged header, or the half route of a draft's target.
func (l *lowerer) header(form *ast.Form, t *token) {
	if _, isAct := actSpelled(form.Head); !isAct && t.kind == parser.AICLLexerHEADER {
		l.report(t, headerWithoutAct(t.text, form.Head))
	}
	id, to, _ := strings.Cut(t.text, ">")
	from, _, _ := strings.Cut(id, ".")
	if id != "" {
		form.Args = append(form.Args, &ast.Ref{Pos: t.pos, ID: ast.ID(id)})
	}
	form.Args = append(form.Args, &ast.Route{Pos: t.pos, From: ast.Name(from), To: ast.Name(strings.TrimPrefix(to, "@"))})
}
