package projects

// InChart returns the project as one chart installs it. Its pins are versions of
// that chart, which need not be the project's.
func (p *Project) InChart(chart, publisher string) *Project {
	return &Project{Name: p.Name, charts: []string{chart}, publisher: publisher, load: p.load}
}

// InImage returns the project as an image holds it. Clients may run that image
// too, so its pins are weaker evidence than the project's own.
func (p *Project) InImage(image string) *Project {
	return &Project{Name: p.Name, image: image, load: p.load}
}
