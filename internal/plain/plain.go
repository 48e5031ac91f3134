// Package plain builds a unit from each manifest file that no other tool claims.
package plain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/repo"
	"github.com/kval-lint/kval-lint/internal/source"
)

// notManifests are the endings of files that may quote a manifest without being one.
var notManifests = []string{".md", ".mdx", ".rst", ".adoc", ".html", ".go", ".py", ".sh", ".tf", ".tofu", ".tpl"}

// Plan adds a job for each YAML or JSON file that is not claimed, and for each
// file of another name that the user asked for.
func Plan(plan *model.Plan, named map[string]bool) {
	for _, name := range plan.Repo.Files {
		if !repo.IsData(name) && (!named[name] || slices.Contains(notManifests, path.Ext(name))) {
			continue
		}
		if role := plan.Role(name); role != model.Claimed {
			plan.Jobs = append(plan.Jobs, &model.Job{Home: name, Build: func(context.Context) []*model.Unit {
				return build(plan.Repo, name, role)
			}})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Repo.Unreadable)) {
		plan.Jobs = append(plan.Jobs, &model.Job{Home: name, Build: func(context.Context) []*model.Unit {
			return unreadable(plan.Repo, name, plan.Repo.Unreadable[name])
		}})
	}
}

func build(files *repo.Repo, name string, role model.Role) []*model.Unit {
	file, err := files.File(name)
	if errors.Is(err, repo.ErrTooLarge) && !startsLikeManifest(files, name) {
		return nil
	}
	if err != nil {
		return unreadable(files, name, err)
	}
	if strings.Contains(file.Text, "\x00") && mayHoldObjects(strings.ReplaceAll(file.Text, "\x00", "")) {
		message := "the file holds NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8"
		return problem(model.Finding{Rule: model.RuleSyntax, Span: files.Head(name), Message: message})
	}
	if !mayHoldObjects(file.Text) {
		return nil
	}
	unit := read(file)
	if unit == nil {
		return nil
	}
	for _, object := range unit.Objects {
		object.Partial = role == model.Fragment || object.Kind() == "Pod" && podTemplateName.MatchString(path.Base(name))
	}
	return []*model.Unit{unit}
}

// read returns nil for a file that is not meant for a cluster.
func read(file *source.File) *model.Unit {
	documents := source.Parse(file)
	if !slices.ContainsFunc(documents, looksLikeObject) {
		return nil
	}
	if line := templateLine(file, documents); line > 0 {
		message := "not checked: the file is a template that another tool fills in"
		return &model.Unit{Problems: []model.Finding{{Rule: model.RuleNotChecked, Span: file.LineSpan(line), Message: message}}}
	}
	if slices.ContainsFunc(documents, func(d *source.Document) bool { return d.Err != nil }) {
		documents = withPlaceholdersMasked(file, documents)
	}

	unit := &model.Unit{}
	amongManifests := slices.ContainsFunc(documents, isBuiltIn)
	for _, doc := range documents {
		if !amongManifests && doc.Err == nil && !looksLikeObject(doc) {
			continue
		}
		unit.Documents = append(unit.Documents, doc)
		if fields := doc.Fields(); fields != nil {
			unit.Objects = append(unit.Objects, model.Objects(fields, doc)...)
		} else if doc.Err == nil {
			message := "this document is not an object with an apiVersion and a kind, so kubectl refuses the file"
			unit.Problems = append(unit.Problems, model.At(doc.Locate(nil, source.Value), model.RuleSyntax, message))
		}
	}
	return unit
}

// withPlaceholdersMasked rereads the documents that only a placeholder breaks.
func withPlaceholdersMasked(file *source.File, documents []*source.Document) []*source.Document {
	masked := model.MaskPlaceholders(file.Text)
	if masked == file.Text {
		return documents
	}
	reread := source.Parse(file.Masked(masked))
	if len(reread) != len(documents) {
		return reread
	}
	for i, doc := range documents {
		if doc.Err != nil {
			documents[i] = reread[i]
		}
	}
	return documents
}

func unreadable(files *repo.Repo, name string, err error) []*model.Unit {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	finding := model.Finding{Rule: model.RuleUnreadable, Span: files.Head(name), Message: fmt.Sprintf("cannot be read: %v", err)}
	switch {
	case errors.Is(err, repo.ErrTooLarge):
		finding.Rule, finding.Message = model.RuleLimit, err.Error()
	case errors.Is(err, repo.ErrOutside):
		finding.Rule, finding.Message = model.RuleNotChecked, "not checked: the link leads outside the repository"
	}
	return problem(finding)
}

func problem(finding model.Finding) []*model.Unit {
	return []*model.Unit{{Problems: []model.Finding{finding}}}
}
