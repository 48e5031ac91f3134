package terraform

import (
	"context"
	"fmt"
	"path"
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

func (r release) install() deploy.Install {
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
	return install
}

func (r release) chart() deploy.Chart {
	named := r.attribute("chart").textField()
	name, repository, version := named.Text(), r.attribute("repository").text(), r.attribute("version").text()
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
	return r.site.PublishedChart(ref, named).WithVersion(r.attribute("version").textField())
}

// addDocument adds one item of the values list.
func (r release) addDocument(values *deploy.Values, item expression) {
	// A local or a file may be passed to several charts.
	addFrom := func(source any, add func()) { values.AddFrom(r.site, source, add) }
	if arguments := item.call("yamlencode", "jsonencode"); len(arguments) == 1 {
		addFrom(arguments[0].definition().location().Span, func() { values.AddMap(arguments[0].field(), false) })
	} else if arguments := item.call("file"); len(arguments) == 1 {
		if file := r.readFile(arguments[0].text()); file != nil {
			addFrom(file.Path, func() { values.AddFile(firstDocument(file), false) })
		} else {
			r.addUnreadFile(values, arguments[0].textField())
		}
	} else if arguments := item.call("templatefile"); len(arguments) > 0 {
		if name, _, known := r.resolve(arguments[0].text()); known {
			r.templates = append(r.templates, name)
		}
		values.AddUnknown(item.textField())
	} else if text := item.textField(); text.Text() != "" {
		text.Value = firstDocument(source.NewFile("", []byte(text.Text()))).Text
		addFrom(item.location().Span, func() { values.AddText(text, false) })
	}
}

// firstDocument returns the part of a values file that the provider reads.
func firstDocument(file *source.File) *source.File {
	if documents := source.ParseYAML(file); len(documents) > 1 {
		return file.Masked(file.Text[:documents[0].End])
	}
	return file
}

func (r release) addUnreadFile(values *deploy.Values, named deploy.Field) {
	values.AddUnknown(named)
	tree := deploy.Tree{Files: r.repo}
	// Terraform runs in a working tree, where a file that git ignores may well be.
	if name, anchored, known := r.resolve(named.Text()); known && anchored && tree.Lacks(name) && !r.repo.Ignores(name) {
		message := fmt.Sprintf("values file %q does not exist%s", name, tree.DidYouMean(name))
		values.Problems = append(values.Problems, named.Finding(deploy.RuleMissingValues, message))
	}
}

func (r release) addSettings(values *deploy.Values, name string, sensitive bool) {
	for _, record := range r.records(name) {
		setting := deploy.Setting{Name: record("name").textField(), Value: record("value").textField(), Sensitive: sensitive, List: name}
		switch record("type").text() {
		case "", "auto":
		case "string":
			setting.Flag = helm.SetString
		case "literal":
			addLiteral(values, setting)
			continue
		default:
			setting.Value = setting.Value.Derive(unknownText)
		}
		values.AddSetting(setting)
	}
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
			if !item.value().IsNull() {
				items = append(items, item.text())
			}
		}
		list := deploy.Field{Value: "{" + strings.Join(items, ",") + "}", Origin: record("value").definition().location()}
		values.AddSetting(deploy.Setting{Name: record("name").textField(), Value: list})
	}
}
