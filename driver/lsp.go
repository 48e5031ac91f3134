package driver

import (
	"io"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
	"github.com/kval-lint/kval-lint/internal/lsp"
	shared "github.com/kval-lint/kval-lint/internal/session"
)

// serverFlags are those of the root command that mean something in an editor.
// --fetch is not among them, so the server never uses the network.
var serverFlags = []string{
	"kubernetes-version", "config", "no-config", "exclude", "crds", "schema-location", "catalog", "releases", "cache-dir", "skip", "reject",
	"build-timeout", "jobs", "disable", "enable", "severity", "baseline", "cpuprofile", "memprofile",
}

func (p *program) lspCommand() *cobra.Command {
	var flags checkFlags
	command := &cobra.Command{
		Use:   "lsp [flags]",
		Short: "Run as a language server, for an editor",
		Long: `Speak the Language Server Protocol on standard input and output. The editor gets the
findings of its open files as you type, with quick fixes, go to definition and the
rendered output. The settings are those of the command, run in the editor's folder.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			load := func(space *workspace.Workspace, saved fs.FS) (*shared.Settings, []string, error) {
				return p.serverSettings(space, saved, &flags)
			}
			return profiled(flags.cpuProfile, flags.memProfile, func() error {
				return lsp.Serve(command.Context(), stdio{p.stdin, p.stdout}, lsp.Options{Version: toolVersion(), Load: load})
			})
		},
	}
	root := &cobra.Command{}
	flags.register(root, p.rules)
	command.Flags().SortFlags = false
	for _, name := range serverFlags {
		command.Flags().AddFlag(root.Flags().Lookup(name))
	}
	command.Flags().Bool("stdio", true, "some editors pass this to every server")
	command.Flags().Lookup("stdio").Hidden = true
	return command
}

// serverSettings returns the command's settings, and the paths outside the
// repository that they depend on.
func (p *program) serverSettings(space *workspace.Workspace, saved fs.FS, flags *checkFlags) (_ *shared.Settings, watched []string, err error) {
	watched = slices.DeleteFunc(append([]string{flags.config, flags.baseline.value}, flags.crds...), func(written string) bool {
		_, inside := space.Inside(written)
		return written == "" || inside
	})
	s, err := p.openIn(space, saved, &flags.inputFlags)
	if err != nil {
		return nil, watched, err
	}
	if cache, isCache := s.options.Remote.(*remote.Cache); isCache {
		watched = append(watched, cache.RecordsDir())
	}
	if err := s.applyRuleFlags(flags); err != nil {
		return nil, watched, err
	}
	known, err := s.readBaseline(flags.baseline)
	return &shared.Settings{Options: s.options, Policy: s.policy(), Baseline: known}, watched, err
}

// stdio leaves the process's streams open.
type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }
