package secret

import (
	"regexp"
	"strings"
)

var (
	// The second form takes a password with a bare "/" in it. No URL parser
	// does, but people write it, and it is no less secret for that.
	userinfo  = regexp.MustCompile(`(https?)?://([^/\s"]*|[^/\s:\["]*:\d*[^/\s\d"][^\s"]*)@`)
	parameter = regexp.MustCompile(`[?&]([\w.-]+)=([^&\s"]*)`)
	// kustomize's parameters say which revision is meant, and hold no secret.
	publicParameter = regexp.MustCompile(`^.(ref|version|timeout|submodules)=`)
	authorization   = regexp.MustCompile(`\b(?:Bearer|Basic) +([\w.~+/=-]{8,})`)
	signature       = regexp.MustCompile(`(?i)(^|[-_])(sig|signature|key|auth)$`)
)

// Address returns a URL that is to be fetched, or text about one, without its user
// and password and without the values in its query, where many servers take a token.
func Address(text string) string {
	return parameter.ReplaceAllStringFunc(userinfo.ReplaceAllString(text, "$1://"), func(pair string) string {
		if publicParameter.MatchString(pair) {
			return pair
		}
		return pair[:strings.Index(pair, "=")+1] + "..."
	})
}

// Scrub masks the credentials of the URLs in any text, and leaves the rest as it is.
func Scrub(text string) string { return masked(text, credentials(text)) }

func hasScheme(text string) bool {
	return strings.Contains(text, "Bearer ") || strings.Contains(text, "Basic ")
}

// credentials finds each URL's password, or token in place of a user or in its
// query, and the token of an Authorization header.
func credentials(text string) (found []extent) {
	if hasScheme(text) {
		for _, at := range authorization.FindAllStringSubmatchIndex(text, -1) {
			// "Basic authentication." is prose.
			if token := (extent{at[2], at[3]}); !isWord(strings.TrimRight(token.of(text)[1:], ".")) {
				found = append(found, token)
			}
		}
	}
	if strings.Contains(text, "@") && strings.Contains(text, "://") {
		for _, at := range userinfo.FindAllStringSubmatchIndex(text, -1) {
			if colon := strings.Index(text[at[4]:at[5]], ":"); colon >= 0 {
				found = append(found, literal(text, extent{at[4] + colon + 1, at[5]})...)
			} else if isHTTP := at[2] >= 0; isHTTP {
				found = append(found, literal(text, extent{at[4], at[5]})...)
			}
		}
	}
	if strings.Contains(text, "?") && strings.Contains(text, "=") {
		for _, at := range parameter.FindAllStringSubmatchIndex(text, -1) {
			if name := text[at[2]:at[3]]; (IsName(name) || signature.MatchString(name)) && text[at[4]:at[5]] != "..." {
				found = append(found, literal(text, extent{at[4], at[5]})...)
			}
		}
	}
	return found
}
