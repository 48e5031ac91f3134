package flux

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var ruleBadSubstitution = model.Documented("bad-substitution")

var errNotYAML = errors.New("the result is not a YAML map")

// substitute fills in the post-build variables of a unit's objects.
func (k kustomization) substitute(ctx context.Context, unit *model.Unit) {
	vars := k.variables(ctx)
	always := k.Spec().Get("postBuild", "substituteStrategy").Text() == "Always"
	required := slices.ContainsFunc(k.Spec().Get("postBuild", "substituteFrom").Items(), func(entry deploy.Field) bool {
		return !entry.Get("optional").MayBeTrue()
	})
	// Without a single variable Flux skips the step, defaults and all.
	if len(vars.defined) == 0 && !always && (!vars.open || !required) {
		return
	}
	unit.Problems = append(unit.Problems, vars.faults...)
	stage := Substitute{Defined: slices.Sorted(maps.Keys(vars.defined)), Open: vars.open, Strict: strictVariables.age(k.Site) == deploy.Newer}
	for i, object := range unit.Objects {
		sites := sitesIn(object.Data, nil)
		// This is the one instruction whose letter case counts.
		if len(sites) == 0 || slices.Contains(instructions(object, "substitute"), "disabled") {
			continue
		}
		s := substitution{variables: vars, object: object, sites: sites}
		stage.objects = append(stage.objects, s)
		if filled, err := deploy.Rewritten(object, s); err != nil {
			unit.Problems = append(unit.Problems, s.failure())
		} else {
			unit.Objects[i] = filled
		}
	}
	unit.Stages = append(unit.Stages, stage)
}

// A site is a key or string that substitution may change.
type site struct {
	path source.Path
	part source.Part
	text string
}

func sitesIn(value any, path source.Path) []site {
	var sites []site
	switch value := value.(type) {
	case string:
		if mayChange(value) {
			sites = append(sites, site{path: path, part: source.Value, text: value})
		}
	case []any:
		for i, item := range value {
			sites = append(sites, sitesIn(item, path.Child(i))...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if mayChange(key) {
				sites = append(sites, site{path: path.Child(key), part: source.Key, text: key})
			}
			sites = append(sites, sitesIn(value[key], path.Child(key))...)
		}
	}
	return sites
}

func mayChange(text string) bool { return strings.Contains(text, "${") || strings.Contains(text, "$$") }

// A use is one ${name} expression.
type use struct {
	name       string
	hasDefault bool
}

// usesIn returns none for text that does not parse.
func usesIn(text string) []use {
	tree, err := parse.Parse(text)
	if err != nil {
		return nil
	}
	var uses []use
	var visit func(nodes ...parse.Node)
	visit = func(nodes ...parse.Node) {
		for _, node := range nodes {
			switch node := node.(type) {
			case *parse.ListNode:
				visit(node.Nodes...)
			case *parse.FuncNode:
				if found := (use{name: node.Param, hasDefault: strings.ContainsAny(node.Name, "=-+?")}); !slices.Contains(uses, found) {
					uses = append(uses, found)
				}
				visit(node.Args...)
			}
		}
	}
	visit(tree.Root)
	return uses
}

// A substitution is that of one object.
type substitution struct {
	*variables
	object *model.Object
	sites  []site
}

// Apply implements deploy.Rewrite. It works on the text that kustomize prints, as Flux
// does: quotes that were needless before are gone, so "${PORT}" can become a number.
func (s substitution) Apply(data map[string]any) (map[string]any, error) {
	printed, err := kustomize.Print(data)
	if err != nil {
		return nil, err
	}
	text, err := s.expand(string(printed))
	if err != nil {
		return nil, err
	}
	documents := source.ParseYAML(source.NewFile("", []byte(text)))
	if len(documents) == 0 || documents[0].Fields() == nil {
		return nil, errNotYAML
	}
	return documents[0].Fields(), nil
}

// expand leaves what is unknown, or is reported as undefined, as a placeholder.
func (s substitution) expand(text string) (string, error) {
	uses, size := usesIn(text), 0
	return envsubst.Eval(text, func(name string) (string, bool) {
		variable, isDefined := s.defined[name]
		size += len(variable.Text())
		if s.isUnknown(name) || !isDefined && slices.Contains(uses, use{name: name}) || size > limits.ExpandedBytes {
			return "${" + name + "}", true
		}
		return variable.text(), true
	})
}

// failure finds the site that makes an object's substitution fail.
func (s substitution) failure() model.Finding {
	const badYAML = "the object is no longer valid YAML once Flux has filled in its variables"
	for _, site := range s.sites {
		if _, err := parse.Parse(site.text); err != nil {
			finding := model.At(s.within(site, firstBadLine(site.text)), ruleBadSubstitution, `Flux cannot read this "${" as a variable, so the build fails`)
			finding.Help = "write $${ to keep the text as it is, or annotate the object with " + kustomizeGroup + "/substitute: disabled"
			return finding
		}
		if _, err := s.Apply(map[string]any{"key": site.text}); err != nil {
			return model.At(s.blame(site, site.text), ruleBadSubstitution, badYAML)
		}
	}
	return model.At(s.within(s.sites[0], 0).AtMost(source.Enclosing), ruleBadSubstitution, badYAML)
}

// firstBadLine returns the offset of the last "${" in the first line that does not parse.
func firstBadLine(text string) int {
	offset := 0
	for line := range strings.Lines(text) {
		if _, err := parse.Parse(line); err != nil {
			return offset + strings.LastIndex(line, "${")
		}
		offset += len(line)
	}
	return 0
}
