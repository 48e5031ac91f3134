package deploy

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// sharedBuild identifies a build to which the deployer adds nothing of its own.
type sharedBuild struct {
	dir                       string
	unrestricted, substituted bool
	controller                kustomize.Controller
}

// Kustomize plans a kustomize build that supersedes the plain jobs for the same
// files. edits are set in the kustomization, and at is the field that names the
// folder. finish may change the unit, but not its objects.
func (c Consumer) Kustomize(request kustomize.Request, edits, at Field, finish func(context.Context, *model.Unit)) *job.Job {
	request.Name = request.Dir + " for " + c.String()
	request.Fields, request.Origin = maps.Clone(edits.Map()), edits.Origin
	if len(Mismatches(Patches, request.Fields["patches"])) > 0 {
		// The wrong type is reported, and the build would only fail over it again.
		delete(request.Fields, "patches")
		finishRest := finish
		finish = func(ctx context.Context, unit *model.Unit) { MarkPartial(unit); finishRest(ctx, unit) }
	}
	overlays := c.Site.Overlays
	file := overlays.File(request)
	built := &job.Job{Build: func(ctx context.Context) *model.Unit {
		if file == "" || len(request.Fields) > 0 || request.Repo != nil {
			located := request
			located.At = at.At().Span
			return overlays.Build(ctx, located)
		}
		// Many clusters often deploy one folder as it is.
		key := sharedBuild{request.Dir, request.Unrestricted, request.Substituted, request.Controller}
		return Memo(c.Site, key, func(site *Site) *model.Unit {
			return site.Overlays.Build(ctx, kustomize.Request{Dir: key.dir, Unrestricted: key.unrestricted, Substituted: key.substituted, Controller: key.controller})
		})
	}}
	// An object that may yet change may well end up naming an overlay instead.
	mayBeCompleted := c.Unsure && request.Repo == nil && c.Site.isBase(file)
	deployment := c.Deploy(overlays.Inputs(request), func(ctx context.Context) *model.Unit {
		unit := built.Unit(ctx).Copy()
		unit.Name = request.Name
		if mayBeCompleted {
			MarkPartial(unit)
		}
		finish(ctx, unit)
		return unit
	})
	if request.Repo == nil {
		c.Site.supersede(deployment, request, file)
		c.NameCluster(deployment, []string{request.Dir}, request.Dir)
	}
	built.Home, deployment.Provides, deployment.At = deployment.Home, built, at.Place()
	return deployment
}

func (s *Site) supersede(deployment *job.Job, request kustomize.Request, file string) {
	if file != "" {
		// Naming the folder still selects all that its build finds.
		deployment.Home, deployment.Replaces = file, []string{file}
	}
	for _, resource := range request.Resources {
		if !snapshot.IsData(resource) || s.Repo.IsDir(resource) {
			resource = s.Overlays.File(kustomize.Request{Dir: resource})
		}
		deployment.Replaces = append(deployment.Replaces, resource)
	}
	if s.Remote.IsVoid() {
		return
	}
	// A remote base or an inflated chart may define CRDs.
	for _, home := range deployment.Replaces {
		deployment.Opaque = deployment.Opaque || s.known().opaque[home]
	}
}

// Components returns a tool's list of components for the kustomization in dir,
// without the missing ones if the tool is told to ignore those.
func Components(tree Tree, dir string, settings Field) Field {
	components := settings.Get("components")
	return components.ListOf(slices.DeleteFunc(components.Items(), func(component Field) bool {
		return settings.Get("ignoreMissingComponents").MayBeTrue() && tree.Lacks(path.Join(dir, component.Text()))
	})...)
}

// KustomizationIn returns the kustomization file of a folder, which is not set if
// there is none or it does not parse.
func (s *Site) KustomizationIn(tree Tree, dir string) Field {
	if file, err := tree.File(s.Overlays.File(tree.Request(dir))); err == nil {
		if documents := source.ParseYAML(file); len(documents) > 0 {
			return Field{Value: documents[0].Data, Origin: documents[0]}
		}
	}
	return Field{Origin: source.Location{}}
}

// NameCluster makes an object that deploys its own file the root of its cluster,
// which is then named after the folder.
func (c Consumer) NameCluster(deployment *job.Job, paths []string, dir string) {
	if c.IsTop() && deployment.Cluster == c.parent.Cluster && slices.ContainsFunc(paths, func(name string) bool { return snapshot.Within(name, c.parent.Home) }) {
		deployment.Cluster = dir
	}
}

// IsWrittenIn reports whether the object is written in a folder.
func (c Consumer) IsWrittenIn(dir string) bool { return snapshot.Within(dir, c.parent.Home) }

// Above returns the unit that holds the object.
func (c Consumer) Above() *model.Unit { return c.unit }

// isBase reports whether a kustomization is only ever built as part of another.
func (s *Site) isBase(file string) bool {
	return file != "" && !slices.ContainsFunc(s.known().readers[file], func(j *job.Job) bool { return j.Above == nil && j.Home == file })
}
