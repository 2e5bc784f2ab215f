package ast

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
