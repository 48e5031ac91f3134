package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// A goPackage is what the syntax of a package says about its types. Nothing is
// compiled, so a project's own dependencies and Go version do not matter.
type goPackage struct {
	path    string
	types   map[string]*declaration
	markers markers
	// methods holds "Type.Method".
	methods map[string]bool
	// words holds the names of each protobuf enum's values.
	words map[string][]string
	// choices holds the structs that can stand in each protobuf oneof.
	choices map[string][]string
}

// A declaration is a named type.
type declaration struct {
	*ast.TypeSpec
	pkg     *goPackage
	file    *ast.File
	markers markers
}

func (d *declaration) String() string { return d.pkg.path + "." + d.Name.Name }

func parsePackage(importPath, folder string) (*goPackage, error) {
	pkg := &goPackage{
		path: importPath, types: map[string]*declaration{}, markers: markers{},
		methods: map[string]bool{}, words: map[string][]string{}, choices: map[string][]string{},
	}
	names, _ := filepath.Glob(filepath.Join(folder, "*.go"))
	if len(names) == 0 {
		return nil, fmt.Errorf("%s has no Go files", importPath)
	}
	for _, name := range names {
		if base := filepath.Base(name); strings.HasSuffix(base, "_test.go") || base == "generated.pb.go" || strings.Contains(base, "openapi_generated") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		pkg.add(file)
	}
	return pkg, nil
}

func (p *goPackage) add(file *ast.File) {
	between := func(from, to token.Pos) (groups []*ast.CommentGroup) {
		for _, group := range file.Comments {
			if from <= group.Pos() && group.End() <= to {
				groups = append(groups, group)
			}
		}
		return groups
	}
	p.markers.read(between(0, file.Package)...)
	previous := file.Package
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			p.addMethod(decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					// Markers often stand apart from the doc comment, above it.
					p.types[spec.Name.Name] = &declaration{spec, p, file, markers{}.read(between(previous, spec.Pos())...)}
				case *ast.ValueSpec:
					p.addWords(spec)
				}
				previous = spec.End()
			}
		}
		previous = decl.End()
	}
}

func (p *goPackage) addMethod(function *ast.FuncDecl) {
	if function.Recv == nil {
		return
	}
	if receiver, named := withoutPointer(function.Recv.List[0].Type).(*ast.Ident); named {
		method := function.Name.Name
		p.methods[receiver.Name+"."+method] = true
		if strings.HasPrefix(method, "is") {
			p.choices[method] = append(p.choices[method], receiver.Name)
		}
	}
}

func (p *goPackage) addWords(spec *ast.ValueSpec) {
	enum, isTable := strings.CutSuffix(spec.Names[0].Name, "_value")
	if !isTable || len(spec.Values) != 1 {
		return
	}
	ast.Inspect(spec.Values[0], func(node ast.Node) bool {
		if literal, is := node.(*ast.BasicLit); is && literal.Kind == token.STRING {
			p.words[enum] = append(p.words[enum], unquote(literal.Value))
		}
		return true
	})
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// imported returns the path of the package that a file knows by a name. An
// import is taken to be named after its folder, or the one above a version.
func imported(file *ast.File, name string) string {
	guess := ""
	for _, spec := range file.Imports {
		importPath := unquote(spec.Path.Value)
		switch {
		case spec.Name != nil && spec.Name.Name == name, spec.Name == nil && path.Base(importPath) == name:
			return importPath
		case spec.Name == nil && path.Base(majorVersion.ReplaceAllString(importPath, "")) == name:
			guess = importPath
		}
	}
	return guess
}

func withoutPointer(expr ast.Expr) ast.Expr {
	if pointer, is := expr.(*ast.StarExpr); is {
		return pointer.X
	}
	return expr
}

func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return text
}
