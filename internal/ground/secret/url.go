package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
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
	// webhook matches the addresses whose path is all that it takes to post to a chat.
	webhook = regexp.MustCompile(`://(?:hooks\.slack(?:-gov)?\.com/\w+/|discord(?:app)?\.com/api/webhooks/|[\w.-]+\.office\.com/webhook\w*/|api\.telegram\.org/bot)([\w/@:-]{8,})`)
	// dockerAuth matches the field in which Docker and npm keep a login.
	dockerAuth = regexp.MustCompile(`(?:\b|_)auth\\?["']?\s*[:=]\s*\\?["']?([A-Za-z0-9+/]{4,}=*)`)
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

// isLogin reports whether a text is "user:password" in base64.
func isLogin(text string) bool {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return err == nil && isPrintable(string(decoded)) && strings.Contains(string(decoded), ":")
}

func logins(text string) (found []extent) {
	if !slices.ContainsFunc([]string{`auth"`, `auth\"`, "auth'", "auth:", "auth=", "auth ="}, func(key string) bool { return strings.Contains(text, key) }) {
		return nil
	}
	for _, at := range dockerAuth.FindAllStringSubmatchIndex(text, -1) {
		if login := (extent{at[2], at[3]}); isLogin(login.of(text)) {
			found = append(found, login)
		}
	}
	return found
}

// credentials finds each URL's password, or token in place of a user, in its query
// or in a webhook's path, the token of an Authorization header, and Docker's logins.
func credentials(text string) []extent {
	found := logins(text)
	if strings.Contains(text, "://") {
		for _, at := range webhook.FindAllStringSubmatchIndex(text, -1) {
			found = append(found, extent{at[2], at[3]})
		}
	}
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
