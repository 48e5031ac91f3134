package remote

import "github.com/kval-lint/kval-lint/internal/ground/model"

// RuleDenied is for a chart, revision or file that its server says does not exist.
var RuleDenied = model.Documented("missing-source")

// Explain puts what a fetch has learnt into the note on an input that is not in the
// cache, which what names. The server's word that there is no such thing is an
// error; any other failure stays a note, with its reason.
func (a Absence) Explain(note model.Finding, what string) model.Finding {
	switch {
	case note.Rule != model.RuleMissingInput || a.Reason == "":
	case a.Lacks == Nothing:
		note.Message = what + " could not be fetched, so it was not checked: " + a.Reason
	default:
		note.Rule, note.Message = RuleDenied, what+" cannot be deployed: "+a.Reason
	}
	return note
}
