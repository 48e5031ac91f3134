// Package sarif writes findings as a SARIF 2.1.0 log that GitHub code scanning
// accepts. It takes plain text, and does the escaping that SARIF needs.
package sarif

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"slices"
)

// A Log is one run of a tool.
type Log struct {
	Tool Tool
	// Rules must hold every rule that a result names.
	Rules   []Rule
	Results []Result
}

// A Tool is the program that found the results.
type Tool struct{ Name, Version, URL string }

// A Level says how grave a result is.
type Level string

// The levels of SARIF.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
)

// A Rule describes one kind of result.
type Rule struct {
	ID, Summary string
	// Help is Markdown.
	Help  string
	Level Level
}

// A Result is one finding.
type Result struct {
	RuleID   string
	Level    Level
	Message  string
	Location Location
	Remarks  []Remark
	// Fingerprint identifies the result between runs.
	Fingerprint string
	// Fix holds the edits that together repair the fault.
	Fix []Edit
}

// A Location is a range of a file. Path is relative to the repository root, with
// forward slashes. Lines and columns start at 1, columns count code points, and
// EndColumn is just past the last character.
type Location struct {
	Path                                       string
	StartLine, StartColumn, EndLine, EndColumn int
}

// A Remark is a further line of a result's message. If it has a location, the
// text reads on from a link to that.
type Remark struct {
	Location *Location
	Text     string
}

// An Edit replaces the text at a location.
type Edit struct {
	Location Location
	Text     string
}

// GitHub rejects an upload past these.
const (
	maxResults      = 25_000
	maxGzippedBytes = 10_000_000
)

// Encode returns the log as JSON. Past GitHub's limits it keeps the most severe
// results, says so in the log, and returns the number that it left out.
func Encode(log Log) (encoded []byte, omitted int, err error) {
	for keep := min(len(log.Results), maxResults); ; keep /= 2 {
		omitted = len(log.Results) - keep
		encoded, err = encode(log, mostSevere(log.Results, keep), omitted)
		if err != nil || keep == 0 || len(encoded) <= maxGzippedBytes || gzippedSize(encoded) <= maxGzippedBytes {
			return encoded, omitted, err
		}
	}
}

func mostSevere(results []Result, keep int) []Result {
	if keep == len(results) {
		return results
	}
	rank := func(r Result) int { return slices.Index([]Level{Error, Warning, Note}, r.Level) }
	return slices.SortedStableFunc(slices.Values(results), func(a, b Result) int { return cmp.Compare(rank(a), rank(b)) })[:keep]
}

func gzippedSize(content []byte) int {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	// Writing to memory cannot fail.
	_, _ = packer.Write(content)
	_ = packer.Close()
	return packed.Len()
}
