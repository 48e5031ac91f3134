package inspect

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Jobs returns the jobs that a target stands for, with all that they deploy.
func Jobs(e *engine.Engine, target model.Target) []*job.Job {
	selection, all := e.Select([]model.Target{target}), e.Plan().Jobs
	isOwn := func(name string) bool { return name == target.Path || path.Dir(name) == target.Path }
	isBuild := func(name string) bool { return isOwn(name) && slices.Contains(deploy.BuildFiles, path.Base(name)) }
	// The first that holds for any job decides.
	for _, isMeant := range []func(*job.Job) bool{
		func(j *job.Job) bool { return isBuild(j.ID) },
		func(j *job.Job) bool { return slices.ContainsFunc(j.Replaces, isBuild) },
		selection.Whole,
		func(j *job.Job) bool { return slices.Contains(j.Reads, target.Path) },
		func(j *job.Job) bool { return slices.ContainsFunc(j.Sources(e.Files()), selection.Has) },
	} {
		meant := map[*job.Job]bool{}
		for _, j := range all {
			meant[j] = isMeant(j) || meant[j.Above]
		}
		if jobs := slices.DeleteFunc(slices.Clone(all), func(j *job.Job) bool { return !meant[j] || e.Plan().Excluded(j.Home) }); len(jobs) > 0 {
			return jobs
		}
	}
	return nil
}

// Render returns a unit's objects as YAML documents under a comment, with secret
// values masked. If where is set, each field gets a comment on who set it, and
// where converts its path.
func Render(unit *model.Unit, where func(path string) string) ([]byte, error) {
	if len(unit.Objects) == 0 {
		return nil, nil
	}
	var out bytes.Buffer
	gate := unit.Gate()
	for i, object := range unit.Objects {
		if out.WriteString("---\n"); i == 0 {
			out.WriteString("# " + safetext.Line(cmp.Or(unit.Name, unit.ID)) + "\n")
		}
		// Kubernetes' encoder decides the quoting, so that it reads the same data back.
		plain, err := sigsyaml.Marshal(gate.Mask(secret.Object{Data: object.Data, Origin: object.Origin}))
		var document yaml.Node
		if err = cmp.Or(err, yaml.Unmarshal(plain, &document)); err != nil {
			return nil, fmt.Errorf("cannot print %s: %w", object, err)
		}
		if where != nil {
			trace(document.Content[0], nil, func(field source.Path) string { return setter(object, field, where) })
		}
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		encoder.CompactSeqIndent()
		if err := cmp.Or(encoder.Encode(&document), encoder.Close()); err != nil {
			return nil, fmt.Errorf("cannot print %s: %w", object, err)
		}
	}
	return out.Bytes(), nil
}

func trace(node *yaml.Node, at source.Path, comment func(source.Path) string) {
	if len(node.Content) == 0 {
		node.LineComment = comment(at)
	}
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			trace(child, at.Child(i), comment)
		} else if i%2 == 1 {
			trace(child, at.Child(node.Content[i-1].Value), comment)
		}
	}
}

func setter(object *model.Object, field source.Path, where func(string) string) string {
	location := object.Origin.Locate(field, source.Value)
	if location.Span.IsZero() {
		return ""
	}
	name, near := location.Span.File.Path, ""
	if !location.Span.File.External {
		name = where(name)
	}
	if location.Trust == source.Enclosing {
		near = "near "
	}
	return safetext.Line(fmt.Sprintf("# %s%s:%d", near, name, location.Span.From().Line))
}
