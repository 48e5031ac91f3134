package model

import (
	"fmt"
	"slices"
)

// A Level says how grave a finding is. Levels are ordered.
type Level int

const (
	// Note is for what could not be checked.
	Note Level = iota
	// Warning is for what is accepted, but does not do what was meant.
	Warning
	// Error is for what the real pipeline rejects.
	Error
	// None is the threshold that no finding reaches.
	None
)

var levelNames = []string{Note: "note", Warning: "warning", Error: "error", None: "none"}

// String returns the level's name.
func (l Level) String() string { return levelNames[l] }

// ParseLevel reads the level of a finding.
func ParseLevel(name string) (Level, error) {
	if i := slices.Index(levelNames[:None], name); i >= 0 {
		return Level(i), nil
	}
	return Error, fmt.Errorf("%q is not a level; choose error, warning or note", name)
}

// ParseThreshold reads the level from which a run fails.
func ParseThreshold(name string) (Level, error) {
	if i := slices.Index(levelNames, name); i >= 0 {
		return Level(i), nil
	}
	return Error, fmt.Errorf("%q is not a level; choose error, warning, note or none", name)
}
