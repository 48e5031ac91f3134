package load

import (
	"fmt"
	"strings"
)

// mostFileBytes is the limit that Helm 3 and Helm 4 before 4.3 put on one file of a chart.
const mostFileBytes = 5 << 20

// checkSizes reports the files for which those refuse to load the whole chart.
func (l *loader) checkSizes(files fileList, folder place) {
	for _, f := range files {
		// A subchart's files come up again when it is loaded.
		inSubchart := strings.HasPrefix(f.name, "charts/") && strings.Count(f.name, "/") > 1
		if len(f.data) <= mostFileBytes || inSubchart {
			continue
		}
		message := fmt.Sprintf("%s is larger than %d MiB, so Helm before 4.3 refuses the chart", f.name, mostFileBytes>>20)
		if folder.files != nil {
			message += "; if the chart does not read it, list it in .helmignore"
		}
		l.report(RuleChart, f.head(), message)
	}
}
