package ast

// AsForm returns t if it is a form with the given head.
func AsForm(t Term, head string) (*Form, bool) {
	if f, ok := t.(*Form); ok && f != nil && f.Head == head {
		return f, true
	}
	return nil, false
}

// AsRef returns the id that t cites, if t is (ref #id). [RefTo] builds one.
func AsRef(t Term) (ID, bool) {
	if f, ok := AsForm(t, "ref"); ok && len(f.Args) == 1 {
		if ref, isRef := f.Args[0].(*Ref); isRef && ref != nil {
			return ref.ID, true
		}
	}
	return "", false
}

// AsNL returns the parts of t, if t is free text: (nl LANG "…"). [NL] builds it.
func AsNL(t Term) (lang, text string, ok bool) {
	if f, isNL := AsForm(t, "nl"); isNL && len(f.Args) == 2 {
		symbol, _ := f.Args[0].(*Symbol)
		if s, _ := f.Args[1].(*String); symbol != nil && s != nil {
			return symbol.Name, s.Value, true
		}
	}
	return "", "", false
}

// AsText returns a string's value or a symbol's name.
func AsText(t Term) (string, bool) {
	if s, ok := t.(*String); ok && s != nil {
		return s.Value, true
	}
	if symbol, ok := t.(*Symbol); ok && symbol != nil {
		return symbol.Name, true
	}
	return "", false
}
