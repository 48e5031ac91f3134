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

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

var ruleUnread = model.ForAuthors("ignored-text")

// notManifests are the endings of files that may quote a manifest without being one.
var notManifests = []string{".md", ".mdx", ".rst", ".adoc", ".html", ".go", ".py", ".sh", ".tf", ".tofu", ".tpl"}

// Plan adds a job for each YAML or JSON file that is not claimed, and for each
// file of another name that the user asked for.
func Plan(plan *job.Plan) {
	testUses := findTestUses(plan.Repo)
	for _, name := range plan.Repo.Names() {
		if !snapshot.IsData(name) && (!plan.Named[name] || slices.Contains(notManifests, path.Ext(name))) {
			continue
		}
		if role := plan.Role(name); role != job.Claimed {
			use := usage{role: role, test: testUses[name], nearKustomization: plan.IsBelowKustomization(name)}
			plan.Jobs = append(plan.Jobs, keepJob(plan.Env, name, use, func(files *snapshot.Files) *model.Unit { return build(files, name, use) }))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Repo.Unreadable())) {
		plan.Jobs = append(plan.Jobs, keepJob(plan.Env, name, usage{}, func(files *snapshot.Files) *model.Unit {
			return unreadable(files, name, files.Unreadable()[name])
		}))
	}
}

type jobKey struct {
	name string
	use  usage
}

func keepJob(env job.Env, name string, use usage, build func(*snapshot.Files) *model.Unit) *job.Job {
	return job.Keep(env, jobKey{name, use}, func(env job.Env) *job.Job {
		files := env.Repo
		planned := &job.Job{Home: name, Build: func(context.Context) *model.Unit { return build(files) }}
		// The files of one folder are applied together, as by "kubectl apply -f".
		planned.ID, planned.Cluster = name, path.Join(path.Dir(name), "*")
		planned.At = source.OriginFunc(func(source.Path, source.Part) source.Location { return source.Location{Span: files.Head(name)} })
		planned.Planned = use.purpose()
		return planned
	})
}

func build(files *snapshot.Files, name string, use usage) *model.Unit {
	file, err := files.File(name)
	if errors.Is(err, snapshot.ErrTooLarge) && !startsLikeManifest(files, name) {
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
	if use.test == compared {
		return &model.Unit{} // a pattern has a syntax of its own
	}
	unit := read(file, use)
	if unit == nil {
		return nil
	}
	markPartial(file, unit.Objects, use)
	if use.role == job.Leftover && len(unit.Objects) > 0 {
		unit.Problems = append(unit.Problems, model.Finding{
			Rule: model.RuleInactive, Span: unit.Objects[0].Origin.Locate(source.Path{"kind"}, source.Value).Span,
			Message: "no kustomization lists this patch, so it is never applied", Help: "list it under patches, or delete it",
		})
	}
	if use.role == job.Unlisted && len(unit.Objects) > 0 {
		unit.Problems = append(unit.Problems, model.Finding{
			Rule: model.RuleNotChecked, Span: unit.Objects[0].Origin.Locate(source.Path{"kind"}, source.Value).Span,
			Message: "not checked for missing fields: no kustomization lists this file, and a patch completes those like it that are listed",
		})
	}
	return unit
}

// read returns nil for a file that is not meant for a cluster.
func read(file *source.File, use usage) *model.Unit {
	documents := source.Parse(file)
	if !slices.ContainsFunc(documents, looksLikeObject) {
		if at := slices.IndexFunc(documents, isBareList); at >= 0 {
			return problem(bareList(documents[at], use))
		}
		return nil
	}
	if line := inventory.TemplateLine(file, documents); line > 0 {
		message := "not checked: the file is a template that another tool fills in"
		return &model.Unit{Problems: []model.Finding{{Rule: model.RuleNotChecked, Span: file.LineSpan(line), Message: message}}}
	}
	if at := strings.Index(file.Text, model.ArgoSkipMarker); at >= 0 {
		message := "not checked: the file is marked as not being a manifest"
		return &model.Unit{Problems: []model.Finding{{Rule: model.RuleNotChecked, Span: file.LineSpan(file.LineAt(at)), Message: message}}}
	}

	unit := &model.Unit{}
	if slices.ContainsFunc(documents, func(d *source.Document) bool { return d.Err != nil && !d.Err.OverLimit }) {
		documents, unit.Problems = withPlaceholdersMasked(file, documents)
	}
	amongManifests := slices.ContainsFunc(documents, isBuiltIn)
	for _, doc := range documents {
		if !amongManifests && doc.Err == nil && !looksLikeObject(doc) {
			continue
		}
		unit.Documents = append(unit.Documents, doc)
		addObjects(unit, doc)
	}
	return unit
}

func addObjects(unit *model.Unit, doc *source.Document) {
	fields := doc.Fields()
	if finding, isCut := cutShort(doc); isCut {
		unit.Problems = append(unit.Problems, finding)
		if finding.Rule == model.RuleSyntax {
			return
		}
	}
	if fields != nil {
		unit.Objects = append(unit.Objects, model.Objects(fields, doc)...)
	} else if doc.Err == nil {
		message := "this document is not an object with an apiVersion and a kind, so kubectl refuses the file"
		unit.Problems = append(unit.Problems, model.At(doc.Locate(nil, source.Value), model.RuleSyntax, message))
	}
}

// bareList is only a warning where nothing deploys it, since Ansible or a template may take the list apart.
func bareList(doc *source.Document, use usage) model.Finding {
	finding := model.At(doc.Locate(source.Path{0, "kind"}, source.Key), model.RuleSyntax, "these objects are the items of a list, so kubectl refuses the file, and they are not checked")
	finding.Help = `separate them with "---", or put them under "items" in an object of kind List`
	if use.deployed {
		return finding
	}
	return finding.AtMost(model.Warning)
}

// cutShort reports a document that kubectl stops reading before its end.
func cutShort(doc *source.Document) (model.Finding, bool) {
	lost, cause := doc.Unread()
	switch fields := doc.Fields(); {
	case lost.IsZero():
		return model.Finding{}, false
	case strings.HasPrefix(cause.Text(), "..."):
		return model.Finding{
			Rule: ruleUnread, Span: lost, Message: `kubectl ignores everything from here to the next "---", because it follows "..."`,
			Notes: []source.Related{{Span: cause, Message: "ends the document"}}, Help: `separate documents with "---"`,
		}, true
	case fields["apiVersion"] == nil || fields["kind"] == nil || fields["metadata"] == nil && fields["items"] == nil:
		return model.Finding{
			Rule: model.RuleSyntax, Span: cause, Help: "indent all the top-level keys alike",
			Message: "invalid YAML: this line is indented more than the keys below it, so kubectl finds no whole object with apiVersion, kind and metadata",
		}, true
	}
	return model.Finding{
		Rule: ruleUnread, Span: lost, Message: `kubectl ignores everything from here to the next "---", because it is indented less than the first key`,
		Notes: []source.Related{{Span: cause, Message: "sets the indentation"}}, Help: "indent all the top-level keys alike",
	}, true
}

// withPlaceholdersMasked rereads the documents that only a placeholder breaks,
// with a note for each.
func withPlaceholdersMasked(file *source.File, documents []*source.Document) (_ []*source.Document, notes []model.Finding) {
	masked := model.MaskPlaceholders(file.Text)
	if masked == file.Text {
		return documents, nil
	}
	reread := source.Parse(file.Masked(masked))
	if len(reread) != len(documents) {
		return reread, nil
	}
	for i, doc := range documents {
		if doc.Err == nil {
			continue
		}
		if documents[i] = reread[i]; reread[i].Err == nil && looksLikeObject(reread[i]) {
			message := "with this placeholder the document is not valid YAML until another tool fills it in"
			notes = append(notes, model.Finding{Rule: model.RuleUnknownValue, Span: file.LineSpan(doc.Err.Span.From().Line), Message: message})
		}
	}
	return documents, notes
}

func unreadable(files *snapshot.Files, name string, err error) *model.Unit {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	finding := model.Finding{Rule: model.RuleUnreadable, Span: files.Head(name), Message: fmt.Sprintf("cannot be read: %v", err)}
	switch {
	case errors.Is(err, snapshot.ErrTooLarge):
		finding.Rule, finding.Message = model.RuleLimit, err.Error()
	case errors.Is(err, snapshot.ErrOutside):
		finding.Rule, finding.Message = model.RuleNotChecked, "not checked: the link leads outside the repository"
	}
	return problem(finding)
}

func problem(finding model.Finding) *model.Unit {
	return &model.Unit{Problems: []model.Finding{finding}}
}
