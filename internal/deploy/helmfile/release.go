package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// A release is one entry of a state's releases.
type release struct {
	*state
	// settings include what is inherited.
	settings deploy.Field
	// data is what its templates see.
	data                            map[string]any
	name, namespace, chart, version deploy.Field
	// faults are those of this release alone.
	faults []model.Finding
	// inline identifies the maps among its values.
	inline []any
}

func (s *state) releases() (releases []*release) {
	data := s.templateData()
	for _, written := range s.spec.Get("releases").Items() {
		if written.Map() == nil {
			continue // the hole has its note
		}
		r := &release{state: s, data: maps.Clone(data)}
		var defaults []deploy.Field
		byDefault := s.spec.Get("defaultInherit")
		for _, name := range append(byDefault.Items(), byDefault) {
			isNamed := func(entry deploy.Field) bool { return entry.Get("template").Value == name.Text() }
			if name.Text() != "" && !slices.ContainsFunc(written.Get("inherit").Items(), isNamed) {
				defaults = append(defaults, name.MapOf(map[string]deploy.Field{"template": name}))
			}
		}
		if r.settings = s.inherited(written, defaults, nil); r.settings.IsSet() {
			r.identify()
			releases = append(releases, r)
		}
	}
	return releases
}

// inherited returns a release on top of its templates. It is not set if one is missing.
func (s *state) inherited(own deploy.Field, defaults []deploy.Field, above []string) deploy.Field {
	all := own.Derive(nil)
	for _, entry := range slices.Concat(defaults, own.Get("inherit").Items()) {
		named, templates := entry.Get("template"), s.spec.Get("templates")
		name := named.Text()
		switch s.inherits++; {
		case s.inherits > limits.Includes:
			s.report(named.Finding(model.RuleLimit, fmt.Sprintf("not followed: templates are inherited more often than the limit of %d times", limits.Includes)))
			return deploy.Field{}
		case slices.Contains(above, name):
			s.report(named.Finding(model.RuleInvalidValue, fmt.Sprintf("template %q inherits from itself", name)))
			return deploy.Field{}
		case !slices.Contains(templates.Keys(), name):
			message := fmt.Sprintf("there is no release template %q%s", name, didYouMean(name, templates.Keys()))
			s.report(s.doubted(named.Finding(model.RuleInvalidValue, message), name == "" || isUnknown(name) || hasHole(templates)))
			return deploy.Field{}
		}
		template := s.inherited(templates.Get(name).Or(named.Derive(map[string]any{})), nil, append(slices.Clip(above), name))
		if !template.IsSet() {
			return template
		}
		kept := maps.Clone(template.Map())
		for _, key := range entry.Get("except").Texts() {
			delete(kept, key)
		}
		template.Value = kept
		all = combine(all, template, joinLists)
	}
	return combine(all, own, joinLists)
}

// identify renders the fields that make up .Release, which may use one another.
func (r *release) identify() {
	written := func(key string) deploy.Field { return asText(r.settings.Get(key)) }
	name, namespace, chart, version := written("name"), written("namespace"), written("chart").Or(written("directory")), written("version")
	labels := combine(r.settings.Get("labels"), r.spec.Get("commonLabels"), joinLists)
	r.name, r.namespace, r.chart, r.version = name, namespace, chart, version
	labelTexts := map[string]any{}
	for _, key := range labels.Keys() {
		labelTexts[key] = asText(labels.Get(key)).Text()
	}
	const rounds = 3
	for range rounds {
		r.faults, r.data["Release"] = nil, map[string]any{
			"Name": r.name.Text(), "Chart": r.chart.Text(), "ChartVersion": r.version.Text(), "Labels": labelTexts,
			"Namespace": cmp.Or(r.installedIn(), deploy.Unknown), "KubeContext": cmp.Or(r.context(), deploy.Unknown),
		}
		r.name, r.namespace, r.chart, r.version = r.expand(name), r.expand(namespace), r.expand(chart), r.expand(version)
		for _, key := range labels.Keys() {
			if label := labels.Get(key); label.Text() != "" {
				labelTexts[key] = r.expand(label).Text()
			}
		}
	}
}

func (r *release) installedIn() string { return r.spec.Get("namespace").Or(r.namespace).Text() }

func (r *release) context() string {
	return cmp.Or(r.spec.Get("kubeContext").Text(), r.settings.Get("kubeContext").Text(), r.kubeContext, r.spec.Get("helmDefaults", "kubeContext").Text())
}

// expand renders each text in a field.
func (r *release) expand(field deploy.Field) deploy.Field {
	switch value := field.Value.(type) {
	case string:
		if strings.Contains(value, "{{") {
			field.Value = deploy.Unknown
			if draft := r.render(script{text: value, origin: field.Place()}, r.dir, r.data, &r.faults); draft != nil {
				field.Value = strings.TrimSpace(draft.Text())
			}
			field = field.Derive(field.Value)
		}
	case []any:
		if len(value) > 0 {
			return field.Each(r.expand)
		}
	case map[string]any:
		expanded := map[string]any{}
		for _, key := range field.Keys() {
			expanded[key] = r.expand(field.Get(key)).Value
		}
		field.Value = expanded
	}
	return field
}

// isInstalled is true too if that is not known.
func (r *release) isInstalled() bool {
	if _, isOff := r.switchedOff(); isOff {
		return false
	}
	if decided := r.expand(r.settings.Get("conditionTemplate")); decided.IsSet() {
		return decided.Text() != "false"
	}
	condition := r.settings.Get("condition")
	if text := condition.Text(); text == "" || isUnknown(text) || text == "true" {
		return true
	}
	steps := stepsOf(strings.Split(condition.Text(), "."))
	value, _ := steps.Lookup(r.data["Values"])
	existing := steps.Existing(r.data["Values"])
	nearest, _ := existing.Lookup(r.data["Values"])
	switch {
	case isUnknown(nearest), r.values.open && len(existing) < len(steps):
		return true
	case len(existing) < len(steps)-1:
		message := fmt.Sprintf("the condition reads %q, which the environment's values do not have", steps[:len(existing)+1].String())
		r.report(r.doubted(condition.Finding(model.RuleInvalidValue, message), r.legacy))
	}
	return value == true
}

// switchedOff returns the setting that has Helmfile uninstall the release.
func (r *release) switchedOff() (installed deploy.Field, isOff bool) {
	installed = r.expand(r.settings.Get("installedTemplate")).Or(r.settings.Get("installed"))
	return installed, slices.Contains([]string{"false", "no", "off"}, asText(installed).Text())
}

// checkNeeds reports a need that names no release of the helmfile.
func (r *release) checkNeeds(names []string) {
	if hasHole(r.spec.Get("releases")) || slices.ContainsFunc(names, isHidden) || len(names) < len(r.spec.Get("releases").Items()) {
		return
	}
	for _, need := range r.expand(r.settings.Get("needs")).Items() {
		if name := path.Base(need.Text()); need.Text() != "" && !isUnknown(name) && !slices.Contains(names, name) {
			message := fmt.Sprintf("the release needs %q, which this helmfile does not have%s", name, didYouMean(name, names))
			r.faults = append(r.faults, r.doubted(need.Finding(model.RuleInvalidValue, message), r.legacy))
		}
	}
}

func (r *release) findChart() deploy.Chart {
	named := r.spec.Get("chart").Or(r.chart)
	written, version := named.Text(), r.version.Text()
	absent, tree, dir := deploy.Chart{Named: named}, deploy.Tree{Files: r.repo}, path.Join(r.dir, written)
	alias, name, hasAlias := strings.Cut(written, "/")
	switch {
	case written == "":
		message := "the release names no chart"
		r.faults = append(r.faults, r.doubted(r.name.Finding(model.RuleMissingField, message), hasHole(r.settings)))
		return deploy.Chart{Named: r.name}
	case isUnknown(written):
		return absent.Because("its name is not known offline")
	case strings.HasPrefix(written, "oci://"):
		return r.published(deploy.OCIChart(written, version), named)
	case strings.HasPrefix(written, "http") && strings.HasSuffix(written, ".tgz"):
		return r.published(remote.Chart{Repository: written}, named)
	case isOutside(r.dir, written):
		return absent.Because("it is not in the repository")
	}
	if local := r.site.LocalChart(tree, dir, named); local.Package != nil {
		return local
	}
	for _, repository := range r.spec.Get("repositories").Items() {
		if url := repository.Get("url").Text(); hasAlias && repository.Get("name").Text() == alias {
			if repository.Get("oci").Value == true || strings.HasPrefix(url, "oci://") {
				return r.published(deploy.OCIChart("oci://"+path.Join(strings.TrimPrefix(url, "oci://"), name), version), named)
			}
			return r.published(remote.Chart{Repository: url, Name: name, Version: version}, named)
		}
	}
	switch {
	case r.repo.IsDir(dir):
		return absent.Because("Helmfile makes it from the files of a folder, which are checked as they stand")
	case hasAlias && !strings.HasPrefix(alias, ".") && !r.repo.IsDir(path.Join(r.dir, alias)):
		return r.published(remote.Chart{Repository: "@" + alias, Name: name, Version: version}, named)
	case !strings.HasPrefix(alias, ".") || !r.lacks(dir) || r.hasHooks || preparesFiles(r.settings):
		return absent.Because("it is not in the repository")
	}
	message := fmt.Sprintf("chart %q does not exist%s", written, tree.DidYouMean(dir))
	r.faults = append(r.faults, r.doubted(named.Finding(deploy.RuleMissingSource, message), false))
	return absent
}

func (r *release) published(ref remote.Chart, named deploy.Field) deploy.Chart {
	if ref.Version == "" && r.option("devel").Value == true {
		ref.By = remote.ByPrerelease
	}
	return r.site.PublishedChart(ref, named).WithVersion(r.version)
}

// option returns a setting for which helmDefaults has a default.
func (r *release) option(key string) deploy.Field {
	return r.settings.Get(key).Or(r.spec.Get("helmDefaults", key))
}
