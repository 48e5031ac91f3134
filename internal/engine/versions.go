package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// A chart renders for one Kubernetes version, and the server's gates are set for one
// at a time. So each further version has an engine of its own, which checks only the
// jobs that are for it.

// withOtherVersions adds an engine for each release besides Options.Kubernetes.
func (e *Engine) withOtherVersions() error {
	known := []*api.Release{e.options.Kubernetes}
	for _, choice := range e.options.Versions {
		for _, release := range choice.Releases {
			if slices.ContainsFunc(known, isRelease(release)) {
				continue
			}
			options := e.options
			options.Kubernetes = release
			other, err := newEngine(e.ctx, options)
			if err != nil {
				return err
			}
			known, e.others = append(known, release), append(e.others, other)
		}
	}
	return nil
}

func isRelease(release *api.Release) func(*api.Release) bool {
	return func(other *api.Release) bool {
		return other == release || other != nil && release != nil && *other == *release
	}
}

// rank returns the place of the engine's release among those that a job is for, or
// -1. A cluster's version follows it into all that it deploys.
func (e *Engine) rank(j *job.Job) int {
	if len(e.options.Versions) == 0 {
		return 0
	}
	var paths []string
	for ; j != nil; j = j.Above {
		paths = slices.Concat(j.Replaces, paths)
		if j.Above == nil {
			paths = slices.Insert(paths, 0, j.Home)
		}
	}
	for _, name := range paths {
		for _, choice := range slices.Backward(e.options.Versions[1:]) {
			if choice.Paths.Match(name) {
				return slices.IndexFunc(choice.Releases, isRelease(e.options.Kubernetes))
			}
		}
	}
	return slices.IndexFunc(e.options.Versions[0].Releases, isRelease(e.options.Kubernetes))
}

// checkVersion checks the jobs that are for the engine's own release.
func (e *Engine) checkVersion(ctx context.Context, selection *Selection) ([]outcome, error) {
	if err := server.Emulate(e.env.API); err != nil {
		return nil, err
	}
	if err := e.compare(); err != nil {
		return nil, err
	}
	c := &check{Engine: e, selection: selection}
	return c.run(ctx), nil
}

// whereItHolds returns the note on the versions under which some equal findings were made.
func whereItHolds(equal []unitFinding) (notes []source.Related) {
	var versions []string
	for _, finding := range equal {
		if finding.version != "" {
			versions = append(versions, finding.version)
		}
	}
	if slices.Sort(versions); len(versions) > 0 {
		notes = append(notes, source.Related{Message: "holds for Kubernetes " + strings.Join(slices.Compact(versions), ", ")})
	}
	return notes
}
