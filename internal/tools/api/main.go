// Command api prints the exported API of the module's public packages, a line
// for each name, so that a change to it shows in a diff. Run it from the module's root.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"log"
	"path/filepath"
	"slices"
	"strings"
)

var private = []string{"cmd", "dist", "examples", "internal", "parser", "scripts", "testdata"}

func main() {
	var lines []string
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || slices.Contains(private, entry.Name())):
			return fs.SkipDir
		case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, decl := range file.Decls {
			for _, feature := range features(decl) {
				lines = append(lines, filepath.ToSlash(filepath.Dir(path))+": "+feature)
			}
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	slices.Sort(lines)
	fmt.Println(strings.Join(slices.Compact(lines), "\n"))
}

func features(decl ast.Decl) (list []string) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		return function(decl)
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				list = append(list, typeFeatures(spec)...)
			case *ast.ValueSpec:
				list = append(list, values(decl.Tok, spec)...)
			}
		}
	}
	return list
}

func function(decl *ast.FuncDecl) []string {
	name := decl.Name.Name
	if decl.Recv != nil {
		receiver := types.ExprString(decl.Recv.List[0].Type)
		if !ast.IsExported(strings.TrimPrefix(receiver, "*")) {
			return nil
		}
		name = "(" + receiver + ") " + name
	}
	if !decl.Name.IsExported() {
		return nil
	}
	return []string{"func " + name + signature(decl.Type)}
}

// signature leaves out the names of parameters, which callers cannot depend on.
func signature(f *ast.FuncType) string {
	text := "(" + fieldTypes(f.Params) + ")"
	if f.TypeParams != nil {
		text = "[" + fieldTypes(f.TypeParams) + "]" + text
	}
	if f.Results != nil {
		text += " (" + fieldTypes(f.Results) + ")"
	}
	return text
}

func fieldTypes(fields *ast.FieldList) string {
	var list []string
	for _, field := range fields.List {
		list = append(list, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
	}
	return strings.Join(list, ", ")
}

func values(kind token.Token, spec *ast.ValueSpec) (list []string) {
	for i, name := range spec.Names {
		line := kind.String() + " " + name.Name
		if spec.Type != nil {
			line += " " + types.ExprString(spec.Type)
		}
		if kind == token.CONST && i < len(spec.Values) {
			line += " = " + types.ExprString(spec.Values[i])
		}
		if name.IsExported() {
			list = append(list, line)
		}
	}
	return list
}

func typeFeatures(spec *ast.TypeSpec) []string {
	if !spec.Name.IsExported() {
		return nil
	}
	prefix := "type " + spec.Name.Name + " "
	switch definition := spec.Type.(type) {
	case *ast.StructType:
		return members(prefix+"struct", definition.Fields)
	case *ast.InterfaceType:
		return members(prefix+"interface", definition.Methods)
	}
	return []string{prefix + types.ExprString(spec.Type)}
}

func members(owner string, fields *ast.FieldList) []string {
	list := []string{owner}
	for _, field := range fields.List {
		described := " " + types.ExprString(field.Type)
		if f, ok := field.Type.(*ast.FuncType); ok {
			described = " func" + signature(f)
		}
		if len(field.Names) == 0 && (strings.Contains(described, ".") || ast.IsExported(strings.TrimLeft(described, " *"))) {
			list = append(list, owner+", embedded"+described)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				list = append(list, owner+", "+name.Name+described)
			}
		}
	}
	return list
}
