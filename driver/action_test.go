//go:build unix

package driver_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

const (
	uploadAction = "github/codeql-action/upload-sarif"
	failStep     = "Fail on findings"
	lintStep     = "Run kval-lint"
	installStep  = "Install the matching release"

	goodConfigMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n"
	badConfigMap  = goodConfigMap + "dta: {}\n"
)

// A hosted is a runner beside a server that holds the action's repository and
// its release v1.2.3, whose program hands over to this test binary's kval-lint.
type hosted struct {
	*runner
	source *remotetest.GitRepository
	assets string
}

func newHosted(t *testing.T, files map[string]string) hosted {
	for _, name := range []string{"curl", "tar", "awk"} {
		remotetest.Program(t, name)
	}
	source, assets := remotetest.NewGitRepository(t, nil), t.TempDir()
	remotetest.Git(t, source.Dir, "tag", "-m", "Release", "v1.2.3")
	routes := http.NewServeMux()
	routes.Handle("/", source.Config.Handler)
	const downloads = "/team/base.git/releases/download/v1.2.3/"
	routes.Handle(downloads, http.StripPrefix(downloads, http.FileServer(http.Dir(assets))))

	archive, checksums := releaseNames(t)
	content := remotetest.Tarball(t, map[string]string{"kval-lint": "#!/bin/sh\nexec kval-lint \"$@\"\n"})
	remotetest.WriteFiles(t, assets, map[string]string{
		archive:   string(content),
		checksums: fmt.Sprintf("%064d  %s.sig\n%x  %s\n", 0, archive, sha256.Sum256(content), archive),
	})

	workspace := t.TempDir()
	remotetest.Git(t, workspace, "init", "--initial-branch=main")
	remotetest.Commit(t, workspace, files)
	actionPath, err := filepath.Abs("..")
	remotetest.Must(t, err)
	return hosted{source: source, assets: assets, runner: &runner{
		t: t, workspace: workspace, actionPath: actionPath, temp: t.TempDir(),
		context: map[string]string{"github.action_repository": "team/base.git", "github.action_ref": "v1.2.3"},
		env: []string{
			"GITHUB_SERVER_URL=" + remotetest.Serve(t, routes).URL, "GITHUB_REF=refs/heads/main",
			"RUNNER_OS=Linux", "RUNNER_ARCH=X64", "no_proxy=127.0.0.1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		},
	}}
}

// releaseNames takes the assets' names from GoReleaser's configuration, so that
// it and the action cannot drift apart.
func releaseNames(t *testing.T) (archive, checksums string) {
	type asset struct {
		Formats []string
		Name    string `json:"name_template"`
	}
	var config struct {
		Archives []asset
		Checksum asset
	}
	remotetest.Must(t, yaml.Unmarshal([]byte(readText(t, "../.goreleaser.yaml")), &config))
	var name strings.Builder
	remotetest.Must(t, template.Must(template.New("").Parse(config.Archives[0].Name)).
		Execute(&name, map[string]string{"Version": "1.2.3", "Os": "linux", "Arch": "amd64"}))
	return name.String() + "." + config.Archives[0].Formats[0], config.Checksum.Name
}

func (run actionRun) want(t *testing.T, failedStep string, inLog ...string) {
	t.Helper()
	if run.failedStep != failedStep {
		t.Fatalf("the failed step is %q, want %q", run.failedStep, failedStep)
	}
	wantText(t, run.log, inLog...)
}

func TestActionUploadsAndThenFails(t *testing.T) {
	h := newHosted(t, map[string]string{"deploy/my app/web.yaml": badConfigMap, "deploy/other.yaml": badConfigMap})
	run := h.run(map[string]string{"working-directory": "deploy", "paths": "my app/...\n", "upload-sarif": "true", "category": "prod"})
	run.want(t, failStep, "Installed kval-lint v1.2.3", "\n::error file=deploy/my app/web.yaml,line=5,")
	wantText(t, run.summary, "deploy/my app/web.yaml:5:1")
	if got := run.outputs; got["errors"] != "1" || got["warnings"] != "0" || got["notes"] != "0" {
		t.Errorf("the outputs are %v", got)
	}
	upload := run.used[uploadAction]
	root, _ := filepath.EvalSymlinks(h.workspace)
	if upload["sarif_file"] != run.outputs["sarif"] || upload["category"] != "prod" || upload["checkout_path"] != root {
		t.Errorf("the upload was given %v", upload)
	}
	wantText(t, readText(t, upload["sarif_file"]), `"deploy/my%20app/web.yaml"`)
	if changes := remotetest.Git(t, h.workspace, "status", "--porcelain"); changes != "" {
		t.Errorf("the action changed the checkout:\n%s", changes)
	}
}

func TestActionInputs(t *testing.T) {
	h := newHosted(t, map[string]string{
		"a.yaml": goodConfigMap, "b.yaml": goodConfigMap, "bad.yaml": badConfigMap,
		"ci/lenient.yaml": "version: 1\nfailOn: none\n",
	})
	run := h.run(map[string]string{"paths": " a.yaml  b.yaml", "kubernetes-version": "1.31"})
	run.want(t, "", "in 2 files against Kubernetes 1.31")
	if len(run.used) > 0 {
		t.Errorf("by default the action used %v", run.used)
	}
	h.run(map[string]string{"fail-on": "none"}).want(t, "", "::error file=bad.yaml")
	h.run(map[string]string{"config": "ci/lenient.yaml"}).want(t, "", "::error file=bad.yaml")
	h.run(map[string]string{"args": "--skip ConfigMap"}).want(t, "", "skipped")
	h.run(map[string]string{"fetch": "yes"}).want(t, "Choose a folder for downloads", "the input fetch must be true or false")

	// The shell expands nothing in an input.
	for _, paths := range []string{"$(echo>made)", "*.yaml"} {
		run = h.run(map[string]string{"paths": paths, "upload-sarif": "true"})
		run.want(t, lintStep, "cannot check "+paths, "::error title=kval-lint::kval-lint could not finish")
		if len(run.used) > 0 {
			t.Errorf("a run that did not finish used %v", run.used)
		}
	}
}

func TestActionSplitsBlocks(t *testing.T) {
	h := newHosted(t, map[string]string{
		"a.yaml": goodConfigMap, "b.yaml": goodConfigMap, "my app/bad.yaml": badConfigMap, "my ci.yaml": "version: 1\nfailOn: none\n",
	})
	h.run(map[string]string{"paths": "a.yaml b.yaml\n"}).want(t, "", "in 2 files")
	h.run(map[string]string{"paths": "a.yaml b.yaml\r\n\r\nmy app/...\r\n"}).want(t, failStep, "in 3 files")
	for _, args := range []string{
		"--verbose --fail-on none\n", "--fail-on=none --verbose\n", "--verbose\n--fail-on none\n", "--config\nmy ci.yaml\n", "--config=my ci.yaml\n",
	} {
		h.run(map[string]string{"args": args}).want(t, "", "::error file=my app/bad.yaml")
	}
}

func TestActionKeepsDownloads(t *testing.T) {
	const restore, save = "actions/cache/restore", "actions/cache/save"
	charts := remotetest.NewChartRepository(t, loadOperator)
	h := newHosted(t, map[string]string{"app.yaml": application(charts.URL, "tolerations: [{key: load}]")})
	helmHome := remotetest.HideCredentials(t)
	inputs := map[string]string{"fetch": "true"}
	run := h.run(inputs)
	run.want(t, failStep, "1 fetched")
	saved := run.used[save]
	if from := run.used[restore]; from["path"] != saved["path"] || from["restore-keys"] == "" || !strings.HasPrefix(saved["key"], from["restore-keys"]) {
		t.Fatalf("restored %v, but saved %v", from, saved)
	}

	h.restored = saved["key"]
	run = h.run(inputs)
	if run.want(t, failStep, "1 up to date"); run.used[save] != nil {
		t.Errorf("the same downloads were saved again: %v", run.used[save])
	}

	newer := loadOperator
	newer.Version = "1.1.0"
	charts.Publish(t, newer)
	charts.RequireLogin("ci", "hunter2")
	remotetest.WriteFiles(t, helmHome, map[string]string{"repositories.yaml": fmt.Sprintf("repositories: [{name: team, url: %q, username: ci, password: hunter2}]", charts.URL)})
	for _, private := range []bool{false, true} {
		h.context["github.event.repository.private"] = fmt.Sprint(private)
		if run = h.run(inputs); (run.used[save] != nil) != private {
			t.Errorf("with a login, and private %t, the action saved %v", private, run.used[save])
		}
	}

	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	if run = h.run(map[string]string{"fetch": "true", "cache": "false"}); len(run.used) > 0 {
		t.Errorf("with no cache the action used %v", run.used)
	}
}

func TestActionFetches(t *testing.T) {
	charts := remotetest.NewChartRepository(t, loadOperator)
	h := newHosted(t, map[string]string{"app.yaml": application(charts.URL, "tolerations: [{key: load}]")})
	remotetest.HideCredentials(t)
	inputs := map[string]string{"args": "--cache-dir\n" + t.TempDir()}
	h.run(inputs).want(t, "", "[missing-input]")
	inputs["fetch"] = "true"
	h.run(inputs).want(t, failStep, "::error file=app.yaml,line=14,")
}

func TestActionOnlyNew(t *testing.T) {
	h := newHosted(t, nil)
	origin := remotetest.NewGitRepository(t, nil)
	git := func(args ...string) string { return remotetest.Git(t, origin.Dir, args...) }
	git("config", "uploadpack.allowReachableSHA1InWant", "true")
	stale := git("rev-parse", "HEAD")
	git("switch", "--create", "change")
	remotetest.Commit(t, origin.Dir, map[string]string{"new.yaml": badConfigMap})
	git("switch", "main")
	base := remotetest.Commit(t, origin.Dir, map[string]string{"old.yaml": badConfigMap})
	git("merge", "--no-edit", "change")

	for name, event := range map[string]struct{ ref, field, commit, errors string }{
		"pull request": {"refs/pull/7/merge", "pull_request.base.sha", stale, "1"},
		"merge queue":  {"refs/heads/queue", "merge_group.base_sha", base, "1"},
		"push":         {"refs/heads/main", "before", base, "1"},
		"first push":   {"refs/heads/main", "before", strings.Repeat("0", 40), "2"},
	} {
		h.workspace = t.TempDir()
		remotetest.Git(t, h.workspace, "clone", "--depth=1", origin.CloneURL, ".")
		h.env = append(h.env, "GITHUB_REF="+event.ref, "GITHUB_SHA="+git("rev-parse", "HEAD"))
		h.context["github.event."+event.field] = event.commit
		run := h.run(map[string]string{"only-new": "true"})
		delete(h.context, "github.event."+event.field)

		run.want(t, failStep, "::error file=new.yaml")
		if got := run.outputs["errors"]; got != event.errors {
			t.Errorf("on a %s, counted %s errors, want %s", name, got, event.errors)
		}
		wantText(t, readText(t, run.outputs["sarif"]), `"old.yaml"`, `"new.yaml"`)
	}
	h.env = append(h.env, "GITHUB_REF=refs/heads/main")
	h.context["github.event.before"] = strings.Repeat("a", 40)
	h.run(map[string]string{"only-new": "true"}).want(t, lintStep, "check out with fetch-depth: 0")
}

func TestActionComparesAPullRequestWithItsMergeBase(t *testing.T) {
	const frozen = goodConfigMap + "immutable: true\ndata:\n  mode: "
	h := newHosted(t, nil)
	origin := remotetest.NewGitRepository(t, nil)
	git := func(args ...string) { remotetest.Git(t, origin.Dir, args...) }
	git("config", "uploadpack.allowReachableSHA1InWant", "true")
	remotetest.Commit(t, origin.Dir, map[string]string{"web.yaml": frozen + "slow\n"})
	git("switch", "--create", "change")
	head := remotetest.Commit(t, origin.Dir, map[string]string{"web.yaml": frozen + "fast\n"})
	git("switch", "main")
	target := remotetest.Commit(t, origin.Dir, map[string]string{"later/web.yaml": goodConfigMap})

	h.workspace = t.TempDir()
	remotetest.Git(t, h.workspace, "clone", "--depth=1", "--branch=change", origin.CloneURL, ".")
	h.env = append(h.env, "GITHUB_REF=refs/pull/7/merge", "GITHUB_SHA="+target, "GITHUB_REPOSITORY=team/shop")
	h.context["github.event.pull_request.base.sha"] = target
	run := h.run(nil)
	run.want(t, "", "::warning file=web.yaml,line=7,")
	wantText(t, run.summary, "rejected-update", "1 object changed.", `"slow" → "fast"`, "/team/shop/blob/"+head+"/web.yaml#L7)")
	wantText(t, readText(t, run.outputs["sarif"]), "cannot change data.mode")

	for _, inputs := range []map[string]string{{"compare": "false"}, {"compare": "false", "only-new": "true"}} {
		if run = h.run(inputs); run.outputs["warnings"] != "0" || strings.Contains(run.summary, "What changes") {
			t.Errorf("with %v the summary is\n%s", inputs, run.summary)
		}
	}

	h.context["github.event.pull_request.base.sha"] = strings.Repeat("a", 40)
	run = h.run(nil)
	run.want(t, "", "::warning title=kval-lint::The merge base cannot be had", "checked 1 object")
	wantText(t, run.summary, "was not checked as an update", "passed")
}

func TestActionFindsTheReleaseOfItsRevision(t *testing.T) {
	h := newHosted(t, nil)
	remotetest.Git(t, h.source.Dir, "tag", "v1")
	for _, ref := range []string{"v1", remotetest.Git(t, h.source.Dir, "rev-parse", "HEAD")} {
		h.context["github.action_ref"] = ref
		h.run(nil).want(t, "", "Installed kval-lint v1.2.3")
	}
}

func TestActionRefusesABadRelease(t *testing.T) {
	h := newHosted(t, nil)
	archive, _ := releaseNames(t)
	remotetest.WriteFiles(t, h.assets, map[string]string{archive: string(remotetest.Tarball(t, map[string]string{"kval-lint": "#!/bin/sh\n"}))})
	h.run(nil).want(t, installStep, "does not match its checksum")

	remotetest.Must(t, os.Remove(filepath.Join(h.assets, archive)))
	h.run(nil).want(t, installStep, "but does not have it")

	h.source.RequireLogin("ci", "secret")
	h.env = append(h.env, "GITHUB_SERVER_URL="+h.source.URL)
	h.run(nil).want(t, installStep, "the server answered 401")
}

func TestActionBuildsWhenThereIsNoRelease(t *testing.T) {
	h := newHosted(t, map[string]string{"web.yaml": badConfigMap})
	// A small program stands in for the real one, which takes long to link.
	scripts := filepath.Join(h.actionPath, ".github")
	h.actionPath = t.TempDir()
	remotetest.Must(t, os.CopyFS(filepath.Join(h.actionPath, ".github"), os.DirFS(scripts)))
	remotetest.WriteFiles(t, h.actionPath, map[string]string{
		"go.mod": "module example.com/built\n",
		"cmd/kval-lint/main.go": fmt.Sprintf(`package main; import ("os"; "syscall")
			func main() { println("the built program ran"); syscall.Exec(%q, append([]string{"kval-lint"}, os.Args[1:]...), os.Environ()) }`,
			remotetest.Program(t, "kval-lint")),
	})
	h.env = append(h.env, "GOOS=plan9") // the job's own setting
	for _, use := range []struct{ repository, ref, arch, why string }{
		{"", "", "X64", "for a local copy"},
		{"team/base.git", "main", "X64", "of this revision"},
		{"team/base.git", "v9.0.0", "X64", "v9.0.0"},
		{"team/base.git", "v1.2.3", "ARM", "v1.2.3 for Linux on ARM"},
	} {
		h.context["github.action_repository"], h.context["github.action_ref"] = use.repository, use.ref
		h.env = append(h.env, "RUNNER_ARCH="+use.arch)
		h.run(nil).want(t, failStep, "There is no release "+use.why, "the built program ran")
	}
}
