package rules

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/ground/glob"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var rule = &model.Rule{ID: "mine", Level: model.Warning}

// below returns an override for a folder, or for every file.
func below(t *testing.T, dir string, enabled map[string]bool, levels map[string]model.Level) Override {
	override := Override{Enabled: enabled, Levels: levels}
	if dir != "" {
		pattern, err := glob.Compile(".", dir)
		if err != nil {
			t.Fatal(err)
		}
		override.Paths = glob.Set{pattern}
	}
	return override
}

func TestTheLastOverrideForAPathWins(t *testing.T) {
	policy := Policy{Overrides: []Override{
		below(t, "", nil, map[string]model.Level{"mine": model.Error}),
		below(t, "old", map[string]bool{All: false}, nil),
		below(t, "old/kept", map[string]bool{All: false, "mine": true}, map[string]model.Level{"mine": model.Note}),
		below(t, "", map[string]bool{"other": false}, map[string]model.Level{"other": model.Warning}),
	}}
	for path, want := range map[string]struct {
		level   model.Level
		enabled bool
	}{"a.yaml": {model.Error, true}, "older/a.yaml": {model.Error, true}, "old/a.yaml": {model.Error, false}, "old/kept/a.yaml": {model.Note, true}} {
		if level, enabled := policy.Level(rule, path); level != want.level || enabled != want.enabled {
			t.Errorf("%s: got %v and %v, want %v", path, level, enabled, want)
		}
	}
}

func TestSettingsCannotLiftAFindingPastItsCeiling(t *testing.T) {
	policy := Policy{Overrides: []Override{below(t, "", nil, map[string]model.Level{"mine": model.Error})}}
	finding := model.Finding{Rule: rule, Span: source.NewFile("a.yaml", nil).Span(0, 0)}
	for ceiling := model.Note; ceiling <= model.Error; ceiling++ {
		if level, _ := policy.LevelOf(finding.AtMost(ceiling)); level != ceiling {
			t.Errorf("got %v under a ceiling of %v", level, ceiling)
		}
	}
}

// A rule that is off everywhere is not run, so saying so wrongly loses findings.
func TestARuleThatIsOnForSomePathIsRun(t *testing.T) {
	random, dirs := rand.New(rand.NewPCG(1, 0)), []string{"", "a", "b"}
	for range 500 {
		var policy Policy
		byPath := false
		for range random.IntN(4) {
			enabled := map[string]bool{}
			for range 1 + random.IntN(2) {
				enabled[[]string{All, "mine", "other"}[random.IntN(3)]] = random.IntN(2) == 0
			}
			dir := dirs[random.IntN(len(dirs))]
			policy.Overrides, byPath = append(policy.Overrides, below(t, dir, enabled, nil)), byPath || dir != ""
		}
		somewhere := false
		for _, path := range []string{"x.yaml", "a/x.yaml", "b/x.yaml"} {
			_, on := policy.Level(rule, path)
			somewhere = somewhere || on
		}
		if got := policy.EnabledAnywhere(rule); got != somewhere && (somewhere || !byPath) {
			t.Fatalf("got %v for %+v", got, policy.Overrides)
		}
	}
}

func TestASetKnowsItsRules(t *testing.T) {
	set, err := NewSet(rule, rule, model.RuleSyntax)
	if err != nil || set.Check("mine") != nil || set.Check("syntax") != nil {
		t.Fatalf("got %v and %v", set.IDs(), err)
	}
	_, taken := NewSet(&model.Rule{ID: "syntax"})
	for want, err := range map[string]error{
		`two rules have the id "syntax"`: taken,
		`did you mean "syntax"?`:         NewOverride().Switch(set, "sintax", true),
		"`kval-lint rules` lists them":   NewOverride().SetLevel(set, "zzzzzz", "error"),
		`"loud"`:                         NewOverride().SetLevel(set, "mine", "loud"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
