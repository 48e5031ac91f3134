package flux

import (
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// defaultIgnore is left out of a source that has no pattern of its own.
const defaultIgnore = "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip " +
	".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml " +
	".goreleaser.yml .goreleaser.yaml .sops.yaml .flux.yaml"

// exclusions are the files of a repository that Flux leaves out of a source.
type exclusions struct {
	matcher gitignore.Matcher
	// areDefaults is set when the user has written no pattern.
	areDefaults bool
}

type exclusionsKey string

// exclusionsOf reads the .sourceignore files, and then the source's own patterns.
func exclusionsOf(files *snapshot.Files, own string) *exclusions {
	return snapshot.Memo(files, exclusionsKey(own), func(files *snapshot.Files) *exclusions {
		var patterns []gitignore.Pattern
		for _, name := range inventory.Called(files, ".sourceignore") {
			steps := strings.Split(name, "/")
			if file, err := files.File(name); err == nil {
				patterns = append(patterns, parsePatterns(file.Text, steps[:len(steps)-1])...)
			}
		}
		if patterns = append(patterns, parsePatterns(own, nil)...); len(patterns) > 0 {
			return &exclusions{matcher: gitignore.NewMatcher(patterns)}
		}
		return &exclusions{matcher: gitignore.NewMatcher(parsePatterns(strings.ReplaceAll(defaultIgnore, " ", "\n"), nil)), areDefaults: true}
	})
}

func parsePatterns(text string, domain []string) []gitignore.Pattern {
	var patterns []gitignore.Pattern
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, domain))
		}
	}
	return patterns
}

func (e *exclusions) has(name string) bool { return e.matcher.Match(strings.Split(name, "/"), false) }

// Withholds implements kustomize.Filter.
func (e *exclusions) Withholds(name string) (why string) {
	switch {
	case !e.has(name):
		return ""
	case e.areDefaults:
		return "Flux leaves such files out of a source by default"
	}
	return `.sourceignore, or the source's "ignore", leaves it out of Flux's source`
}
