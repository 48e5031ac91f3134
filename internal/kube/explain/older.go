package explain

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// excuseStatefulSet turns into warnings what older servers did not check yet.
// No feature gate covers these. The object is stored, but its pods never start.
func excuseStatefulSet(release *api.Release, faults []Fault) {
	checkedSince := map[string]int{"spec.template.spec": 34, "spec.volumeClaimTemplates": 34, "spec.serviceName": 33}
	for i := range faults {
		fault := &faults[i]
		// These two were always checked.
		if key := fault.Path.Key(); fault.Class >= Warning || len(fault.Path) == 4 && (key == "restartPolicy" || key == "activeDeadlineSeconds") {
			continue
		}
		for prefix, since := range checkedSince {
			if release.Minor < since && strings.HasPrefix(fault.Path.String(), prefix) {
				fault.Class, fault.Help = Warning, fmt.Sprintf("Kubernetes %s stores the StatefulSet, but cannot create its pods", release)
			}
		}
	}
}

// isWarnedOf reports whether the release's own server gives one of the linked server's warnings.
func (w *wording) isWarnedOf(text string) bool {
	minor := w.shape.release.Minor
	for _, newer := range newerWarnings {
		if minor < newer.since && newer.text.MatchString(text) {
			return false
		}
	}
	return minor >= 33 || w.object.Kind() == "Service" || !aboutAddress.MatchString(text)
}

// unrecognizedFormat finds the format that a warning quotes. Before 1.36 the
// server looks only at those of strings.
func (w *wording) unrecognizedFormat(quoted string) (source.Path, bool) {
	format, _ := strconv.Unquote(quoted)
	find := func(ofString bool) (source.Path, bool) {
		return search(w.shape.Repaired, nil, func(path source.Path, value any) bool {
			return value == format && path.Key() == "format" && (!ofString || source.Get[string](w.shape.Repaired, path.Parent().Child("type")...) == "string")
		})
	}
	if path, found := find(true); found || w.shape.release.Minor < 36 {
		return path, found
	}
	return find(false)
}
