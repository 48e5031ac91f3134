package helmfile

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A step adds values. Steps are taken when the job is built, so that planning parses no plain values file.
type step func(*deploy.Values)

// inlineValues identifies a map of values by its file and its content.
type inlineValues struct{ file, content string }

func unknownValues(named deploy.Field) step { return func(v *deploy.Values) { v.AddUnknown(named) } }

// blank is how a helmfile that is kept for copying says what to fill in, as in SERVICE_NAME.
var blank = regexp.MustCompile(`[A-Z]{2,}_[A-Z]{2,}`)

// install renders the release's templates, and returns what Helm is asked to do.
func (r *release) install() deploy.Install {
	ofState, hadHooks := r.files, r.hasHooks
	r.files, r.hasHooks = map[string]bool{}, hadHooks || preparesFiles(r.settings)
	defer func() { r.files, r.hasHooks = ofState, hadHooks }()

	chart, steps, isPatched := r.findChart(), r.steps(), r.isPatched()
	settings := helm.Release{
		Name: r.name.Text(), Namespace: r.installedIn(), Helm: model.EitherHelm, SkipTests: true,
		SkipCRDs: r.option("skipCRDs").Value == true, SkipSchema: r.option("skipSchemaValidation").MayBeTrue(),
		APIVersions: r.settings.Get("apiVersions").Or(r.spec.Get("apiVersions")).Texts(),
	}
	if version, known := asText(r.settings.Get("kubeVersion").Or(r.spec.Get("kubeVersion"))).Known(); known {
		settings.KubeVersion = version
	}
	if strings.HasPrefix(path.Base(r.spec.Get("helmBinary").Text()), "helm3") {
		settings.Helm = model.Helm3
	}
	faults, addsCharts := r.faults, r.settings.Get("dependencies").IsSet()
	install := deploy.Install{Chart: chart, Name: r.name, Sources: r.inline, Inputs: slices.Sorted(maps.Keys(r.files))}
	if blank.MatchString(r.name.Text()) {
		install.Name, settings.Name = deploy.Field{}, ""
	}
	install.Release = func(context.Context, *helm.Package) (helm.Release, []model.Finding) {
		values, complete := deploy.Values{Problems: slices.Clone(faults)}, settings
		for _, add := range steps {
			add(&values)
		}
		for i := 0; addsCharts && i < len(values.Layers); i++ {
			values.Layers[i].Shared = func() bool { return true }
		}
		complete.Layers = values.Layers
		return complete, values.Problems
	}
	state := concealed(r.values.layers())
	install.Finish = func(_ context.Context, unit *model.Unit) {
		if isPatched {
			deploy.MarkPartial(unit)
		}
		if len(state) > 0 {
			unit.Stages = append(unit.Stages, state)
		}
	}
	return install
}

// isPatched reports whether something changes the chart's output.
func (r *release) isPatched() (found bool) {
	for _, key := range []string{"jsonPatches", "strategicMergePatches", "transformers", "dependencies", "postRenderer"} {
		if setting := r.option(key); setting.Text() != "" || len(setting.Items()) > 0 {
			found = true
			r.faults = append(r.faults, model.At(setting.KeyAt(), model.RuleNotChecked, "the effect of "+key+" is not checked, so nothing is called missing from this release's objects"))
			for _, name := range r.expand(setting.Each(func(item deploy.Field) deploy.Field { return item.Derive(item.Text()) })).Texts() {
				_, _ = r.read(path.Join(r.dir, name)) // a patch is no manifest
			}
		}
	}
	return found
}

// steps lists the release's values, lowest first.
func (r *release) steps() (steps []step) {
	for _, entry := range r.entries("valuesTemplate") {
		steps = append(steps, r.valuesOf(r.expand(entry))...)
	}
	for _, entry := range r.entries("values") {
		steps = append(steps, r.valuesOf(entry)...)
	}
	for _, entry := range r.entries("secrets") {
		layers, complete := r.readSecrets(r.pathOf(entry), r.missingFileHandler(), &r.faults)
		for _, layer := range layers {
			steps = append(steps, func(v *deploy.Values) { v.AddMap(layer, false) })
		}
		if !complete {
			steps = append(steps, unknownValues(entry))
		}
	}
	// Helm applies each kind of flag in turn, whatever their order.
	var typed, fromFiles []step
	for _, key := range []string{"setTemplate", "set", "setString"} {
		for _, entry := range r.entries(key) {
			if key == "setTemplate" {
				entry = r.expand(entry)
			}
			if setting, isSet := r.setting(entry, key); isSet && setting.Flag == helm.SetFile {
				fromFiles = append(fromFiles, func(v *deploy.Values) { v.AddSetting(setting) })
			} else if isSet {
				typed = append(typed, func(v *deploy.Values) { v.AddSetting(setting) })
			}
		}
	}
	if hasHole(r.settings) || r.settings.Get("env").IsSet() {
		steps = append(steps, unknownValues(r.name))
	}
	return slices.Concat(steps, typed, fromFiles)
}

// entries returns a list's items, or the list itself if it is unknown.
func (r *release) entries(key string) []deploy.Field {
	list := r.settings.Get(key)
	if list.Map() != nil || list.Text() != "" {
		return []deploy.Field{list.Derive(deploy.Unknown)}
	}
	return slices.DeleteFunc(list.Items(), func(item deploy.Field) bool { return !item.IsSet() })
}

func (r *release) missingFileHandler() deploy.Field {
	return r.settings.Get("missingFileHandler").Or(r.spec.Get("missingFileHandler"))
}

func (r *release) pathOf(entry deploy.Field) deploy.Field {
	entry = r.expand(entry)
	entry.Value = r.settings.Get("valuesPathPrefix").Text() + entry.Text()
	return entry
}

func (r *release) valuesOf(entry deploy.Field) (steps []step) {
	site := r.site
	if entry.Map() != nil {
		// An anchor or a template may give one map to several charts.
		key := inlineValues{r.file.Path, fmt.Sprint(entry.Value)}
		r.inline = append(r.inline, key)
		return []step{func(v *deploy.Values) { v.AddFrom(site, key, func() { v.AddPartly(entry, isHidden) }) }}
	}
	files, complete := r.resolve(r.pathOf(entry), r.missingFileHandler(), deploy.RuleMissingValues, &r.faults)
	if len(files) > 1 {
		message := fmt.Sprintf("this pattern matches %d files, and Helmfile takes only one for each entry of a release's values", len(files))
		r.faults = append(r.faults, r.doubted(entry.Finding(model.RuleInvalidValue, message), false))
	}
	for _, written := range files {
		file, open := r.rendered(written, r.data, &r.faults)
		if complete = complete && !open; file == nil {
			continue
		}
		if at := valsReference.FindStringIndex(written.Text); at != nil {
			note := model.Finding{Rule: model.RuleNotChecked, Span: written.Span(at[0], at[1]), Message: "references to secrets are not looked up, so their values are not checked"}
			r.faults = append(r.faults, note)
		}
		steps = append(steps, func(v *deploy.Values) {
			var documents []*source.Document
			if isHidden(file.Text) {
				documents = documentsOf(file)
			}
			v.AddFrom(site, written.Path, func() { v.AddRendered(file, documents, entry, isHidden) })
		})
	}
	if !complete {
		steps = append(steps, unknownValues(entry))
	}
	return steps
}

var escape = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace

// setting returns one entry of set. Helmfile leaves out one whose value is empty.
func (r *release) setting(entry deploy.Field, list string) (_ deploy.Setting, isSet bool) {
	spell := func(field deploy.Field) deploy.Field {
		if field = asText(field); isHidden(field.Text()) || model.Placeholder(field.Text()) != "" {
			field.Value = deploy.Unknown
		}
		field.Value = escape(field.Text())
		return field
	}
	setting := deploy.Setting{Name: spell(entry.Get("name")), Value: spell(entry.Get("value"))}
	if list == "setString" {
		setting.Flag = helm.SetString
	}
	switch named, items := entry.Get("file"), entry.Get("values"); {
	case entry.Map() == nil:
		setting.Name = entry
	case hasHole(entry) || hasHole(items):
		setting.Value = entry.Derive(deploy.Unknown)
	case setting.Value.Text() != "":
	case named.Text() != "":
		setting.Flag, setting.Value = helm.SetFile, named.Derive(deploy.Unknown)
		if files, _ := r.resolve(named, deploy.Field{}, deploy.RuleMissingValues, &r.faults); len(files) == 1 {
			setting.Value = named.Derive(files[0].Text)
		}
	case len(items.Items()) > 0:
		setting.Value = items.Derive("{" + strings.Join(items.Each(spell).Texts(), ",") + "}")
	default:
		return setting, false
	}
	return setting, true
}
