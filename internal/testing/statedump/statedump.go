// Package statedump prints all fields of a value, exported or not, so that a
// test can hold what was restored to what was saved, whatever fields are added later.
package statedump

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
)

// A Dumper prints values, and remembers which fields it has seen in use.
type Dumper struct {
	// Skip names, as "package.Type.field", what is a cache or a setting.
	Skip []string
	// Special prints the types for which it reports true. It is given a pointer.
	Special func(pointer any) (string, bool)

	used map[string]bool
}

// Dump prints what pointer points to. It follows pointers, of which none may lead back.
func (d *Dumper) Dump(pointer any) string { return d.dump(reflect.ValueOf(pointer)) }

// Unused returns the fields that were zero in every dump, so that no dump could have shown their loss.
func (d *Dumper) Unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.used)), func(field string) bool { return d.used[field] })
}

func (d *Dumper) dump(v reflect.Value) string {
	if !v.CanAddr() {
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		v = copied
	}
	pointer := reflect.NewAt(v.Type(), v.Addr().UnsafePointer())
	if d.Special != nil {
		if text, ok := d.Special(pointer.Interface()); ok {
			return text
		}
	}
	v = pointer.Elem()
	var parts []string
	switch value := v.Interface().(type) {
	case time.Time:
		return value.Format(time.RFC3339Nano)
	case ast.Term, *ast.Message:
		if !v.IsZero() {
			return fmt.Sprint(value)
		}
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return "nil"
		}
		return d.dump(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			parts = append(parts, d.dump(v.Index(i)))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			parts = append(parts, d.dump(key)+": "+d.dump(value))
		}
		slices.Sort(parts)
	case reflect.Struct:
		parts = d.fields(v)
	default:
		return fmt.Sprint(v)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (d *Dumper) fields(v reflect.Value) (parts []string) {
	if d.used == nil {
		d.used = map[string]bool{}
	}
	for field, value := range v.Fields() {
		if name := v.Type().String() + "." + field.Name; !slices.Contains(d.Skip, name) {
			isEmpty := value.IsZero() || (value.Kind() == reflect.Map && value.Len() == 0)
			d.used[name] = d.used[name] || !isEmpty
			parts = append(parts, field.Name+"="+d.dump(value))
		}
	}
	return parts
}
