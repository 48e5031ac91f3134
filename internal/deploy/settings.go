package deploy

import (
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Setting is one name and value for Helm's --set flags.
type Setting struct {
	Flag helm.Flag
	// Name and Value are spelt as Helm gets them.
	Name, Value Field
	Sensitive   bool
	// List names the list that it is written in, where that is no means of
	// overriding one setting with another.
	List string
}

var furtherName = regexp.MustCompile(`[^\\],[^,]*=`)

// SplitsIntoNames reports whether the value holds what Helm reads as ",name=".
func (s Setting) SplitsIntoNames() bool {
	value, known := s.Value.Known()
	return known && s.Flag != helm.SetLiteral && s.Flag != helm.SetFile && !strings.HasPrefix(value, "{") && furtherName.MatchString("="+value)
}

// settingOrigin is the origin of a layer that a setting makes.
type settingOrigin struct {
	source.Origin
	setting Setting
}

// AddSetting adds a setting. If only its value is unknown, its name still counts.
func (v *Values) AddSetting(setting Setting) {
	name, nameKnown := setting.Name.Known()
	if !nameKnown || name == "" {
		v.AddUnknown(setting.Name)
		return
	}
	value, valueKnown := setting.Value.Known()
	set := &helm.Set{Flag: setting.Flag, Expression: name + "=" + value, Name: setting.Name.Place()}
	switch {
	// The further names would be pieces of the secret, which no finding may repeat.
	case !valueKnown, setting.Sensitive && setting.SplitsIntoNames():
		set.Flag, set.Expression, set.Unknown = helm.SetString, name+"=${value}", true
	case setting.Flag == helm.SetFile:
		set.Expression, set.FileText = name+"=file", value
	}
	written := setting.Value.Or(setting.Name)
	v.Layers = append(v.Layers, helm.Layer{Set: set, Origin: settingOrigin{written.Place(), setting}, Sensitive: setting.Sensitive})
}

// Settings is the stage in which a deployer hands its settings to Helm, in the
// order in which they are applied. It is there whether or not the chart is at hand.
type Settings []Setting

// StageName implements model.Stage.
func (Settings) StageName() string { return "set" }

// settingsStage returns none for a release without settings.
func settingsStage(layers []helm.Layer) []model.Stage {
	var settings Settings
	for _, layer := range layers {
		if origin, isSetting := layer.Origin.(settingOrigin); isSetting {
			settings = append(settings, origin.setting)
		}
	}
	if settings == nil {
		return nil
	}
	return []model.Stage{settings}
}
