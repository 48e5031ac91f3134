package sarif_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/sarif"
)

type run struct {
	Results []struct {
		Level   string
		Message struct{ Text string }
	}
	Invocations []struct {
		ToolExecutionNotifications []struct{ Message struct{ Text string } }
	}
}

func result(level sarif.Level, message string) sarif.Result {
	at := sarif.Location{Path: "a.yaml", StartLine: 1, StartColumn: 1, EndLine: 1, EndColumn: 2}
	return sarif.Result{RuleID: "rule", Level: level, Message: message, Location: at}
}

func encode(t *testing.T, results ...sarif.Result) (encoded []byte, decoded run, omitted int) {
	t.Helper()
	encoded, omitted, err := sarif.Encode(sarif.Log{Rules: []sarif.Rule{{ID: "rule", Level: sarif.Error}}, Results: results})
	if err != nil {
		t.Fatal(err)
	}
	var log struct{ Runs []run }
	if err := json.Unmarshal(encoded, &log); err != nil {
		t.Fatal(err)
	}
	return encoded, log.Runs[0], omitted
}

func TestTooManyResultsKeepTheMostSevere(t *testing.T) {
	var results []sarif.Result
	for range 24_999 {
		results = append(results, result(sarif.Note, "note"))
	}
	results = append(results, result(sarif.Warning, "warning"))
	if _, got, omitted := encode(t, results...); omitted != 0 || len(got.Results) != 25_000 || got.Invocations != nil {
		t.Errorf("at the limit, kept %d and left out %d", len(got.Results), omitted)
	}

	_, got, omitted := encode(t, append(results, result(sarif.Error, "error"))...)
	if omitted != 1 || len(got.Results) != 25_000 || got.Results[0].Level != "error" || got.Results[1].Level != "warning" {
		t.Fatalf("past the limit, kept %d, starting with %v, and left out %d", len(got.Results), got.Results[:2], omitted)
	}
	if notice := got.Invocations[0].ToolExecutionNotifications[0].Message.Text; !strings.Contains(notice, "25000 most severe of 25001") {
		t.Errorf("the notice is %q", notice)
	}
}

func TestTooLargeALogIsCut(t *testing.T) {
	var results []sarif.Result
	noise, random := make([]byte, 1<<20), rand.NewChaCha8([32]byte{})
	for range 10 {
		_, _ = random.Read(noise)
		results = append(results, result(sarif.Note, base64.StdEncoding.EncodeToString(noise)))
	}
	encoded, got, omitted := encode(t, append(results, result(sarif.Error, "error"))...)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write(encoded); err != nil || packer.Close() != nil || packed.Len() > 10_000_000 {
		t.Errorf("gzipped, the log has %d bytes (%v)", packed.Len(), err)
	}
	if omitted+len(got.Results) != 11 || got.Results[0].Level != "error" {
		t.Errorf("kept %d and left out %d", len(got.Results), omitted)
	}
}

func TestMessagesAreLiteral(t *testing.T) {
	for message, want := range map[string]string{
		"ports[0] is {0}":          "ports[0] is {{0}}",
		"[click](https://a.test/)": `\[click\](https://a.test/)`,
		"one\ntwo":                 `one\ntwo`,
	} {
		if _, got, _ := encode(t, result(sarif.Error, message)); got.Results[0].Message.Text != want {
			t.Errorf("%q became %q, want %q", message, got.Results[0].Message.Text, want)
		}
	}
}

func TestAResultNeedsItsRule(t *testing.T) {
	if _, _, err := sarif.Encode(sarif.Log{Results: []sarif.Result{result(sarif.Error, "a")}}); err == nil {
		t.Error("a result without a rule was encoded")
	}
}
