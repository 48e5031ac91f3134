package helm

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// exponentForm is how a template prints a float of a million or more.
var exponentForm = regexp.MustCompile(`\d(\.\d+)?e\+\d\d`)

// exponents reports the whole numbers that end up in a string as 2.025e+07.
// Where YAML reads the text back as a number, no harm is done.
func (m *manifest) exponents() []model.Finding {
	if !strings.Contains(m.Text(), "e+0") && !strings.Contains(m.Text(), "e+1") {
		return nil
	}
	var findings []model.Finding
	source.Walk(m.Data, nil, func(path source.Path, value any) {
		text, _ := value.(string)
		if !strings.Contains(text, "e+") || !exponentForm.MatchString(text) || m.isQuantity(path) {
			return
		}
		for _, writer := range m.writers(m.content(path)) {
			for _, printed := range slices.Compact(exponentForm.FindAllString(writer.Text, -1)) {
				if writer.Action == nil {
					continue
				}
				number, _ := strconv.ParseFloat(printed, 64) // the pattern admits nothing else
				if read, isRead := m.render.findNumber(writer.Action.AllReads(), number); isRead {
					findings = append(findings, m.exponent(blame{writer: writer, value: read, onValue: true}, path, printed))
				}
			}
		}
	})
	return findings
}

func (m *manifest) exponent(b blame, path source.Path, printed string) model.Finding {
	number, _ := m.render.value(b.value).(float64)
	message := fmt.Sprintf("the number %s is rendered as %s", strconv.FormatFloat(number, 'f', -1, 64), printed)
	if m.render.IsSensitive(b.value) {
		message = "this number is rendered with an exponent, as in 1.2e+07"
	}
	finding := model.At(m.place(b, path), ruleExponent, message)
	finding.Help = "Helm reads every number as a float; quote the value, or pipe it through int64 in the template"
	return finding
}
