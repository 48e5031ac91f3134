package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxMessageBytes bounds a message that a chart composed.
const maxMessageBytes = 300

func isRefusal(failure templates.Failure) bool {
	return failure.Kind == templates.Unset || failure.Kind == templates.Refused
}

// A stop is an action at which Helm gives up.
type stop struct {
	templates.Failure
	at source.Span
	// operands are the values that the action failed on, and guards those that led to it.
	operands, guards []source.Path
	// reads are how the operands were reached.
	reads []templates.Read
}

// wantsValue reports whether setting a value could be what the action needs.
func (s stop) wantsValue() bool { return s.Kind == templates.Missing || isRefusal(s.Failure) }

// isTraced reports whether the operands are the very values that the action failed on.
func (s stop) isTraced() bool {
	return len(s.operands) > 0 && !slices.ContainsFunc(s.reads, func(read templates.Read) bool { return read.Indirect })
}

func (r *Render) failures() []model.Finding {
	var findings []model.Finding
	for _, failure := range r.result.Failures {
		s := r.newStop(failure)
		switch {
		case s.Kind == templates.OverLimit && s.at.File.External:
			findings = append(findings, model.At(r.Release.Place(), model.RuleLimit, s.Message))
		case s.Kind == templates.OverLimit:
			findings = append(findings, model.Finding{Rule: model.RuleLimit, Span: s.at, Message: s.Message})
		case s.Kind == templates.Undefined && r.mayLackHelpers(), slices.ContainsFunc(s.operands, r.isRefusedBySchema):
			// The cause has a finding of its own.
		case r.isLeftToInstaller(s):
			at := source.Location{Span: s.at}
			if s.at.File.External {
				at = s.noted(r.Release.Place())
			}
			findings = append(findings, model.At(at, ruleRequired, "left to whoever installs the chart: "+s.Message))
		default:
			findings = append(findings, r.explain(s))
		}
	}
	if r.result.LeftOut > 0 {
		message := fmt.Sprintf("rendering stops at the limit of %d templates that fail, so %d more are not checked", limits.FailedTemplates, r.result.LeftOut)
		findings = append(findings, model.At(r.Release.Place(), model.RuleNotChecked, message))
	}
	return findings
}

func (r *Render) newStop(failure templates.Failure) stop {
	s := stop{Failure: failure, at: r.Chart.Metadata.LineSpan(1)}
	if s.Site != nil {
		s.at = s.Site.Span
	}
	if s.Action == nil {
		return s
	}
	s.reads = s.Action.Reads()
	s.operands, s.guards = pathsOf(s.reads), conditions(s.Action.Guard)
	if s.Kind == templates.Refused {
		// The reason to fail is in the nearest condition, not in the message.
		for guard := s.Action.Guard; guard != nil; guard = guard.Guard {
			if asWriter(guard).IsBlock() {
				s.reads, s.operands = guard.Reads(), append(pathsOf(guard.AllReads()), guard.Tested()...)
				break
			}
		}
	}
	s.Message = strings.Join(strings.Fields(s.Message), " ")
	if len(s.Message) > maxMessageBytes {
		s.Message = strings.ToValidUTF8(s.Message[:maxMessageBytes], "") + "..."
	}
	return s
}

func (r *Render) mayLackHelpers() bool {
	for chart := range r.Chart.enabled() {
		if chart.Absent {
			return true
		}
	}
	return r.loaded.Incomplete || len(r.parsed.problems) > 0 || r.Release.own.needsParent
}

// isLeftToInstaller reports whether a chart refuses its own values by design. A
// values file of its own is at fault only for a refusal of what it does set.
func (r *Render) isLeftToInstaller(s stop) bool {
	if !r.Release.own.installerMayAdd || !isRefusal(s.Failure) {
		return false
	}
	if s.at.File.External && s.Kind == templates.Refused && !s.isTraced() {
		_, isQuoted := r.quotedValue(s)
		return !isQuoted
	}
	_, byLayer := r.cause(s, s.operands)
	return r.Defaults || s.Kind == templates.Unset || !byLayer ||
		slices.ContainsFunc(s.operands, func(path source.Path) bool { return source.IsEmpty(r.value(path)) })
}

// isAwaited reports whether a value is one that the chart asks its installer for.
func (r *Render) isAwaited(path source.Path) bool {
	return r.Release.own.installerMayAdd && (slices.ContainsFunc(r.result.Failures, func(failure templates.Failure) bool {
		return isRefusal(failure) && slices.ContainsFunc(r.newStop(failure).operands, path.HasPrefix)
	}) || r.isRequiredBySchema(path))
}

// cause returns the user's value without which the action would not fail.
func (r *Render) cause(s stop, suspects []source.Path) (source.Path, bool) {
	return r.firstCause(s.Template, suspects, func(result *templates.Result) bool { return failsAt(result, s.Site) })
}

func (r *Render) explain(s stop) model.Finding {
	if slip, found := r.misspeltOperand(s); found {
		location := r.Locate(slip.written, source.Key)
		location.Via = append(slices.Clip(location.Via), source.Related{Span: s.at, Message: "is where rendering stops: " + s.Message})
		message := fmt.Sprintf("the templates fail without %q; is %q a misspelling of it?", slip.meant, slip.written.Key())
		return model.At(location, ruleTemplate, message)
	}
	message := s.Message
	switch s.Kind {
	case templates.Unset:
		message = "a required value is not set: " + message
	case templates.Refused:
		message = "the chart refuses these values: " + message
	case templates.Broken, templates.Mistyped, templates.Missing, templates.Undefined, templates.OverLimit:
	}
	location := r.placeStop(s)
	if r.hangsOnUnknown(s) {
		location = location.AtMost(source.Unknown)
	}
	finding := model.At(location, ruleTemplate, message)
	if s.Action != nil && s.Action.OutOfScope != "" {
		finding.Help = fmt.Sprintf("the dot has no .%[1]s here; inside range or with, write $.%[1]s, and pass $ to include", s.Action.OutOfScope)
	}
	for _, path := range s.operands {
		if _, exists := path.Lookup(r.Values); !exists && (s.Kind == templates.Missing || s.Kind == templates.Unset) {
			finding.Notes = append(finding.Notes, source.Related{Message: r.spell(r.firstMissing(path)) + " is not set"})
			break
		}
	}
	return finding
}

// isForeign reports whether the action is not the user's to change.
func (r *Render) isForeign(s stop) bool {
	return s.at.File.External || r.Release.own == (authored{}) && isRefusal(s.Failure)
}

// placeStop prefers an overriding value that the action fails on to the action.
// In a chart that the user only installs, the last resort is the release.
func (r *Render) placeStop(s stop) source.Location {
	isForeign := r.isForeign(s)
	if call := s.Action.WrongScopeCall(); call != nil && !call.Site.Span.File.External {
		return source.Location{Span: call.Site.Span, Via: []source.Related{{Span: s.at, Message: "is where rendering stops"}}}
	}
	path, found := r.failedString(s)
	if !found {
		path, found = r.cause(s, s.operands)
	}
	if !found {
		path, found = r.mistypedOperand(s)
	}
	if !found && isForeign {
		path, found = r.cause(s, s.guards)
	}
	if !found && isForeign && s.Kind == templates.Refused {
		path, found = r.quotedValue(s)
	}
	location := r.Release.Place()
	if found {
		location = r.Locate(path, source.Value)
	} else if !isForeign {
		return source.Location{Span: s.at}
	}
	return s.noted(location)
}

// noted adds the action to a location elsewhere.
func (s stop) noted(location source.Location) source.Location {
	location.Via = append(slices.Clip(location.Via), source.Related{Span: s.at, Message: "is where rendering stops"})
	return location
}

// failedString returns the value whose text failed when it was given to tpl.
func (r *Render) failedString(s stop) (found source.Path, isFound bool) {
	if s.Action == nil || s.Action.Site.InFile() && !strings.HasPrefix(s.Message, templates.BadString) {
		return nil, false
	}
	for _, read := range callerInFile(s.Action).AllReads() {
		source.Walk(r.value(read.Path), read.Path, func(path source.Path, value any) {
			text, _ := value.(string)
			fails := s.Action.Site.InFile() && !templates.Parses(text) || !s.Action.Site.InFile() && strings.Contains(text, s.Action.Site.Span.Text())
			if !isFound && fails && !isRefusal(s.Failure) {
				found, isFound = path, true
			}
		})
	}
	return found, isFound
}

func (r *Render) hangsOnUnknown(s stop) bool {
	if s.Action == nil {
		return false
	}
	if slices.ContainsFunc(s.operands, r.isUnknown) || isRefusal(s.Failure) && slices.ContainsFunc(s.guards, r.isUnknown) {
		return true
	}
	for action := s.Action; action != nil; action = action.Guard {
		// A call that is still under way has drawn only on its own operands.
		asks := action.Cluster || (action == s.Action || asWriter(action).IsBlock()) && action.AsksCluster()
		if asks && (action == s.Action || isRefusal(s.Failure)) {
			return true
		}
	}
	if s.at.File.External && !s.isTraced() && (r.Incomplete || !r.failsWithoutUnknowns(s)) {
		return true
	}
	return s.Kind == templates.Refused && r.Incomplete ||
		s.wantsValue() && slices.ContainsFunc(s.operands, r.mayBeSupplied)
}
