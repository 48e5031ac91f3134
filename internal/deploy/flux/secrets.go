package flux

import "github.com/kval-lint/kval-lint/internal/ground/secret"

// Secrets implements model.SecretHolder with the variables that go into a secret field.
func (stage Substitute) Secrets() (known secret.Known) {
	for _, s := range stage.objects {
		for _, site := range s.sites {
			if !s.object.IsSecret(site.path) {
				continue
			}
			for _, use := range usesIn(site.text) {
				if variable, isDefined := s.defined[use.name]; isDefined {
					known.Values = append(known.Values, secret.Value{Data: variable.Value, Origin: variable.Place(), Incidental: true})
				}
			}
		}
	}
	return known
}
