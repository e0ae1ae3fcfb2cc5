package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// apiPackage is what the source of one group version declares.
type apiPackage struct {
	group    string
	hasGroup bool           // The core group's name is empty.
	kinds    []string       // Those that are resources, not lists, options or subresources.
	removed  map[string]int // The first minor that does not serve a kind, where marked.
}

func readPackage(dir string) (*apiPackage, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	pkg := &apiPackage{removed: map[string]int{}}
	for _, path := range paths {
		if strings.HasSuffix(path, ".pb.go") || strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		if err := pkg.readFile(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if !pkg.hasGroup {
		return nil, fmt.Errorf("%s declares no GroupName", dir)
	}
	return pkg, nil
}

func (p *apiPackage) readFile(file *ast.File) error {
	previous := file.Name.End()
	for _, decl := range file.Decls {
		var err error
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			err = p.readRemoval(decl)
		case *ast.GenDecl:
			err = p.readSpecs(decl.Specs, commentsBetween(file, previous, decl.Pos()))
		}
		if err != nil {
			return err
		}
		previous = decl.End()
	}
	return nil
}

func (p *apiPackage) readSpecs(specs []ast.Spec, markers []string) (err error) {
	for _, spec := range specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if isResource(spec.Name.Name, markers) {
				p.kinds = append(p.kinds, spec.Name.Name)
			}
		case *ast.ValueSpec:
			if spec.Names[0].Name == "GroupName" {
				p.group, err = strconv.Unquote(literal(spec.Values[0]))
				p.hasGroup = true
			}
		}
	}
	return err
}

// readRemoval reads a generated method of the form
// "func (in *Kind) APILifecycleRemoved() (major, minor int) { return 1, 25 }".
func (p *apiPackage) readRemoval(fn *ast.FuncDecl) (err error) {
	if fn.Name.Name != "APILifecycleRemoved" {
		return nil
	}
	pointer, isPointer := fn.Recv.List[0].Type.(*ast.StarExpr)
	result, isReturn := fn.Body.List[0].(*ast.ReturnStmt)
	if !isPointer || !isReturn {
		return fmt.Errorf("%s has an unexpected form", fn.Name)
	}
	p.removed[fmt.Sprint(pointer.X)], err = strconv.Atoi(literal(result.Results[1]))
	return err
}

// served returns the resources that a minor release serves when asked to.
func (p *apiPackage) served(minor int) []string {
	var resources []string
	for _, kind := range p.kinds {
		if removed, marked := p.removed[kind]; !marked || minor < removed {
			resources = append(resources, plural(kind))
		}
	}
	return resources
}

// isResource goes by client-gen's markers, with two exceptions: Binding has no
// client, and in 1.17 the clients of the served reviews had no generated verbs.
func isResource(kind string, markers []string) bool {
	if slices.Contains(markers, "+genclient:noVerbs") {
		return strings.HasSuffix(kind, "Review") && kind != "ImageReview"
	}
	return kind == "Binding" || slices.Contains(markers, "+genclient")
}

// commentsBetween returns comment lines by position, because a blank line often
// parts a type's markers from its doc comment.
func commentsBetween(file *ast.File, from, to token.Pos) []string {
	var lines []string
	for _, group := range file.Comments {
		if from < group.Pos() && group.Pos() < to {
			lines = append(lines, strings.Split(group.Text(), "\n")...)
		}
	}
	return lines
}

func literal(expr ast.Expr) string {
	if lit, ok := expr.(*ast.BasicLit); ok {
		return lit.Value
	}
	return ""
}

func plural(kind string) string {
	name := strings.ToLower(kind)
	switch {
	case strings.HasSuffix(name, "ss"), strings.HasSuffix(name, "us"):
		return name + "es"
	case strings.HasSuffix(name, "s"): // Endpoints
		return name
	case strings.HasSuffix(name, "y"):
		return strings.TrimSuffix(name, "y") + "ies"
	default:
		return name + "s"
	}
}
