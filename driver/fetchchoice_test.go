package driver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

// fluxSource deploys a git repository's root, with its ref on line 7.
func fluxSource(url, ref string) string {
	return fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: base, namespace: a}
spec:
  interval: 1h
  url: %s
  ref: %s
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: base, namespace: a}
spec: {interval: 1h, prune: true, targetNamespace: a, sourceRef: {kind: GitRepository, name: base}}
`, url, ref)
}

func terraformRelease(repository, chart, setting string) string {
	return fmt.Sprintf("resource \"helm_release\" \"a\" {\n  name = \"a\"\n  repository = %q\n  chart = %q\n  %s\n}\n", repository, chart, setting)
}

func argoFolder(url, revision string) string {
	return strings.NewReplacer("chart: load-operator", "path: .", "1.x", revision).Replace(strings.Split(application(url, ""), "    helm:")[0])
}

var settings = map[string]string{"settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"}

func TestEachDeployerChoosesItsOwnVersion(t *testing.T) {
	remotetest.HideCredentials(t)
	at := func(version string) remotetest.Chart {
		return remotetest.Chart{Name: "load-operator", Version: version}
	}
	registry := remotetest.NewRegistry(t, at("1.0.0"))
	for tag, version := range map[string]string{"v1.3.0": "1.3.0", "latest": "0.5.0", "main-latest": "0.6.0", "2.0.0-rc.1": "2.0.0-rc.1", "2.0.0-test.1": "2.0.0-test.1"} {
		registry.Push(t, at(version), tag)
	}
	charts := remotetest.NewChartRepository(t, at("1.0.0"), at("2.0.0-rc.1"))
	git := remotetest.NewGitRepository(t, settings)
	commit := func(refs ...[]string) string {
		id := remotetest.Commit(t, git.Dir, map[string]string{"README": fmt.Sprint(refs)})
		for _, ref := range refs {
			remotetest.Git(t, git.Dir, ref...)
		}
		return id[:7]
	}
	tagged := commit([]string{"tag", "v1.4.2"}, []string{"tag", "stable"})
	branched := commit([]string{"branch", "master"}, []string{"branch", "stable"})
	commit([]string{"tag", "v1.5.0"})
	oci := func(ref string) string {
		return strings.Replace(release(registry.Repository, "{}"), "{tag: 1.0.0}", ref, 1)
	}

	for _, c := range []struct{ file, text, resolved string }{
		{"a.yaml", oci("{semver: 1.x}"), "1.3.0"},
		{"a.yaml", oci("{tag: latest}"), "0.5.0"},
		{"a.yaml", oci("{}"), "0.5.0"},
		{"a.yaml", oci("{tag: main-latest}"), "0.6.0"},
		{"a.yaml", oci("{semver: '>=1.0.0-0', semverFilter: '-rc'}"), "2.0.0-rc.1"},
		{"a.yaml", application(strings.TrimPrefix(registry.Repository, "oci://"), "{}"), "1.3.0"},
		{"a.tf", terraformRelease(charts.URL, "load-operator", "devel = true"), "2.0.0-rc.1"},
		{"a.yaml", argoFolder(git.CloneURL, "1.4.*"), tagged},
		{"a.yaml", fluxSource(git.CloneURL, "{semver: 1.4.x}"), tagged},
		{"a.yaml", fluxSource(git.CloneURL, "{tag: stable}"), tagged},
		{"a.yaml", fluxSource(git.CloneURL, "{branch: stable}"), branched},
		{"a.yaml", fluxSource(git.CloneURL, "{}"), branched},
	} {
		newCheckout(t, map[string]string{c.file: c.text}).want("fetch", 0, "("+c.resolved, "1 fetched")
	}
}

func TestWhatTheServerDeniesIsAnErrorOnItsLine(t *testing.T) {
	remotetest.HideCredentials(t)
	charts, registry, git := remotetest.NewChartRepository(t, loadOperator), remotetest.NewRegistry(t, loadOperator), remotetest.NewGitRepository(t, settings)
	app := application(charts.URL, "{}")
	for _, c := range []struct{ file, text, line, reason string }{
		{"a.yaml", strings.Replace(app, "1.x", "9.x", 1), "11", "the newest is 1.0.0"},
		{"a.yaml", strings.Replace(app, "load-operator", "load-operater", 1), "10", `did you mean "load-operator"?`},
		{"a.yaml", strings.Replace(release(registry.Repository, "{}"), "1.0.0", "1.0.1", 1), "6", "no such chart or version"},
		{"a.yaml", argoFolder(git.CloneURL, "mian"), "11", `did you mean "main"?`},
		{"a.yaml", fluxSource(git.CloneURL, "{tag: v9}"), "7", `no tag named "v9"`},
		{"a.tf", terraformRelease(charts.URL, "load-operator", `version = "9.0.0"`), "5", "the newest is 1.0.0"},
		{"kustomization.yaml", "resources:\n  - " + git.CloneURL + "?ref=v9\n", "2", `no branch or tag named "v9"`},
		{"kustomization.yaml", "resources:\n  - " + charts.URL + "/absent.yaml\n", "2", "404"},
		{"kustomization.yaml", "helmCharts:\n  - name: load-operator\n    repo: " + charts.URL + "\n    version: 9.0.0\n", "4", "the newest is 1.0.0"},
		{"Chart.yaml", "apiVersion: v2\nname: a\nversion: 1.0.0\ndependencies:\n  - name: load-operator\n    repository: " + charts.URL + "\n    version: 9.0.0\n", "7", "the newest is 1.0.0"},
	} {
		checkout := newCheckout(t, map[string]string{c.file: c.text})
		checkout.want("--fetch ./...", 1, c.file+":"+c.line+":", c.reason, "[missing-source]")
		// The answer is not kept: the version may be published at any moment.
		checkout.want("./...", 0, "missing-input")
	}
}

func TestAServerThatGivesNoAnswerIsANoteWithTheReason(t *testing.T) {
	remotetest.HideCredentials(t)
	down, private := remotetest.NewChartRepository(t), remotetest.NewChartRepository(t, loadOperator)
	down.Close()
	private.RequireLogin("ci", "secret")
	for url, reason := range map[string]string{down.URL: "cannot reach the server", private.URL: "check the credentials"} {
		output := newCheckout(t, everyInput(url)).want("--fetch --verbose ./...", 0)
		notes := 0
		for line := range strings.Lines(output) {
			if strings.HasSuffix(strings.TrimSpace(line), "[missing-input]") {
				notes++
				wantText(t, line, ": note: ", reason)
			}
		}
		if notes != 8 {
			t.Errorf("%d notes for 8 inputs:\n%s", notes, output)
		}
	}
}

func TestAChartWithAFileThatHelmFindsTooLarge(t *testing.T) {
	files := map[string]string{"Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n", "data.bin": strings.Repeat("x", 5<<20)}
	newCheckout(t, files).want("./...", 0)
	files["data.bin"] += "x"
	newCheckout(t, files).want("./...", 1, "data.bin is larger than 5 MiB")
	files[".helmignore"] = "data.bin\n"
	newCheckout(t, files).want("./...", 0)
}
