package driver

// peerFlags says what became of the flags of kubeconform and kubeval that have no
// namesake here. docs/migrating.md has the whole table.
var peerFlags = map[string]string{
	"strict":                      "unknown fields are always reported",
	"summary":                     "the summary is always shown",
	"ignore-missing-schemas":      "a kind with no schema is only a note",
	"exit-on-error":               "a run always reports every fault",
	"output":                      "use --format",
	"o":                           "use --format",
	"n":                           "--jobs sets the number of workers",
	"v":                           "use --kubernetes-version, --version or --verbose",
	"cache":                       "use --cache-dir",
	"directories":                 "name a folder as dir/...",
	"d":                           "name a folder as dir/...",
	"filename":                    "use --stdin-filename",
	"ignore-filename-pattern":     "use --exclude, with a glob",
	"ignored-filename-patterns":   "use --exclude, with a glob",
	"ignored-path-patterns":       "use --exclude, with a glob",
	"additional-schema-locations": "repeat --schema-location",
	"skip-kinds":                  "use --skip",
	"reject-kinds":                "use --reject",
}
