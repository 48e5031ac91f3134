package driver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// inputFlags decide what the engine reads and builds.
type inputFlags struct {
	config, stdinName        string
	noConfig, withDeleted    bool
	kubernetes, buildTimeout string
	exclude, skip, reject    []string
	crds, schemaLocations    []string
	catalog, releases        string
	valuesFiles, sets        []string
	jobs                     int
	cacheDir                 string
	fetch                    bool
}

// checkFlags add what becomes of the findings.
type checkFlags struct {
	inputFlags
	enable, disable, severity []string
	failOn                    string
	formats                   []string
	verbose, fix, diff        bool
	noCache                   bool
	baseline, newFromRev      optionalString
	base                      optionalString
	writeBaseline             string
	cpuProfile, memProfile    string
}

// An optionalString tells an empty value from none.
type optionalString struct {
	value string
	given bool
}

func (o *optionalString) String() string { return o.value }
func (o *optionalString) Type() string   { return "string" }

func (o *optionalString) Set(value string) error {
	o.value, o.given = value, true
	return nil
}

func (f *inputFlags) register(command *cobra.Command) {
	set := command.Flags()
	set.SortFlags = false
	set.StringVar(&f.kubernetes, "kubernetes-version", "", fmt.Sprintf("check against these `VERSIONS`, from 1.%d to 1.%d (default: the newest)", api.OldestMinor, api.NewestMinor))
	set.StringVar(&f.config, "config", "", "read settings from `FILE` (default: the nearest .kval-lint.yaml)")
	set.BoolVar(&f.noConfig, "no-config", false, "read no settings file")
	set.StringVar(&f.stdinName, "stdin-filename", "", "judge standard input as the file at `PATH`")
	set.BoolVar(&f.withDeleted, "with-deleted", false, "also name the files that were deleted since the last commit")
	set.StringArrayVar(&f.exclude, "exclude", nil, "do not check the paths that match `PATTERN` (repeatable)")
	set.StringArrayVar(&f.crds, "crds", nil, "read further CRDs from the file or folder at `PATH` (repeatable)")
	set.StringArrayVar(&f.schemaLocations, "schema-location", nil, "look for JSON Schemas at kubeconform's `TEMPLATE` (repeatable)")
	set.StringVar(&f.catalog, "catalog", "", "fetch other schemas from the catalog at `URL`, or off (default: the public CRDs-catalog)")
	set.StringVar(&f.releases, "releases", "", "fetch projects' CRDs from the GitHub mirror at `URL`, or off (default: GitHub)")
	set.StringArrayVarP(&f.valuesFiles, "values", "f", nil, "render the named charts with the values in `FILE` (repeatable)")
	set.StringArrayVar(&f.sets, "set", nil, "render the named charts with `NAME=VALUE`, as Helm reads it (repeatable)")
	set.StringVar(&f.cacheDir, "cache-dir", "", "keep remote inputs and results in `DIR` (default: kval-lint in your cache folder)")
	set.StringSliceVar(&f.skip, "skip", nil, "do not check these `KINDS`, each Kind or apiVersion/Kind")
	set.StringSliceVar(&f.reject, "reject", nil, "report these `KINDS` as errors")
	set.StringVar(&f.buildTimeout, "build-timeout", "", fmt.Sprintf("allow this `TIME` for one build or render (default %s)", limits.BuildTime))
	set.IntVarP(&f.jobs, "jobs", "j", 0, "run `N` builds at once (default: one for each CPU)")
	var versions []string
	for minor := api.OldestMinor; minor <= api.NewestMinor; minor++ {
		versions = append(versions, fmt.Sprintf("1.%d", minor))
	}
	complete(command, "kubernetes-version", versions)
}

func (f *checkFlags) register(command *cobra.Command, known rules.Set) {
	f.inputFlags.register(command)
	set := command.Flags()
	set.BoolVar(&f.fetch, "fetch", false, "download remote charts, bases and schemas first")
	set.BoolVar(&f.noCache, "no-cache", false, "neither use nor keep the results of other runs")
	set.StringSliceVar(&f.disable, "disable", nil, "turn these `RULES` off, or all")
	set.StringSliceVar(&f.enable, "enable", nil, "turn these `RULES` back on, or all")
	set.StringSliceVar(&f.severity, "severity", nil, "set `RULE=LEVEL`, where LEVEL is error, warning or note")
	set.StringVar(&f.failOn, "fail-on", "", "exit 1 from this `LEVEL` up: error, warning, note or none (default error)")
	set.StringArrayVar(&f.formats, "format", nil, "write a report as `NAME[:FILE]` (repeatable; default text):\n"+strings.Join(report.FormatNames(), ", "))
	set.BoolVar(&f.verbose, "verbose", false, "show every note in full")
	set.Var(&f.baseline, "baseline", "leave out the findings that are in `FILE`")
	set.StringVar(&f.writeBaseline, "write-baseline", "", "record the findings in `FILE`")
	set.Var(&f.base, "base", "check the files as an update of the git revision `REV` (default: that of --new-from-rev)")
	set.Var(&f.newFromRev, "new-from-rev", "leave out the findings that the git revision `REV` has")
	set.BoolVar(&f.fix, "fix", false, "repair what can surely be repaired, then report the rest")
	set.BoolVar(&f.diff, "diff", false, "print what --fix would change, and change nothing")
	set.StringVar(&f.cpuProfile, "cpuprofile", "", "write a CPU profile to `FILE`")
	set.StringVar(&f.memProfile, "memprofile", "", "write an allocation profile to `FILE`")
	set.Lookup("cpuprofile").Hidden, set.Lookup("memprofile").Hidden = true, true
	complete(command, "disable", known.IDs())
	complete(command, "enable", known.IDs())
	complete(command, "fail-on", []string{"error", "warning", "note", "none"})
	complete(command, "format", report.FormatNames())
}

// conflict returns an error for flags that cannot all be obeyed.
func (f *checkFlags) conflict(paths []string) error {
	switch {
	case f.diff && f.writeBaseline != "":
		return errors.New("--diff writes nothing, so it cannot go with --write-baseline")
	case f.newFromRev.given && f.writeBaseline != "":
		return errors.New("a baseline holds every finding, so --write-baseline cannot go with --new-from-rev")
	case f.fix && !f.diff && (f.stdinName != "" || slices.Contains(paths, workspace.StdinArg)):
		return errors.New("--fix cannot change standard input; --diff shows the repairs")
	}
	return nil
}

func complete(command *cobra.Command, flag string, choices []string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// explainFlagError helps those who come from kubeconform, whose flags have one dash.
func explainFlagError(command *cobra.Command, err error) error {
	unknown, is := errors.AsType[*pflag.NotExistError](err)
	if !is {
		return err
	}
	written := "--" + unknown.GetSpecifiedName()
	if short := unknown.GetSpecifiedShortnames(); short != "" {
		written, _, _ = strings.Cut("-"+short, "=")
	}
	if advice, known := peerFlags[strings.TrimLeft(written, "-")]; known {
		return fmt.Errorf("unknown flag %s; %s", written, advice)
	}
	var names []string
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	if match, found := suggest.Nearest(written, names); found {
		return fmt.Errorf("unknown flag %s; did you mean %s?", written, match.Name)
	}
	return fmt.Errorf("unknown flag %s; `%s --help` lists them", written, command.CommandPath())
}

// flagError says which flag a value came from.
func flagError(flag string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--%s: %w", flag, err)
}
