// Command api prints the exported API of the module's public packages, a line
// for each name, so that a change to it shows in a diff. Run it from the module's root.
//
// It sees through aliases. A type or constant that has moved, and is still offered
// under its old name, keeps its lines, and so does whatever mentions it.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"log"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// private are the folders, at any depth, whose packages promise nothing.
var private = []string{"cmd", "examples", "internal", "parser", "scripts"}

func main() {
	lines, err := record(".")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(lines, "\n"))
}

// A module is what is known of all its packages.
type module struct {
	constants map[string]constant // by fullName
	lengths   map[string]ast.Expr // of array types, by fullName
	aliases   []*types.TypeName   // the exported ones of public packages
}

// A constant is as its source has it. Its type and its value may be nil.
type constant struct {
	kind, value ast.Expr
	info        *types.Info
}

func record(dir string) ([]string, error) {
	const mode = packages.NeedName | packages.NeedModule | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	all, err := packages.Load(&packages.Config{Dir: dir, Mode: mode}, "./...")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(all) > 0 {
		return nil, errors.New("the module does not compile")
	}
	m := &module{constants: map[string]constant{}, lengths: map[string]ast.Expr{}}
	public := map[string]*types.Package{}
	for _, p := range all {
		m.noteSpellings(p)
		folder := strings.TrimPrefix(p.PkgPath, p.Module.Path+"/")
		if p.Name == "main" || slices.ContainsFunc(strings.Split(folder, "/"), func(name string) bool { return slices.Contains(private, name) }) {
			continue
		}
		public[folder] = p.Types
		for _, object := range exported(p.Types) {
			if name, ok := object.(*types.TypeName); ok && name.IsAlias() {
				m.aliases = append(m.aliases, name)
			}
		}
	}
	var lines []string
	for folder, p := range public {
		for _, object := range exported(p) {
			for _, feature := range (view{m, p}).features(object) {
				lines = append(lines, folder+": "+feature)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines), nil
}

func exported(p *types.Package) (objects []types.Object) {
	for _, name := range p.Scope().Names() {
		if ast.IsExported(name) {
			objects = append(objects, p.Scope().Lookup(name))
		}
	}
	return objects
}

func fullName(object types.Object) string { return object.Pkg().Path() + "." + object.Name() }

// noteSpellings keeps the expressions of which go/types keeps only the values.
func (m *module) noteSpellings(p *packages.Package) {
	for _, file := range p.Syntax {
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.IsExported() {
				if array, isArray := spec.Type.(*ast.ArrayType); isArray && array.Len != nil {
					m.lengths[fullName(p.TypesInfo.Defs[spec.Name])] = array.Len
				}
			}
			spec, ok := node.(*ast.ValueSpec)
			for i := 0; ok && i < len(spec.Names); i++ {
				if c, isConst := p.TypesInfo.Defs[spec.Names[i]].(*types.Const); isConst && c.Parent() == p.Types.Scope() {
					source := constant{kind: spec.Type, info: p.TypesInfo}
					if i < len(spec.Values) {
						source.value = spec.Values[i]
					}
					m.constants[fullName(c)] = source
				}
			}
		}
	}
}

// origin returns c's declaration, or the one that it only hands on from another package of the module.
func (m *module) origin(c types.Object) constant {
	source := m.constants[fullName(c)]
	if selector, ok := source.value.(*ast.SelectorExpr); ok && (source.kind == nil || selector.Sel.Name == c.Name()) {
		if other := source.info.Uses[selector.Sel]; m.constants[fullName(other)].info != nil {
			return m.origin(other)
		}
	}
	return source
}
