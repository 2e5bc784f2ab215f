package main

import (
	"go/types"
	"path"
	"regexp"
	"strings"
)

// A view spells the API of one package.
type view struct {
	*module
	from *types.Package
}

var qualifiedName = regexp.MustCompile(`«([^»]*)»\.(\w+)`)

func (v view) spell(t types.Type) string {
	text := types.TypeString(t, func(p *types.Package) string { return "«" + p.Path() + "»" })
	return qualifiedName.ReplaceAllStringFunc(text, func(marked string) string {
		parts := qualifiedName.FindStringSubmatch(marked)
		home, name := v.oldName(parts[1], parts[2])
		if home == v.from.Path() {
			return name
		}
		return path.Base(home) + "." + name
	})
}

// oldName returns the alias that a type has in the viewed package or in a folder above its own, or else its name.
func (v view) oldName(home, name string) (string, string) {
	for _, alias := range v.aliases {
		named, ok := types.Unalias(alias.Type()).(*types.Named)
		if !ok || home == v.from.Path() || named.Obj().Pkg() == nil || fullName(named.Obj()) != home+"."+name {
			continue
		}
		if alias.Pkg() == v.from || strings.HasPrefix(home, alias.Pkg().Path()+"/") {
			return alias.Pkg().Path(), alias.Name()
		}
	}
	return home, name
}

func (v view) features(object types.Object) []string {
	switch object := object.(type) {
	case *types.Func:
		return []string{"func " + object.Name() + v.signature(object.Signature())}
	case *types.TypeName:
		return append(v.definition(object), v.methods(object)...)
	case *types.Const:
		line, source := "const "+object.Name(), v.origin(object)
		if source.kind != nil {
			line += " " + v.spell(object.Type())
		}
		if source.value != nil {
			line += " = " + types.ExprString(source.value)
		}
		return []string{line}
	}
	if object.Type() == types.Universe.Lookup("error").Type() {
		return []string{"var " + object.Name()}
	}
	return []string{"var " + object.Name() + " " + v.spell(object.Type())}
}

// signature leaves out the names of parameters, which callers cannot depend on.
func (v view) signature(s *types.Signature) string {
	var constraints, params, results []string
	for p := range s.TypeParams().TypeParams() {
		constraints = append(constraints, v.spell(p.Constraint()))
	}
	for p := range s.Params().Variables() {
		params = append(params, v.spell(p.Type()))
	}
	for r := range s.Results().Variables() {
		results = append(results, v.spell(r.Type()))
	}
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	if constraints != nil {
		text = "[" + strings.Join(constraints, ", ") + "]" + text
	}
	if results != nil {
		text += " (" + strings.Join(results, ", ") + ")"
	}
	return text
}

func (v view) definition(name *types.TypeName) []string {
	prefix := "type " + name.Name() + " "
	switch t := name.Type().Underlying().(type) {
	case *types.Struct:
		lines := []string{prefix + "struct"}
		for field := range t.Fields() {
			if field.Exported() && field.Embedded() {
				lines = append(lines, lines[0]+", embedded "+v.spell(field.Type()))
			} else if field.Exported() {
				lines = append(lines, lines[0]+", "+v.member(field))
			}
		}
		return lines
	case *types.Interface:
		lines := []string{prefix + "interface"}
		for embedded := range t.EmbeddedTypes() {
			lines = append(lines, lines[0]+", embedded "+v.spell(embedded))
		}
		for method := range t.ExplicitMethods() {
			if method.Exported() {
				lines = append(lines, lines[0]+", "+v.member(method))
			}
		}
		return lines
	case *types.Array:
		if named, ok := types.Unalias(name.Type()).(*types.Named); ok && v.lengths[fullName(named.Obj())] != nil {
			return []string{prefix + "[" + types.ExprString(v.lengths[fullName(named.Obj())]) + "]" + v.spell(t.Elem())}
		}
	}
	return []string{prefix + v.spell(name.Type().Underlying())}
}

func (v view) member(object types.Object) string {
	if s, ok := object.Type().(*types.Signature); ok {
		return object.Name() + " func" + v.signature(s)
	}
	return object.Name() + " " + v.spell(object.Type())
}

func (v view) methods(name *types.TypeName) (lines []string) {
	named, ok := types.Unalias(name.Type()).(*types.Named)
	if !ok {
		return nil
	}
	for method := range named.Methods() {
		receiver := name.Name()
		if _, isPointer := method.Signature().Recv().Type().(*types.Pointer); isPointer {
			receiver = "*" + receiver
		}
		if method.Exported() {
			lines = append(lines, "func ("+receiver+") "+method.Name()+v.signature(method.Signature()))
		}
	}
	return lines
}
