package codec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/aicl-go/aicl/ast"
)

// A structShape is how the fields of a struct stand in a form or a map.
type structShape struct {
	head       string // that the tag fixes
	args, keys []structField
	// The indexes of fields with a role of their own, or nil.
	headField, pos, conf []int
}

func (s *structShape) isForm() bool { return s.head != "" || s.headField != nil }

func (s *structShape) keyNames() []string {
	names := make([]string, len(s.keys))
	for i, key := range s.keys {
		names[i] = key.name
	}
	return names
}

type structField struct {
	index []int
	name  string
	tagOptions
}

type tagOptions struct {
	head, arg, rest, optional bool
	symbol, word              bool
	positive, nonEmpty        bool
	unit, help                string
}

// inner returns the options that hold for the items of a slice or the values of a map.
func (o tagOptions) inner() tagOptions {
	o.optional, o.nonEmpty = false, false
	return o
}

var structShapes sync.Map // of reflect.Type to *structShape

func shapeOfStruct(t reflect.Type) (*structShape, error) {
	cached, _ := structShapes.Load(t)
	if s, ok := cached.(*structShape); ok {
		return s, nil
	}
	s := new(structShape)
	if err := s.addFields(t, nil); err != nil {
		return nil, err
	}
	if len(s.args) > 0 && !s.isForm() {
		return nil, fmt.Errorf("codec: %s has arguments and no head; add a field _ struct{} `aicl:\"NAME,head\"`", t)
	}
	structShapes.Store(t, s)
	return s, nil
}

func (s *structShape) addFields(t reflect.Type, at []int) error {
	for field := range t.Fields() {
		tag, index := field.Tag.Get("aicl"), slices.Concat(at, field.Index)
		if field.Anonymous && tag == "" && field.Type.Kind() == reflect.Struct && !readsItself(field.Type) {
			if err := s.addFields(field.Type, index); err != nil {
				return err
			}
		} else if tag != "-" && (field.IsExported() || field.Name == "_") {
			if err := s.addField(field, tag, index); err != nil {
				return fmt.Errorf("codec: the field %s of %s %w", field.Name, t, err)
			}
		}
	}
	return nil
}

func (s *structShape) addField(field reflect.StructField, tag string, index []int) error {
	name, options, _ := strings.Cut(tag, ",")
	f := structField{index: index, name: name, tagOptions: tagOptions{help: field.Tag.Get("help")}}
	flags := map[string]*bool{
		"head": &f.head, "arg": &f.arg, "rest": &f.rest, "optional": &f.optional, "omitempty": &f.optional,
		"symbol": &f.symbol, "word": &f.word, "positive": &f.positive, "nonempty": &f.nonEmpty,
	}
	for option := range strings.SplitSeq(options, ",") {
		if unit, ok := strings.CutPrefix(option, "unit="); ok {
			f.unit = unit
		} else if flag := flags[option]; flag != nil {
			*flag = true
		} else if option != "" {
			return fmt.Errorf("has the unknown option %q", option)
		}
	}
	if name == "" {
		f.name = strings.ToLower(field.Name)
	}
	switch last := len(s.args) - 1; {
	case f.head && name != "":
		s.head = name
	case field.Name == "_":
	case f.head && field.Type.Kind() != reflect.String, f.rest && field.Type.Kind() != reflect.Slice:
		return fmt.Errorf("cannot be a %s: a head is a string, and the rest a slice", field.Type)
	case f.head:
		s.headField = index
	case field.Type == reflect.TypeFor[ast.Pos]():
		s.pos = index
	case field.Type == reflect.TypeFor[*ast.Confidence]():
		s.conf = index
	case !f.arg && !f.rest && slices.Contains(s.keyNames(), f.name):
		return fmt.Errorf("repeats the key %q", f.name)
	case !f.arg && !f.rest:
		s.keys = append(s.keys, f)
	case last >= 0 && (s.args[last].rest || s.args[last].optional && !f.optional && !f.rest):
		return fmt.Errorf("cannot follow the argument %s, which may be left out", s.args[last].name)
	default:
		s.args = append(s.args, f)
	}
	return nil
}

// readsItself reports whether a struct is read as a whole, and not field by field.
func readsItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(unmarshalerType) || pointer.Implements(textUnmarshalerType) || pointer.Implements(termType)
}

// usage returns a form's outline, such as (move FROM TO :speed …).
func (s *structShape) usage(head string) string {
	parts := []string{head}
	for _, arg := range s.args {
		if parts = append(parts, strings.ToUpper(arg.name)); arg.rest {
			parts[len(parts)-1] += "…"
		}
	}
	for _, key := range s.keys {
		if !key.optional {
			parts = append(parts, ":"+key.name+" …")
		}
	}
	return "(" + strings.Join(parts, " ") + ")"
}
