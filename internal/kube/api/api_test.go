package api

import (
	"testing"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func TestParseRelease(t *testing.T) {
	for version, want := range map[string]int{"1.34": 34, "1.29.3": 29, "v1.37": 37, "1.28": 0, "1.38": 0, "1.3": 0, "master": 0} {
		release, err := ParseRelease(version)
		if (err != nil) != (want == 0) || err == nil && release.Minor != want {
			t.Errorf("%s: got %v, %v", version, release, err)
		}
	}
}

func TestTablesFollowTheReleases(t *testing.T) {
	appArmor := source.Path{"spec", "template", "spec", "containers", 0, "securityContext", "appArmorProfile"}
	for minor := OldestMinor; minor <= NewestMinor; minor++ {
		release := &Release{Minor: minor}
		if got := release.TypeAt(release.Kind("apps/v1", "Deployment").Type, appArmor) != nil; got != (minor >= 30) {
			t.Errorf("%s has appArmorProfile: %t", release, got)
		}
		if got := release.Kind("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema") != nil; got != (minor < 32) {
			t.Errorf("%s serves FlowSchema v1beta3: %t", release, got)
		}
	}
}
