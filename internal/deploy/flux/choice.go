package flux

import (
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// gitChoice returns how source-controller reads a GitRepository's ref, and the
// field of it that counts.
func gitChoice(ref deploy.Field) (remote.Choice, deploy.Field) {
	for _, way := range []struct {
		key string
		by  remote.Selector
	}{{"commit", ""}, {"name", ""}, {"semver", remote.ByFluxRange}, {"tag", remote.ByTag}} {
		switch field := ref.Get(way.key); {
		case way.key == "name" && strings.HasPrefix(field.Text(), "refs/heads/"):
			return remote.Choice{By: remote.ByBranch}, field
		case field.Text() != "":
			return remote.Choice{By: way.by}, field
		}
	}
	return remote.Choice{By: remote.ByBranch}, ref.Get("branch")
}
