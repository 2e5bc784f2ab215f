package schema

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
)

// Tools returns a tool for each action of v, whose arguments and keys are its
// parameters. If the actions share one namespace, the tools' names leave it out.
// A quantity of a stated unit is a number, and any other atom that JSON lacks a string.
func Tools(v *vocab.Vocabulary) []Tool {
	actions := slices.DeleteFunc(slices.Clone(v.Words()), func(w *vocab.Word) bool { return w.Kind != vocab.Action })
	tools := make([]Tool, len(actions))
	shared := true
	for i, w := range actions {
		namespace, _, _ := strings.Cut(actions[0].Name, ":")
		name, inside := codec.NameOfHead(namespace, w.Name)
		shared = shared && inside
		params := slices.Concat(w.Args, w.Keys)
		for j := range params {
			if outer, ok := codec.NameOfKey(params[j].Name); ok {
				params[j].Name = outer
			}
		}
		tools[i] = Tool{Name: name, Description: w.Gloss, Input: objectSchema(params, w.AnyKeys, false)}
		if w.Ret != nil && !w.Ret.Optional && (w.Ret.Kind == vocab.RecordType || w.Ret.Kind == vocab.MapType) { // MCP has no other result
			tools[i].Output = schemaOf(w.Ret, true)
		}
	}
	for i := 0; !shared && i < len(tools); i++ {
		tools[i].Name = actions[i].Name
	}
	return tools
}

func typed(kind string, more ...ast.Entry) *ast.Map {
	return ast.NewMap(append([]ast.Entry{entry("type", ast.Str(kind))}, more...)...)
}

func described(text string) ast.Entry { return entry("description", ast.Str(text)) }

func objectSchema(params []vocab.Param, open, result bool) *ast.Map {
	properties, required := ast.NewMap(), ast.NewList()
	for _, p := range params {
		schema := requiredSchema(p.Type, result)
		if unit := textOf(get(schema, "description")); p.Note != "" {
			schema.Entries = slices.DeleteFunc(schema.Entries, func(e ast.Entry) bool { return textOf(e.Key) == "description" })
			schema.Entries = append(schema.Entries, described(strings.TrimSpace(p.Note+" "+unit)))
		}
		if properties.Entries = append(properties.Entries, entry(p.Name, schema)); !p.Type.Optional {
			required.Items = append(required.Items, ast.Str(p.Name))
		}
	}
	object := typed("object", entry("properties", properties))
	if len(required.Items) > 0 {
		object.Entries = append(object.Entries, entry("required", required))
	}
	if !result {
		object.Entries = append(object.Entries, entry("additionalProperties", &ast.Bool{Value: open}))
	}
	return object
}

func schemaOf(t *vocab.Type, result bool) *ast.Map {
	if t.Optional {
		return ast.NewMap(entry("anyOf", ast.NewList(requiredSchema(t, result), typed("null"))))
	}
	return requiredSchema(t, result)
}

var plainKinds = map[vocab.TypeKind]struct{ kind, format, description string }{
	vocab.BoolType: {kind: "boolean"}, vocab.NumberType: {kind: "number"}, vocab.IntegerType: {kind: "integer"},
	vocab.StringType: {kind: "string"}, vocab.TextType: {kind: "string"}, vocab.SymbolType: {"string", "", "One word."},
	vocab.InstantType: {"string", "date-time", ""}, vocab.DateType: {"string", "date", ""}, vocab.DurationType: {"string", "duration", ""},
	vocab.AgentType: {"string", "", "An agent, such as @bob."}, vocab.RefType: {"string", "", "An id, such as #a.1."},
	vocab.QtyType: {"string", "", "A number with its unit, such as 5kg."},
}

// requiredSchema returns the schema of t, less the null that (opt …) admits.
func requiredSchema(t *vocab.Type, result bool) *ast.Map {
	switch {
	case t.Unit != "":
		return typed("number", described("In "+t.Unit+"."))
	case t.Kind == vocab.EnumType:
		return enumSchema(t.Values)
	case t.Kind == vocab.RangeType:
		return rangeSchema(t)
	case t.Kind == vocab.ListType:
		return typed("array", entry("items", schemaOf(t.Elem, result)))
	case t.Kind == vocab.MapType:
		return typed("object", entry("additionalProperties", schemaOf(t.Elem, result)))
	case t.Kind == vocab.RecordType:
		return objectSchema(t.Fields, false, result)
	case t.Kind == vocab.OrType:
		options := ast.NewList()
		for _, option := range t.Options {
			options.Items = append(options.Items, schemaOf(option, result))
		}
		return ast.NewMap(entry("anyOf", options))
	}
	switch plain := plainKinds[t.Kind]; {
	case plain.format != "":
		return typed(plain.kind, entry("format", ast.Str(plain.format)))
	case plain.description != "":
		return typed(plain.kind, described(plain.description))
	case plain.kind != "":
		return typed(plain.kind)
	}
	return ast.NewMap()
}

func enumSchema(values []ast.Term) *ast.Map {
	enum := entry("enum", ast.NewList(values...))
	if slices.ContainsFunc(values, func(value ast.Term) bool { _, isText := ast.AsText(value); return !isText }) {
		return ast.NewMap(enum)
	}
	return typed("string", enum)
}

func rangeSchema(t *vocab.Type) *ast.Map {
	schema, unit := typed("number"), ""
	for _, end := range []ast.Entry{entry("minimum", t.Min), entry("maximum", t.Max)} {
		if q, ok := end.Value.(*ast.Quantity); ok && (unit == "" || unit == q.Unit) {
			end.Value, unit = &q.Amount, q.Unit
		}
		if _, isNumber := end.Value.(*ast.Number); isNumber {
			schema.Entries = append(schema.Entries, end)
		} else if end.Value != nil {
			return typed("string", described("Within "+t.String()+"."))
		}
	}
	if unit != "" {
		schema.Entries = append(schema.Entries, described("In "+unit+"."))
	}
	return schema
}
