package argocd

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// variable matches what Argo CD looks up in its build environment.
var variable = regexp.MustCompile(`\$([*#$@!?0-9-]|\w+|\{[^}]+\})`)

// isDropped reports a variable that Argo CD does not have. One in braces or in
// capitals is given the benefit of the doubt: something may fill it in first.
func isDropped(written string) bool {
	return written != "$$" && written[1] != '{' && (written != strings.ToUpper(written) || written == strings.ToLower(written))
}

// Dropped returns the pieces of a parameter that Argo CD replaces with nothing.
func Dropped(text string) []string {
	return slices.DeleteFunc(variable.FindAllString(text, -1), func(written string) bool { return !isDropped(written) })
}

// expandEnv fills in Argo CD's build environment. What is not known stays as a placeholder.
func (s appSource) expandEnv(text string) string {
	known := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   s.app.Name(),
		"ARGOCD_APP_NAMESPACE":              s.app.namespace(),
		"ARGOCD_APP_PROJECT_NAME":           s.app.Spec().Get("project").Text(),
		"ARGOCD_APP_SOURCE_PATH":            s.Get("path").Text(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.Get("targetRevision").Text(),
	}
	return variable.ReplaceAllStringFunc(text, func(written string) string {
		name := strings.Trim(written[1:], "{}")
		return cmp.Or(known[name], "${"+name+"}")
	})
}
