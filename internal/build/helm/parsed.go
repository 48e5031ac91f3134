package helm

import (
	"github.com/kval-lint/kval-lint/internal/build/helm/load"
	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// parsed holds a package's templates, ready to run. Most charts that are only
// searched for a CRD never need it.
type parsed struct {
	templates templates.Set
	// programs has each template that parses.
	programs map[*source.File]*templates.Program
	problems []model.Finding
	// outputs holds the parsed documents of each text that a template has written.
	// Most are the same under every set of values.
	outputs once.Map[string, []part]
}

func (p *Package) parse() *parsed {
	return p.parsed.Get(func() (*parsed, bool) {
		fresh := &parsed{programs: map[*source.File]*templates.Program{}}
		for _, next := range p.Load().Charts {
			fresh.add(next)
		}
		return fresh, true
	})
}

func (p *parsed) add(c *load.Chart) {
	for _, template := range c.Templates {
		// A file comes twice if two subcharts share a library.
		if c.IsLibrary() && !template.IsHelper() || p.programs[template.File] != nil {
			continue
		}
		switch program, failure := p.templates.Parse(template.File); {
		case failure == nil:
			p.programs[template.File] = program
		case failure.OverLimit:
			p.problems = append(p.problems, c.OnArchive(model.Finding{Rule: model.RuleLimit, Span: failure.Span, Message: failure.Message}))
		default:
			message := "the template does not parse: " + failure.Message
			p.problems = append(p.problems, c.OnArchive(model.Finding{Rule: ruleTemplate, Span: failure.Span, Message: message}))
		}
	}
}
