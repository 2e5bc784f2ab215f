package schema

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// The limits on one schema. What lies beyond them is let through.
const (
	maxSchemas = 4000 // parts that are looked at, counting each use of a $ref
	maxDepth   = 12
	mostNamed  = 20 // places of one tool that a warning names
)

// constraints are the keywords that can refuse a value. Any other is a remark.
var constraints = strings.Fields(`type enum const anyOf oneOf not if format pattern minLength maxLength
	minimum maximum exclusiveMinimum exclusiveMaximum multipleOf items prefixItems unevaluatedItems contains minItems maxItems uniqueItems
	additionalProperties unevaluatedProperties patternProperties propertyNames minProperties maxProperties dependencies dependentRequired dependentSchemas $dynamicRef`)

// A converter turns one schema into types.
type converter struct {
	root   *ast.Map
	result bool       // it is of a result, whose maps may have more keys than their type
	inside []ast.Term // the schemas that are being converted, to see a circle
	looked int
	lost   []string
}

// A flat schema has its $ref and allOf worked in.
type flat struct {
	keywords   map[string]ast.Term // those that no type has taken yet
	properties map[string]ast.Term // nil if the keyword is absent
	names      []string            // of the properties, in order
	required   []string
	sources    []ast.Term // the schemas that it is made of
}

func (s *flat) take(keyword string) ast.Term {
	value := s.keywords[keyword]
	delete(s.keywords, keyword)
	return value
}

func (s *flat) isRecord() bool {
	return s.properties != nil || len(s.required) > 0 || isFalse(s.keywords["additionalProperties"])
}

func isFalse(t ast.Term) bool {
	b, ok := t.(*ast.Bool)
	return ok && !b.Value
}

func (c *converter) lose(path, what string) {
	if place := what + " of " + path; len(c.lost) < mostNamed && !slices.Contains(c.lost, place) {
		c.lost = append(c.lost, place)
	} else if len(c.lost) == mostNamed {
		c.lost = append(c.lost, "and more")
	}
}

func (c *converter) loseRest(s *flat, path string) {
	if rest := slices.DeleteFunc(slices.Sorted(maps.Keys(s.keywords)), func(k string) bool { return !slices.Contains(constraints, k) }); len(rest) > 0 {
		c.lose(path, strings.Join(rest, ", "))
	}
}

func (c *converter) flatten(schema ast.Term, path string) *flat {
	s := &flat{keywords: map[string]ast.Term{}}
	if !c.merge(s, schema, path) { // the part that is missing may allow any key
		s.properties, s.names, s.required = nil, nil, nil
		s.take("additionalProperties")
	}
	return s
}

// merge adds the demands of schema to s, and reports whether it could follow them all.
func (c *converter) merge(s *flat, schema ast.Term, path string) bool {
	if isFalse(schema) {
		c.lose(path, "the schema false")
	}
	if _, isMap := schema.(*ast.Map); !isMap {
		return true
	}
	if c.looked++; c.looked > maxSchemas || slices.Contains(c.inside, schema) {
		c.lose(path, "the inside")
		return false
	}
	if slices.Contains(s.sources, schema) {
		return true
	}
	s.sources = append(s.sources, schema)
	var parts []ast.Term
	whole := true
	for _, e := range members(schema) {
		switch keyword := textOf(e.Key); keyword {
		case "$ref":
			if target := c.resolve(textOf(e.Value)); target != nil {
				parts = append(parts, target)
			} else {
				c.lose(path, "$ref")
				whole = false
			}
		case "allOf":
			parts = append(parts, items(e.Value)...)
		case "required":
			for _, name := range items(e.Value) {
				s.required = append(s.required, textOf(name))
			}
		case "properties":
			c.mergeProperties(s, members(e.Value), path)
		default:
			if before := s.keywords[keyword]; before == nil {
				s.keywords[keyword] = e.Value
			} else if slices.Contains(constraints, keyword) && before.String() != e.Value.String() {
				c.lose(path, "a second "+keyword)
			}
		}
	}
	for _, part := range parts {
		whole = c.merge(s, part, path) && whole
	}
	return whole
}

func (c *converter) mergeProperties(s *flat, properties []ast.Entry, path string) {
	if s.properties == nil {
		s.properties = map[string]ast.Term{}
	}
	for _, property := range properties {
		if name := textOf(property.Key); s.properties[name] == nil {
			s.properties[name], s.names = property.Value, append(s.names, name)
		} else {
			c.lose(path, "a second schema for "+name)
		}
	}
}

// resolve returns the part of the root that a reference points to, or nil. Nothing is fetched.
func (c *converter) resolve(ref string) ast.Term {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	var at ast.Term = c.root
	for _, step := range steps[1:] {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items(at)) {
			at = items(at)[i]
		} else {
			at = get(at, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return at
}
