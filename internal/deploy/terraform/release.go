package terraform

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// A release is one instance of a helm_release.
type release struct {
	body
	site *deploy.Site
}

func (r release) plan() proposal {
	var values deploy.Values
	chart := r.chart()
	for _, item := range r.attribute("values").items() {
		r.addDocument(&values, item.definition())
	}
	r.addSettings(&values, "set", false)
	r.addLists(&values)
	r.addSettings(&values, "set_sensitive", true)
	if revision := r.attribute("set_wo_revision").text(); revision != "" && revision != "0" {
		r.addSettings(&values, "set_wo", true)
	}
	settings := helm.Release{
		Name: r.attribute("name").text(), Namespace: r.attribute("namespace").text(), Layers: values.Layers,
		SkipCRDs: r.attribute("skip_crds").text() == "true", SkipTests: true,
		Helm: model.Helm3, // the provider links it
	}
	install := deploy.Install{
		Chart:   chart,
		Sources: values.Sources,
		Name:    r.attribute("name").textField(),
		Release: func(context.Context, *helm.Package) (helm.Release, []model.Finding) { return settings, values.Problems },
	}
	if len(r.records("postrender")) > 0 {
		install.Finish = func(_ context.Context, unit *model.Unit) { deploy.MarkPartial(unit) }
	}
	planned := r.site.InstallJob(install, r.unitName(), r.isOverridden())
	planned.Apply = model.Apply{Release: true, Prune: true}
	if !isUnknown(settings.Namespace) {
		planned.Namespace = settings.Namespace
	}
	content := []any{settings.Name, settings.Namespace, chart.Named.Value, chart.Remote, len(values.Problems)}
	for _, layer := range values.Layers {
		if content = append(content, layer.Values); layer.Set != nil {
			content = append(content, layer.Set.Expression)
		}
	}
	// A default chooses the version. One that chooses the chart is only a possibility.
	isGuess := slices.ContainsFunc([]string{"chart", "repository"}, func(name string) bool {
		return !r.attribute(name).value().IsKnown() && r.attribute(name).assumed().value().IsKnown()
	})
	if isGuess && !r.assumes {
		for _, problem := range values.Problems {
			r.report(problem) // it holds for any chart
		}
	}
	return proposal{Job: planned, content: fmt.Sprint(content), isGuess: isGuess}
}

func (r release) chart() deploy.Chart {
	named, versioned := r.attribute("chart").assumed().textField(), r.attribute("version").assumed().textField()
	name, repository, version := named.Text(), r.attribute("repository").assumed().text(), versioned.Text()
	if repository != "" && !strings.Contains(repository, "://") && !strings.Contains(name, "/") {
		name, repository = repository+"/"+name, ""
	}
	// The provider takes a folder of the chart's name even when a repository is set.
	if dir, _, known := r.resolve(name); known && name != "" {
		if local := r.site.LocalChart(deploy.Tree{Files: r.repo}, dir, named); local.Package != nil {
			return local
		}
	}
	ref := remote.Chart{Repository: repository, Name: name, Version: version}
	switch alias, short, hasAlias := strings.Cut(name, "/"); {
	case strings.HasPrefix(name, "oci://"):
		ref = deploy.OCIChart(name, version)
	case strings.HasPrefix(repository, "oci://"):
		ref = deploy.OCIChart(strings.TrimSuffix(repository, "/")+"/"+name, version)
	case strings.Contains(name, "://"):
		ref = remote.Chart{Repository: name}
	case repository == "" && hasAlias && strings.Trim(alias, ".") != "" && path.Base(short) == short:
		ref.Repository, ref.Name = "@"+alias, short
	}
	if version == "" && r.attribute("devel").text() == "true" {
		ref.By = remote.ByPrerelease
	}
	return r.site.PublishedChart(ref, named).WithVersion(versioned)
}

// addDocument adds one item of the values list.
func (r release) addDocument(values *deploy.Values, item expression) {
	// A local or a file may be passed to several charts.
	addFrom := func(source any, add func()) { values.AddFrom(r.site, source, add) }
	if arguments := item.call("yamlencode", "jsonencode"); len(arguments) == 1 {
		addFrom(arguments[0].definition().location().Span, func() { values.AddMap(arguments[0].field(), false) })
		return
	}
	var from any = item.location().Span
	if arguments := item.call("file", "templatefile"); len(arguments) > 0 {
		file := r.readFile(arguments[0].text())
		if file == nil {
			values.AddUnknown(item.textField(), r.whyUnread(arguments[0].textField(), "values file", deploy.RuleMissingValues))
			return
		}
		from = file.Path
	}
	if item.value().IsNull() {
		return
	}
	text, named, before := item.written(), item.textField(), len(values.Problems)
	documents := source.ParseYAML(text.File)
	switch {
	case strings.TrimSpace(text.Text) == deploy.Unknown:
		values.AddUnknown(named)
	case len(documents) > 0 && documents[0].Err != nil && text.isSurelyBroken():
		values.AddFile(firstDocument(text.File, documents), false)
	case len(documents) > 0:
		addFrom(from, func() { values.AddRendered(firstDocument(text.File, documents), documents[:1], named, isUnknown) })
	}
	if text.open {
		values.AddUnknown(named)
	}
	for i := before; i < len(values.Problems); i++ {
		values.Problems[i] = text.explained(values.Problems[i])
	}
	values.Problems = append(values.Problems, text.problems...)
}

// firstDocument returns the part of a values file that the provider reads.
func firstDocument(file *source.File, documents []*source.Document) *source.File {
	if len(documents) > 1 {
		return file.Prefix(documents[0].End)
	}
	return file
}

// whyUnread returns an error for a file that is surely missing, and else a note.
func (m *module) whyUnread(named deploy.Field, what string, missing *model.Rule) model.Finding {
	tree := deploy.Tree{Files: m.repo}
	// Terraform runs in a working tree, where a file that git ignores may well be.
	if name, anchored, known := m.resolve(named.Text()); known && anchored && tree.Lacks(name) && !m.repo.Ignores(name) {
		return named.Finding(missing, fmt.Sprintf("%s %q does not exist%s", what, name, tree.DidYouMean(name)))
	}
	return named.Finding(model.RuleNotChecked, fmt.Sprintf("this %s is not checked, because it is not at hand", what))
}

func (r release) addSettings(values *deploy.Values, name string, sensitive bool) {
	for _, record := range r.records(name) {
		setting := deploy.Setting{Name: record("name").textField(), Value: record("value").textField(), Sensitive: sensitive, List: name}
		switch kind := record("type").textField(); kind.Text() {
		case "", "auto":
		case "string":
			setting.Flag = helm.SetString
		case "literal":
			addLiteral(values, setting)
			continue
		default:
			if setting.Value = setting.Value.Derive(unknownText); !isUnknown(kind.Text()) {
				message := fmt.Sprintf(`the type of a setting must be "auto", "string" or "literal", not %q`, kind.Text())
				values.Problems = append(values.Problems, kind.Finding(model.RuleInvalidValue, message))
			}
		}
		setting.Value = asList(setting.Value)
		values.AddSetting(setting)
	}
}

// asList says, wherever a value in braces leads, that Helm has made a list of it.
func asList(value deploy.Field) deploy.Field {
	if text := value.Text(); strings.HasPrefix(text, `{"`) && strings.HasSuffix(text, "}") {
		at := value.At()
		at.Via = append(at.Via, source.Related{Message: `Helm reads {...} in a set value as a list, even with type = "string"; pass JSON through values`})
		value.Origin = at
	}
	return value
}

// addLiteral is not --set-literal: the provider reads "name: value" as YAML, so
// the name is one key at the top, dots and all.
func addLiteral(values *deploy.Values, setting deploy.Setting) {
	name, known := setting.Name.Known()
	documents := source.ParseYAML(source.NewFile("", []byte(name+": "+setting.Value.Text())))
	if !known || len(documents) != 1 || documents[0].Err != nil {
		values.AddUnknown(setting.Name)
		return
	}
	values.AddMap(setting.Name.Derive(documents[0].Data), setting.Sensitive)
}

// addLists adds set_list, whose items the provider joins into name={a,b}.
func (r release) addLists(values *deploy.Values) {
	for _, record := range r.records("set_list") {
		var items []string
		for _, item := range record("value").items() {
			// Version 2 of the provider, whose settings are blocks, drops empty items.
			if !item.value().IsNull() && (item.text() != "" || r.has("set_list")) {
				items = append(items, item.text())
			}
		}
		list := deploy.Field{Value: "{" + strings.Join(items, ",") + "}", Origin: record("value").definition().location()}
		values.AddSetting(deploy.Setting{Name: record("name").textField(), Value: list})
	}
}
