package explain

import "regexp"

// english holds every pattern for the server's own words, which an upgrade of
// Kubernetes may change. A test has the server say each of them.
var english []*regexp.Regexp

func says(pattern string) *regexp.Regexp {
	english = append(english, regexp.MustCompile(pattern))
	return english[len(english)-1]
}

// These find the field that an error or warning is about.
var (
	combinatorPath   = says(`^"([^"]+)" must (not )?validate`)
	formatPath       = says(`^Checked value must be .* in (\S+)$`)
	overLimit        = says(`^must be (less than or )?equal to (\S+) limit of`)
	aboutAnnotation  = says(`^annotation (\S+) is `)
	aboutFormat      = says(`^unrecognized format (".*")$`)
	leadingPath      = says(`^(spec\.\S+) is `)
	aboutVolume      = says(`^volume `)
	aboutCertificate = says(`^(tls|x509): `)
)

// These tell what sort of error it is.
var (
	// conditional marks an error that turns on another field's value.
	conditional = says(`(?i)\b(when|only|requires|unless|if|for type)\b`)
	// needsWholeSchema marks an error in a CRD that any hole in its schema can cause.
	needsWholeSchema = says(`compilation failed|valid path|names of item properties|internal error`)
	internalError    = says(`internal error`)
	outOfRange       = says(`be (between|(greater|less) than (or equal to )?)\s?-?\d`)
	wantedType       = says(`must be of type ([\w,]+): `)
	noBranchFits     = says(`validate (one and only|at least) one`)
	selectorMismatch = says("`selector` does not match")
	crdPattern       = says(`(?s) in body should match '(.*)'$`)
	ruleCost         = says(`cost exceeds budget`)
	totalCost        = says(`cost total for entire`)
	addsToCost       = says(`contributed to estimated`)
	crdName          = says(`must be spec\.names\.plural`)
	badJSON          = says(` character '`)
	aboutAddress     = says(`: (non-standard |IPv6 )?(IP address|address|CIDR value) "`)
)

// newerWarnings gives the first release that has each warning which no feature gate
// covers, from that release's source. The rest are as old as the oldest supported one.
var newerWarnings = []struct {
	since int
	text  *regexp.Regexp
}{
	{30, says(`The Recycle reclaim policy is deprecated`)},
	{30, says(`deprecated since v1\.30; use the "appArmorProfile"`)},
	{31, says(`use "(mountOptions|storageClassName)" attribute instead`)},
	{32, says(`^volume ".*" \(.*\): overlapping paths`)},
	{32, says(`\(Projected\) has no sources`)},
	{33, says(`\.values\[\d+\]: .* is invalid, `)},
	{33, says(`: duplicate port name `)},
	{33, says(`a negative value retains all historical revisions`)},
	{34, says(`is ignored for headless services`)},
	{34, aboutFormat},
	{35, says(`^ResourceQuota .* should be less than `)},
	{35, says(`driver names should be lowercase`)},
	{35, says(`^spec\.trafficDistribution: .* is deprecated`)},
	{36, says(`^spec\.externalIPs is deprecated`)},
	{36, says(`are reserved for static manifest-based configurations`)},
	{37, says(`is excluded from admission webhooks`)},
	{37, says(`^x-kubernetes-list-type: set for items`)},
}

// rewordings put the server's explanations in a manifest author's terms.
var rewordings = []struct {
	server *regexp.Regexp
	plain  string
}{
	{says(` ?\((e\.g\. .*)?regex used for validation is '.*'\)`), ""},
	{says(` and match regex .*`), `, in lower case words joined by "." or "/"`},
	{says(`a lowercase RFC 1123 subdomain must consist of .* alphanumeric character`), `must be lower case letters, digits, "-" and ".", starting and ending with a letter or digit (an RFC 1123 subdomain)`},
	{says(`a lowercase RFC 1123 label must consist of .* alphanumeric character`), `must be lower case letters, digits and "-", starting and ending with a letter or digit (an RFC 1123 label)`},
	{says(`a DNS-1035 label must consist of .* alphanumeric character`), `must be lower case letters, digits and "-", starting with a letter and ending with a letter or digit (a DNS-1035 label)`},
	{says(`a valid label must be an empty string or consist of .* alphanumeric character`), `a label value must be letters, digits, "-", "_" and ".", starting and ending with a letter or digit`},
	{says(`^.* in body (should|must) `), "must "},
	{says(`^(must be of type [\w-]+): ".*"$`), "$1"},
	{says(`^"[^"]*" must `), "must "},
	{says(`must validate one and only one schema \(oneOf\).*`), "must match exactly one of the forms that the CRD allows (oneOf)"},
	{says(`must validate at least one schema \(anyOf\)`), "must match one of the forms that the CRD allows (anyOf)"},
	{says(`must not validate the schema \(not\)`), "matches a form that the CRD forbids (not)"},
	{says(`^Checked value (must be .*) in \S+$`), "$1"},
	{says(`^no such key: (\S+) evaluating rule: (.*)`), `$2 (the CRD's rule reads "$1", which is not set)`},
	{says(` \(in container ''\)`), ""},
	{says(`^(\S+) is use (".*)`), "$1 is deprecated; use $2"},
	{says(`chars long`), "characters long"},
	{says(`ERROR: <input>:\d+:\d+: `), ""},
	{says(`\n \| .*`), ""},
	{says(`\s*\n\s*`), "; "},
	{says("`"), ""},
}

func reword(detail string) string {
	for _, rewording := range rewordings {
		detail = rewording.server.ReplaceAllString(detail, rewording.plain)
	}
	return detail
}
