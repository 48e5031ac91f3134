package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
)

// Off is the word that switches off an address or a project.
const Off = projects.Off

// ParseAddress reads the address of a catalog or mirror.
func ParseAddress(text string) (string, error) {
	if text != Off && !strings.HasPrefix(text, "https://") && !strings.HasPrefix(text, "http://") {
		return "", errors.New(`the address must be an http or https URL, or "off"`)
	}
	return text, nil
}

// textOrOff takes an unquoted off, which YAML reads as false, for the word.
func (r *reader) textOrOff(at source.Path) string {
	if value, _ := at.Lookup(r.doc.Data); value == false {
		return Off
	}
	return r.text(at)
}

func (r *reader) address(key string) string {
	at := source.Path{key}
	if _, set := at.Lookup(r.doc.Data); !set {
		return ""
	}
	address, err := ParseAddress(r.textOrOff(at))
	r.check(at, source.Value, err)
	return address
}

func (r *reader) projects() map[string]string {
	settings := map[string]string{}
	known := map[string]bool{}
	for _, id := range projects.IDs() {
		known[id] = true
	}
	for id := range source.Get[map[string]any](r.doc.Data, "projects") {
		at := source.Path{"projects", id}
		settings[id] = r.textOrOff(at)
		if match, isNear := suggest.Nearest(id, projects.IDs()); !known[id] && isNear {
			r.check(at, source.Key, fmt.Errorf("unknown project %q; did you mean %q?", id, match.Name))
		} else if !known[id] {
			r.check(at, source.Key, fmt.Errorf("unknown project %q; docs/custom-resources.md lists them", id))
		} else if _, err := semver.StrictNewVersion(strings.TrimPrefix(settings[id], "v")); err != nil && settings[id] != Off {
			r.check(at, source.Value, errors.New(`a project takes a whole version such as 1.14.2, or "off"`))
		}
	}
	return settings
}
