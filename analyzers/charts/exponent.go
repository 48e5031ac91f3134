package charts

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// exponentForm is how a template prints a float of a million or more.
var exponentForm = regexp.MustCompile(`\d(\.\d+)?e\+\d\d`)

// exponents reports the whole numbers that end up in a string as 2.025e+07.
// Where YAML reads the text back as a number, no harm is done.
func exponents(render *helm.Render, written helm.Written) (findings []model.Finding) {
	if text := written.Text(); !strings.Contains(text, "e+0") && !strings.Contains(text, "e+1") {
		return nil
	}
	source.Walk(written.Data, nil, func(field source.Path, value any) {
		text, _ := value.(string)
		if !strings.Contains(text, "e+") || !exponentForm.MatchString(text) || written.IsQuantity(field) {
			return
		}
		for _, part := range written.Prints(field) {
			for _, printed := range slices.Compact(exponentForm.FindAllString(part.Text, -1)) {
				number, _ := strconv.ParseFloat(printed, 64) // the pattern admits nothing else
				if path, isRead := findNumber(render, part.Reads, number); isRead {
					findings = append(findings, exponent(part.Blame(path), number, printed, render.IsSensitive(path)))
				}
			}
		}
	})
	return findings
}

func findNumber(render *helm.Render, reads []source.Path, number float64) (found source.Path, isFound bool) {
	for _, read := range reads {
		source.Walk(source.Get[any](render.Values, read...), read, func(path source.Path, value any) {
			if !isFound && value == number {
				found, isFound = path, true
			}
		})
	}
	return found, isFound
}

func exponent(at source.Location, number float64, printed string, isSensitive bool) model.Finding {
	message := fmt.Sprintf("the number %s is rendered as %s", strconv.FormatFloat(number, 'f', -1, 64), printed)
	if isSensitive {
		message = "this number is rendered with an exponent, as in 1.2e+07"
	}
	finding := model.At(at, ruleExponent, message)
	finding.Help = "Helm reads every number as a float; quote the value, or pipe it through int64 in the template"
	return finding
}
