package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/config"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/glob"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

func (s *session) readConfig(flags *inputFlags) (*config.Config, error) {
	switch {
	case flags.noConfig && flags.config != "":
		return nil, errors.New("--config and --no-config contradict each other")
	case flags.noConfig:
		return config.Default(), nil
	case flags.config == "":
		return s.nearestConfig()
	}
	saved, err := s.readNamed(flags.config)
	if err != nil {
		return nil, readError(flags.config, err)
	}
	dir := "."
	if name, inside := s.workspace.Inside(flags.config); inside {
		dir = path.Dir(name)
	}
	return config.Parse(source.NewFile(flags.config, saved), s.saved, dir, s.rules)
}

// nearestConfig searches upwards from the working directory and not from the
// paths, so that a file named alone has the settings that it has in a full run.
func (s *session) nearestConfig() (*config.Config, error) {
	for dir := s.workspace.WorkDir(); ; dir = path.Dir(dir) {
		for _, base := range config.FileNames {
			name := path.Join(dir, base)
			saved, err := s.saved.Bytes(name)
			if err == nil {
				return config.Parse(source.NewFile(s.workspace.Display(name), saved), s.saved, dir, s.rules)
			}
			if !errors.Is(err, fs.ErrNotExist) {
				return nil, readError(s.workspace.Display(name), err)
			}
		}
		if dir == "." {
			return config.Default(), nil
		}
	}
}

// readNamed reads a file that a flag names. It may be anywhere, but one in the
// repository is a pull request's to replace, so no link there may lead out.
func (s *session) readNamed(written string) ([]byte, error) {
	if name, inside := s.workspace.Inside(written); inside {
		return s.saved.Bytes(name)
	}
	return os.ReadFile(written)
}

func readError(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, workspace.Cause(err))
}

// applyInputFlags lets single values replace the file's, and lists add to them.
func (s *session) applyInputFlags(flags *inputFlags) error {
	c := s.config
	return errors.Join(
		replace(&c.Kubernetes, "kubernetes-version", flags.kubernetes, func(written string) ([]api.Choice, error) {
			releases, err := api.ParseReleases(written)
			return []api.Choice{{Releases: releases}}, err
		}),
		replace(&c.BuildTime, "build-timeout", flags.buildTimeout, config.ParseTimeout),
		extend(&c.Exclude, "exclude", flags.exclude, s.pattern),
		extend(&c.Skip, "skip", flags.skip, config.ParseKind),
		extend(&c.Reject, "reject", flags.reject, config.ParseKind),
	)
}

func (s *session) applyRuleFlags(flags *checkFlags) error {
	override := rules.NewOverride()
	errs := []error{replace(&s.config.FailOn, "fail-on", flags.failOn, model.ParseThreshold)}
	for _, id := range flags.enable {
		errs = append(errs, flagError("enable", override.Switch(s.rules, strings.TrimSpace(id), true)))
	}
	for _, id := range flags.disable {
		errs = append(errs, flagError("disable", override.Switch(s.rules, strings.TrimSpace(id), false)))
	}
	for _, pair := range flags.severity {
		if id, level, isPair := strings.Cut(strings.TrimSpace(pair), "="); isPair {
			errs = append(errs, flagError("severity", override.SetLevel(s.rules, id, level)))
		} else {
			errs = append(errs, fmt.Errorf("--severity: write %q as RULE=LEVEL", pair))
		}
	}
	s.config.Overrides = append(s.config.Overrides, override)
	s.options.Enabled = s.policy().EnabledAnywhere
	return errors.Join(errs...)
}

// pattern reads a pattern that starts from the working directory. From outside
// the repository, one that does not lead into it starts from the root.
func (s *session) pattern(written string) (glob.Pattern, error) {
	_, fromInside := s.workspace.Inside(".")
	if name, inside := s.workspace.Inside(written); inside && (!fromInside || filepath.IsAbs(written)) {
		return glob.Compile(".", "./"+name)
	}
	return glob.Compile(s.workspace.WorkDir(), filepath.ToSlash(written))
}

func replace[T any](setting *T, flag, written string, parse func(string) (T, error)) (err error) {
	if written != "" {
		*setting, err = parse(written)
	}
	return flagError(flag, err)
}

func extend[S ~[]T, T any](setting *S, flag string, written []string, parse func(string) (T, error)) error {
	for _, each := range written {
		value, err := parse(strings.TrimSpace(each))
		if err != nil {
			return flagError(flag, err)
		}
		*setting = append(*setting, value)
	}
	return nil
}
