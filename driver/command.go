package driver

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// version is stamped into releases by the linker.
var version string

func toolVersion() string {
	if info, found := debug.ReadBuildInfo(); version == "" && found && info.Main.Version != "" {
		return info.Main.Version
	}
	return cmp.Or(version, "(devel)")
}

// A program is what every subcommand shares.
type program struct {
	console
	analyzers []*analysis.Analyzer
	rules     rules.Set
}

const description = `kval-lint finds what the Kubernetes API server, kustomize, Helm, Argo CD, Flux or
Terraform would reject or silently ignore, and points at the line to edit.

A path is a file, a folder (with all that is below it, and all that it deploys)
or - (standard input). The default is the working directory.

Exit status: 0 passed, 1 findings at or above --fail-on, 2 could not run.`

const examples = `  kval-lint ./...
  kval-lint --kubernetes-version 1.34 overlays/prod charts/...
  kval-lint --format text --format sarif:kval-lint.sarif ./...
  helm template ./chart | kval-lint -`

func newCommand(console console, analyzers []*analysis.Analyzer) (*cobra.Command, error) {
	var declared []*model.Rule
	for _, analyzer := range analyzers {
		declared = append(declared, scope.RulesOf(analyzer)...)
	}
	known, err := rules.NewSet(declared...)
	if err != nil {
		return nil, err
	}
	p := &program{console: console, analyzers: analyzers, rules: known}
	var flags checkFlags
	command := &cobra.Command{
		Use:           "kval-lint [flags] [path...]",
		Long:          description,
		Example:       examples,
		Version:       toolVersion(),
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, paths []string) error {
			return profiled(flags.cpuProfile, flags.memProfile, func() error { return p.check(command.Context(), &flags, paths) })
		},
	}
	command.SetVersionTemplate("kval-lint {{.Version}}\n")
	command.SetFlagErrorFunc(explainFlagError)
	flags.register(command, p.rules)
	// Cobra would add -v too, and kubeval's "-v 1.30" would then pass without checking.
	command.Flags().Bool("version", false, "show the version")
	for _, analyzer := range analyzers {
		analyzer.Flags.VisitAll(func(f *flag.Flag) {
			command.Flags().AddGoFlag(&flag.Flag{Name: analyzer.Name + "." + f.Name, Usage: f.Usage, Value: f.Value, DefValue: f.DefValue})
		})
	}
	command.AddCommand(p.listCommand(), p.renderCommand(), p.changesCommand(), p.fetchCommand(), p.lspCommand(), p.rulesCommand(), p.explainCommand(), versionCommand())
	return command, nil
}

// The commands below leave failed writes to execute, which checks the buffer.

func (p *program) rulesCommand() *cobra.Command {
	var flags inputFlags
	return withConfigFlag(&flags, &cobra.Command{
		Use:   "rules",
		Short: "List the rules and their default levels",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			known, err := p.rulesHere(&flags)
			ids := known.IDs()
			width := len(slices.MaxFunc(ids, func(a, b string) int { return len(a) - len(b) }))
			for _, id := range ids {
				command.Println(safetext.Line(fmt.Sprintf("%-*s  %-7s  %s", width, id, known[id].Level, known[id].Summary)))
			}
			return err
		},
	})
}

func (p *program) explainCommand() *cobra.Command {
	var flags inputFlags
	return withConfigFlag(&flags, &cobra.Command{
		Use:       "explain RULE",
		Short:     "Show a rule's page",
		ValidArgs: p.rules.IDs(),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("explain takes one rule; `kval-lint rules` lists them")
			}
			if rule := p.rules[args[0]]; rule != nil {
				command.Println(laidOut(strings.TrimSpace(rule.Help), p.stdout))
				return nil
			}
			known, err := p.rulesHere(&flags)
			if err = cmp.Or(err, known.Check(args[0])); err != nil {
				return err
			}
			for line := range strings.SplitSeq(strings.TrimSpace(known[args[0]].Help), "\n") {
				command.Println(safetext.Line(line)) // the repository wrote it
			}
			return nil
		},
	})
}

func withConfigFlag(flags *inputFlags, command *cobra.Command) *cobra.Command {
	command.Flags().StringVar(&flags.config, "config", "", "take the policies from the settings in this `file`")
	return command
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the version, and the Kubernetes versions that it knows",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			command.Printf("kval-lint %s (Kubernetes 1.%d to 1.%d)\n", toolVersion(), api.OldestMinor, api.NewestMinor)
		},
	}
}
