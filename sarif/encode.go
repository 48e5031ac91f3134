package sarif

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

const (
	schemaURL = "https://json.schemastore.org/sarif-2.1.0.json"
	// fingerprintKey is not GitHub's primaryLocationLineHash. That hashes the
	// text on and after the line, secrets included, and upload-sarif adds it.
	fingerprintKey = "findingIdentity/v1"

	// GitHub's limits on a rule's descriptions and a result's locations.
	maxDescription = 1024
	maxRemarks     = 99
)

// encode leaves automationDetails out: with it, upload-sarif ignores its
// category input.
func encode(log Log, results []Result, omitted int) ([]byte, error) {
	run := gosarif.NewRunWithInformationURI(log.Tool.Name, log.Tool.URL)
	run.ColumnKind = "unicodeCodePoints"
	run.Tool.Driver.Version = &log.Tool.Version
	run.Tool.Driver.Rules = make([]*gosarif.ReportingDescriptor, len(log.Rules))
	indexes := map[string]uint{}
	for i, rule := range log.Rules {
		run.Tool.Driver.Rules[i], indexes[rule.ID] = descriptor(rule), uint(i)
	}
	run.Results = make([]*gosarif.Result, len(results))
	for i, r := range results {
		index, described := indexes[r.RuleID]
		if !described {
			return nil, fmt.Errorf("a result names the rule %q, which the log does not describe", r.RuleID)
		}
		run.Results[i] = result(r, index)
	}
	if omitted > 0 {
		notice := fmt.Sprintf("Only the %d most severe of %d results are listed, to stay within GitHub's limits.", len(results), len(results)+omitted)
		run.Invocations = []*gosarif.Invocation{{
			ExecutionSuccessful:        new(true),
			ToolExecutionNotifications: []*gosarif.Notification{{Level: string(Warning), Message: gosarif.NewTextMessage(notice)}},
		}}
	}
	return safetext.JSON(gosarif.Report{Schema: schemaURL, Version: string(gosarif.Version210), Runs: []*gosarif.Run{run}})
}

func descriptor(rule Rule) *gosarif.ReportingDescriptor {
	summary := gosarif.NewMultiformatMessageString(safetext.Truncate(rule.Summary, maxDescription))
	severity := string(rule.Level)
	if rule.Level == Note {
		severity = "recommendation"
	}
	return &gosarif.ReportingDescriptor{
		ID:                   rule.ID,
		Name:                 &rule.ID,
		ShortDescription:     summary,
		FullDescription:      summary,
		Help:                 &gosarif.MultiformatMessageString{Text: &rule.Help, Markdown: &rule.Help},
		DefaultConfiguration: &gosarif.ReportingConfiguration{Level: string(rule.Level)},
		Properties:           gosarif.Properties{"problem.severity": severity},
	}
}

func result(r Result, ruleIndex uint) *gosarif.Result {
	out := &gosarif.Result{
		RuleID:    &r.RuleID,
		RuleIndex: &ruleIndex,
		Level:     new(string(r.Level)),
		Locations: []*gosarif.Location{location(r.Location)},
		Fixes:     fixes(r.Fix),
	}
	lines := []string{literal(r.Message)}
	for _, remark := range r.Remarks[:min(len(r.Remarks), maxRemarks)] {
		text := literal(remark.Text)
		if at := remark.Location; at != nil {
			// GitHub shows a related location only if the message links to it.
			related := location(*at)
			related.Id, related.Message = new(uint(len(out.RelatedLocations)+1)), gosarif.NewTextMessage(text)
			out.RelatedLocations = append(out.RelatedLocations, related)
			label := escapeBrackets.Replace(doubleBraces.Replace(safetext.Line(at.Path)))
			text = fmt.Sprintf("[%s:%d](%d) %s", label, at.StartLine, *related.Id, text)
		}
		lines = append(lines, text)
	}
	out.Message = *gosarif.NewTextMessage(strings.Join(lines, "\n"))
	if r.Fingerprint != "" {
		out.PartialFingerprints = map[string]any{fingerprintKey: r.Fingerprint}
	}
	return out
}

var (
	doubleBraces   = strings.NewReplacer("{", "{{", "}", "}}")
	escapeBrackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// literal keeps text from being read as a placeholder or a link. Brackets that
// cannot form a link stay as they are, since most field paths have some.
func literal(text string) string {
	text = doubleBraces.Replace(safetext.Line(text))
	if strings.Contains(text, "](") {
		return escapeBrackets.Replace(text)
	}
	return text
}

func fixes(edits []Edit) []*gosarif.Fix {
	if len(edits) == 0 {
		return nil
	}
	fix, paths := &gosarif.Fix{}, []string(nil)
	for _, edit := range edits {
		if !slices.Contains(paths, edit.Location.Path) {
			paths = append(paths, edit.Location.Path)
			fix.ArtifactChanges = append(fix.ArtifactChanges, gosarif.NewArtifactChange(artifact(edit.Location.Path)))
		}
		change := fix.ArtifactChanges[slices.Index(paths, edit.Location.Path)]
		change.Replacements = append(change.Replacements, &gosarif.Replacement{
			DeletedRegion:   *region(edit.Location),
			InsertedContent: &gosarif.ArtifactContent{Text: &edit.Text},
		})
	}
	return []*gosarif.Fix{fix}
}

func location(at Location) *gosarif.Location {
	return gosarif.NewLocationWithPhysicalLocation(&gosarif.PhysicalLocation{ArtifactLocation: artifact(at.Path), Region: region(at)})
}

func region(at Location) *gosarif.Region {
	return &gosarif.Region{StartLine: &at.StartLine, StartColumn: &at.StartColumn, EndLine: &at.EndLine, EndColumn: &at.EndColumn}
}

func artifact(path string) *gosarif.ArtifactLocation {
	// A colon in the first segment would make what is before it a scheme.
	return gosarif.NewSimpleArtifactLocation(strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A"))
}
