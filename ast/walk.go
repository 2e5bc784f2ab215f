package ast

import "slices"

// Walk calls visit for t and, if that returns true, walks each term directly
// inside t: a form's arguments and then its keys' values, a list's items, a
// map's keys and values. A nil Term is skipped.
func Walk(t Term, visit func(Term) bool) {
	if t == nil || !visit(t) {
		return
	}
	switch t := t.(type) {
	case *Form:
		for _, arg := range t.Args {
			Walk(arg, visit)
		}
		for _, field := range t.Keys {
			Walk(field.Value, visit)
		}
	case *List:
		for _, item := range t.Items {
			Walk(item, visit)
		}
	case *Map:
		for _, entry := range t.Entries {
			Walk(entry.Key, visit)
			Walk(entry.Value, visit)
		}
	}
}

// Rewrite returns t with parts replaced. It calls replace for each term in the
// order of [Walk]. A result that is not nil takes the term's place and is not
// looked into; after nil, the term's own parts are rewritten. t is not changed,
// and shares with the result whatever holds no replacement.
func Rewrite(t Term, replace func(Term) Term) Term {
	if t == nil {
		return nil
	}
	if replacement := replace(t); replacement != nil {
		return replacement
	}
	term := func(t Term) Term { return Rewrite(t, replace) }
	switch t := t.(type) {
	case *Form:
		args, newArgs := rewriteEach(t.Args, term)
		keys, newKeys := rewriteEach(t.Keys, func(f Field) Field { return Field{f.Pos, f.Key, term(f.Value)} })
		if newArgs || newKeys {
			return &Form{Pos: t.Pos, Head: t.Head, Args: args, Keys: keys, Conf: t.Conf}
		}
	case *List:
		if items, changed := rewriteEach(t.Items, term); changed {
			return &List{Pos: t.Pos, Items: items}
		}
	case *Map:
		if entries, changed := rewriteEach(t.Entries, func(e Entry) Entry { return Entry{term(e.Key), term(e.Value)} }); changed {
			return &Map{Pos: t.Pos, Entries: entries}
		}
	}
	return t
}

// rewriteEach copies parts only if one changes.
func rewriteEach[Part comparable](parts []Part, rewrite func(Part) Part) (result []Part, changed bool) {
	result = parts
	for i, part := range parts {
		if after := rewrite(part); after != part {
			if !changed {
				result, changed = slices.Clone(parts), true
			}
			result[i] = after
		}
	}
	return result, changed
}
