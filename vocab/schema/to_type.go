package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

var (
	anyType  ast.Term = ast.Sym("any")
	nullType ast.Term = enumOf([]ast.Term{&ast.Null{}})
)

func (c *converter) typeOf(schema ast.Term, path string, depth int) ast.Term {
	if depth > maxDepth {
		c.lose(path, "the inside")
		return anyType
	}
	s := c.flatten(schema, path)
	outer := len(c.inside)
	c.inside = append(c.inside, s.sources...)
	options := c.options(s, path, depth+1)
	c.inside = c.inside[:outer]
	if nullable, ok := s.take("nullable").(*ast.Bool); ok && nullable.Value {
		options = append(options, nullType)
	}
	c.loseRest(s, path)
	return either(options)
}

// options returns the types of which s admits any.
func (c *converter) options(s *flat, path string, depth int) (options []ast.Term) {
	kinds := s.take("type")
	if value := s.take("const"); value != nil {
		return []ast.Term{enumOf([]ast.Term{value})}
	}
	if values := items(s.keywords["enum"]); len(values) > 0 {
		s.take("enum")
		return []ast.Term{enumOf(values)}
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if branches := items(s.keywords[keyword]); len(branches) > 0 && !s.isRecord() {
			for _, branch := range branches {
				options = append(options, c.typeOf(branch, path, depth))
			}
			if !slices.Contains(options, anyType) || kinds == nil {
				s.take(keyword)
				return options
			}
			options = nil // the branches say less than the type does
		}
	}
	if kinds == nil && s.isRecord() {
		kinds = ast.Str("object")
	}
	if kinds == nil {
		return []ast.Term{anyType}
	}
	if items(kinds) == nil {
		kinds = ast.NewList(kinds)
	}
	for _, kind := range items(kinds) {
		options = append(options, c.ofKind(textOf(kind), s, path, depth))
	}
	return options
}

// ofKind also knows the Python names that some collections of tools use.
func (c *converter) ofKind(kind string, s *flat, path string, depth int) ast.Term {
	switch strings.ToLower(kind) {
	case "any":
	case "null":
		return nullType
	case "boolean":
		return ast.Sym("bool")
	case "string":
		return ast.Sym("text")
	case "integer":
		return integerOf(s)
	case "number", "float":
		return numberOf(s)
	case "array", "tuple":
		if s.keywords["prefixItems"] != nil || items(s.keywords["items"]) != nil {
			return ast.NewForm("list", anyType)
		}
		return ast.NewForm("list", c.typeOf(s.take("items"), path+"[]", depth))
	case "object", "dict":
		return c.objectOf(s, path, depth)
	default:
		c.lose(path, "the type "+diag.Shorten(ast.Str(kind).String()))
	}
	return anyType
}

// integerOf lists the values between two near ends, as no type is both whole and bounded.
func integerOf(s *flat) ast.Term {
	const mostListed = 12
	low, _ := s.keywords["minimum"].(*ast.Number)
	high, _ := s.keywords["maximum"].(*ast.Number)
	if low == nil || high == nil {
		return ast.Sym("integer")
	}
	first, lowFits := low.Int64()
	last, highFits := high.Int64()
	if span := last - first; !lowFits || !highFits || last < first || span < 0 || span >= mostListed {
		return ast.Sym("integer")
	}
	s.take("minimum")
	s.take("maximum")
	var values []ast.Term
	for i := range last - first + 1 {
		values = append(values, ast.Int(first+i))
	}
	return enumOf(values)
}

func numberOf(s *flat) ast.Term {
	end := func(included, excluded string) ast.Term {
		if n, ok := cmp.Or(s.take(included), s.keywords[excluded]).(*ast.Number); ok {
			return n
		}
		return nil
	}
	low, high := end("minimum", "exclusiveMinimum"), end("maximum", "exclusiveMaximum")
	if low == nil && high == nil {
		return ast.Sym("number")
	}
	return ast.NewForm("range", cmp.Or[ast.Term](low, &ast.Null{}), cmp.Or[ast.Term](high, &ast.Null{}))
}

func (c *converter) objectOf(s *flat, path string, depth int) ast.Term {
	others := s.keywords["additionalProperties"]
	switch listed := len(s.names) > 0 || isFalse(others); {
	case listed && !c.isOpen(s, path):
		return c.fields(s, path+".", depth)
	case !listed && s.keywords["patternProperties"] == nil:
		if len(s.required) > 0 {
			c.lose(path, "required")
		}
		return ast.NewForm("map", c.typeOf(s.take("additionalProperties"), path+".*", depth))
	}
	return ast.NewForm("map", anyType)
}

// isOpen reports whether s allows keys besides its properties, so that a map type would refuse right values.
func (c *converter) isOpen(s *flat, path string) bool {
	others := cmp.Or(s.take("additionalProperties"), s.take("unevaluatedProperties"))
	open := others != nil && !isFalse(others) || s.keywords["patternProperties"] != nil
	for _, keyword := range []string{"anyOf", "oneOf", "then", "else", "dependentSchemas", "dependencies"} {
		ast.Walk(s.keywords[keyword], func(branch ast.Term) bool {
			open = open || others == nil && (get(branch, "$ref") != nil ||
				slices.ContainsFunc(members(get(branch, "properties")), func(e ast.Entry) bool { return s.properties[textOf(e.Key)] == nil }))
			return !open
		})
	}
	if open && !c.result && len(s.names)+len(s.required) > 0 {
		c.lose(path, "the properties (others are allowed)")
	}
	return open && !c.result
}

func (c *converter) fields(s *flat, prefix string, depth int) *ast.Map {
	record, required := ast.NewMap(), map[string]bool{}
	for _, name := range s.required {
		if s.properties[name] == nil && !required[name] {
			record.Entries = append(record.Entries, entry(name, anyType))
		}
		required[name] = true
	}
	for _, name := range s.names {
		t := c.typeOf(s.properties[name], prefix+diag.Shorten(name), depth)
		if !required[name] {
			t = ast.NewForm("opt", either(slices.DeleteFunc(optionsOf(t), func(option ast.Term) bool { return option == nullType })))
		}
		record.Entries = append(record.Entries, entry(name, t))
	}
	return record
}

func enumOf(values []ast.Term) ast.Term {
	list := ast.NewList()
	for _, value := range values {
		if s, isString := value.(*ast.String); isString {
			value = codec.Word(s.Value)
		}
		list.Items = append(list.Items, value)
	}
	return ast.NewForm("in", list)
}

func optionsOf(t ast.Term) []ast.Term {
	if or, ok := ast.AsForm(t, "or"); ok {
		return slices.Clone(or.Args)
	}
	return []ast.Term{t}
}

// either returns the type that admits what any of options does. Of none, that is null.
func either(options []ast.Term) ast.Term {
	var all []ast.Term
	for _, option := range options {
		all = append(all, optionsOf(option)...)
	}
	switch all = slices.CompactFunc(all, codec.Equal); {
	case len(all) == 0:
		return nullType
	case slices.Contains(all, anyType):
		return anyType
	case len(all) == 1:
		return all[0]
	}
	return ast.NewForm("or", all...)
}
