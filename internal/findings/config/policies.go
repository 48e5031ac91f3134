package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// Policies are the objects in the files that the setting "policies" names.
type Policies struct {
	Rules []OwnRule
	// Others may be the policies' bindings and parameters.
	Others []*model.Object
}

// An OwnRule is a ValidatingAdmissionPolicy, and the rule that it defines.
type OwnRule struct {
	Rule   *model.Rule
	Policy *model.Object
}

// The annotations by which a policy describes its rule.
const (
	levelAnnotation   = "kval-lint/level"
	helpAnnotation    = "kval-lint/help"
	summaryAnnotation = "kubernetes.io/description"
)

func annotation(policy *model.Object, name string) string {
	return strings.TrimSpace(policy.Annotation(name))
}

// HelpOf returns the first paragraph of a policy's help, on one line.
func HelpOf(policy *model.Object) string {
	first, _, _ := strings.Cut(annotation(policy, helpAnnotation), "\n\n")
	return strings.Join(strings.Fields(first), " ")
}

// policies adds to the known rules, so it must come before whatever names one.
func (r *reader) policies(list source.Path) (policies Policies) {
	r.rules = maps.Clone(r.rules)
	// A file may be named both by itself and through its folder.
	hasPolicy := map[string]bool{}
	for _, at := range r.items(list) {
		earlier := len(r.mistakes)
		names := one(r, at, nil, r.dataFiles)
		for _, name := range names {
			if _, read := hasPolicy[name]; !read {
				before := len(policies.Rules)
				r.readPolicies(at, name, &policies)
				hasPolicy[name] = len(policies.Rules) > before
			}
		}
		if len(r.mistakes) == earlier && len(policies.Others) == 0 && !slices.ContainsFunc(names, func(name string) bool { return hasPolicy[name] }) {
			r.check(at, source.Value, fmt.Errorf("%q holds no ValidatingAdmissionPolicy", r.text(at)))
		}
	}
	if len(r.mistakes) == 0 && len(policies.Rules) == 0 && len(policies.Others) > 0 {
		r.check(list, source.Key, errors.New("none of these files holds a ValidatingAdmissionPolicy"))
	}
	return policies
}

// dataFiles returns a file, or the YAML and JSON files in and below a folder.
func (r *reader) dataFiles(written string) (names []string, err error) {
	top, err := r.existing(written)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(r.repo, top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (name == top || slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))) {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func (r *reader) readPolicies(entry source.Path, name string, policies *Policies) {
	file, err := r.repo.File(name)
	if err != nil {
		r.check(entry, source.Value, fmt.Errorf("cannot read %s: %w", name, err))
		return
	}
	for _, doc := range source.Parse(file) {
		if doc.Err != nil {
			r.mistakes = append(r.mistakes, &Mistake{doc.Err.Span, doc.Err.Message})
			continue
		}
		for _, object := range model.Objects(source.Get[map[string]any](doc.Data), doc) {
			switch {
			case object.Kind() == policyKind:
				policies.Rules = append(policies.Rules, OwnRule{r.ruleOf(object), object})
			case suggest.IsSlip(object.Kind(), policyKind):
				r.mistakeIn(object, source.Path{"kind"}, fmt.Sprintf("unknown kind %q; did you mean %q?", object.Kind(), policyKind))
			default:
				policies.Others = append(policies.Others, object)
			}
		}
	}
}

const policyKind = "ValidatingAdmissionPolicy"

func (r *reader) mistakeIn(object *model.Object, at source.Path, message string) {
	r.mistakes = append(r.mistakes, &Mistake{object.Origin.Locate(at, source.Value).Span, message})
}

// ruleOf turns the dots of a policy's name into dashes, since an ignore comment's name ends at a dot.
func (r *reader) ruleOf(policy *model.Object) *model.Rule {
	rule := &model.Rule{ID: strings.ReplaceAll(policy.Name(), ".", "-")}
	if _, taken := r.rules[rule.ID]; taken || rule.ID == rules.All {
		r.mistakeIn(policy, source.Path{"metadata", "name"}, fmt.Sprintf("another rule has the id %q", rule.ID))
	}
	r.rules[rule.ID] = rule
	var err error
	if rule.Level, err = model.ParseLevel(cmp.Or(annotation(policy, levelAnnotation), model.Error.String())); err != nil {
		r.mistakeIn(policy, source.Path{"metadata", "annotations", levelAnnotation}, err.Error())
	}
	for _, name := range slices.Sorted(maps.Keys(source.Get[map[string]any](policy.Data, "metadata", "annotations"))) {
		if strings.HasPrefix(name, "kval-lint/") && name != levelAnnotation && name != helpAnnotation {
			r.mistakeIn(policy, source.Path{"metadata", "annotations", name}, fmt.Sprintf("unknown annotation %q; there are %s and %s", name, levelAnnotation, helpAnnotation))
		}
	}
	summary := cmp.Or(annotation(policy, summaryAnnotation), source.Get[string](policy.Data, "spec", "validations", 0, "message"), "A policy of this repository.")
	rule.Summary = strings.Join(strings.Fields(summary), " ")
	rule.Help = fmt.Sprintf("# %s\n\n%s\n\nDefault level: %s\n\n", rule.ID, rule.Summary, rule.Level)
	if help := annotation(policy, helpAnnotation); help != "" {
		rule.Help += help + "\n\n"
	}
	rule.Help += fmt.Sprintf("The policy is in `%s`.\n", policy.Origin.Locate(nil, source.Key).Span.File.Path)
	return rule
}
