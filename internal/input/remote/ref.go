package remote

import (
	"fmt"
	"regexp"
	"strings"
)

// A Ref is a Chart, a Git or a File. Its String is free of credentials.
type Ref interface {
	fmt.Stringer
	// key is the same for references that must give the same content.
	key() string
	// unchosen is the reference as a cache from before Choice holds it.
	unchosen() Ref
}

// A File is a reference to what an http or https URL holds.
type File struct {
	URL string
	// Optional is set where "not found" is an answer rather than a failure.
	Optional bool
}

func (c Chart) String() string {
	name := c.Repository
	if c.Name != "" {
		name = strings.TrimSuffix(name, "/") + "/" + c.Name
	}
	return strings.TrimSpace(Redact(name) + " " + c.Wanted(c.Version))
}

func (g Git) String() string { return strings.TrimSpace(Redact(g.URL) + " " + g.Wanted(g.Revision)) }

func (f File) String() string { return Redact(f.URL) }

func (c Chart) key() string {
	return fmt.Sprintf("chart %q %q %q", strings.TrimSuffix(c.Repository, "/"), c.Name, c.Version) + c.Choice.key()
}

func (g Git) key() string { return fmt.Sprintf("git %q %q", g.URL, g.Revision) + g.Choice.key() }

func (f File) key() string { return fmt.Sprintf("file %q", f.URL) }

func (c Chart) unchosen() Ref {
	if c.By == ByTag && c.Version == "latest" {
		c.Version = ""
	}
	c.Choice = Choice{}
	return c
}

func (g Git) unchosen() Ref { return Git{URL: g.URL, Revision: g.Revision} }

func (f File) unchosen() Ref { return f }

var (
	// The second form takes a password with a bare "/" in it. No URL parser
	// does, but people write it, and it is no less secret for that.
	userinfo   = regexp.MustCompile(`://(?:[^/\s]*|[^/\s:\[]*:\d*[^/\s\d]\S*)@`)
	queryValue = regexp.MustCompile(`([?&][\w.-]+=)[^&\s"]*`)
	// kustomize's parameters say which revision is meant, and hold no secret.
	publicQuery = regexp.MustCompile(`^.(ref|version|timeout|submodules)=`)
)

// Redact removes the user and password from each URL in text, and hides the
// values in its query, where many servers take a token.
func Redact(text string) string {
	text = userinfo.ReplaceAllString(text, "://")
	return queryValue.ReplaceAllStringFunc(text, func(pair string) string {
		if publicQuery.MatchString(pair) {
			return pair
		}
		return queryValue.ReplaceAllString(pair, "${1}...")
	})
}
