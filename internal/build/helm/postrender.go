package helm

import "github.com/kval-lint/kval-lint/internal/ground/model"

// RepeatedKeys returns a finding for each key that an object of the release has
// twice, which Helm takes and a post-renderer may not. Hooks are left out.
func (r *Render) RepeatedKeys() (findings []model.Finding) {
	for _, m := range r.manifests {
		if _, isHook := hookPath.Lookup(m.Data); m.Fields() != nil && !isHook {
			findings = append(findings, m.repeatedKeys()...)
		}
	}
	return findings
}
