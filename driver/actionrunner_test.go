//go:build unix

package driver_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

// A runner plays GitHub's runner for action.yml. Scripts run for real; a step
// that uses another action is only recorded.
type runner struct {
	t                     *testing.T
	workspace, actionPath string
	// temp is the job's temporary folder.
	temp string
	// restored is the key that restoring a cache finds.
	restored string
	// context holds what expressions can name, such as "inputs.paths".
	context map[string]string
	env     []string
}

type actionFile struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []actionStep }
}

type actionStep struct {
	Name, ID, If, Uses, Run string
	Dir                     string `json:"working-directory"`
	Env                     map[string]string
	With                    map[string]any
}

// An actionRun is what one use of the action leaves behind.
type actionRun struct {
	failedStep, log, summary string
	outputs                  map[string]string
	// used holds the inputs given to other actions, by the action's name.
	used map[string]map[string]string
}

func (r *runner) run(inputs map[string]string) actionRun {
	r.t.Helper()
	var action actionFile
	remotetest.Must(r.t, yaml.Unmarshal([]byte(readText(r.t, "../action.yml")), &action))
	for name := range r.context {
		if strings.HasPrefix(name, "steps.") {
			delete(r.context, name)
		}
	}
	for name, input := range action.Inputs {
		r.context["inputs."+name] = input.Default
	}
	for name, value := range inputs {
		if _, declared := action.Inputs[name]; !declared {
			r.t.Fatalf("the action has no input %q", name)
		}
		r.context["inputs."+name] = value
	}
	run := actionRun{outputs: map[string]string{}, used: map[string]map[string]string{}}
	for _, step := range action.Runs.Steps {
		if run.failedStep == "" && r.holds(step.If) {
			r.step(step, &run)
		}
	}
	for name, output := range action.Outputs {
		run.outputs[name] = r.expand(output.Value)
	}
	r.t.Log(run.log)
	return run
}

func (r *runner) step(step actionStep, run *actionRun) {
	if name, _, uses := strings.Cut(step.Uses, "@"); uses {
		run.used[name] = map[string]string{}
		for input, value := range step.With {
			text, _ := value.(string)
			run.used[name][input] = r.expand(text)
		}
		r.context["steps."+step.ID+".outputs.cache-matched-key"] = r.restored
		return
	}
	if expression.MatchString(step.Run) {
		r.t.Errorf("step %q pastes an expression into its script", step.Name)
	}
	temp := r.t.TempDir()
	remotetest.WriteFiles(r.t, temp, map[string]string{"script": step.Run, "output": "", "summary": ""})
	bash := exec.Command(remotetest.Program(r.t, "bash"), "--noprofile", "--norc", "-e", "-o", "pipefail", filepath.Join(temp, "script"))
	bash.Dir = filepath.Join(r.workspace, r.expand(step.Dir))
	bash.Env = append(os.Environ(), "GITHUB_ACTIONS=true", "GITHUB_ACTION_PATH="+r.actionPath, "GITHUB_WORKSPACE="+r.workspace,
		"RUNNER_TEMP="+r.temp, "GITHUB_OUTPUT="+filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(temp, "summary"))
	bash.Env = append(bash.Env, r.env...)
	for name, value := range step.Env {
		bash.Env = append(bash.Env, name+"="+r.expand(value))
	}
	log, err := bash.CombinedOutput()
	if err != nil {
		run.failedStep = step.Name
	}
	run.log += string(log)
	run.summary += readText(r.t, filepath.Join(temp, "summary"))
	for line := range strings.Lines(readText(r.t, filepath.Join(temp, "output"))) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		r.context["steps."+step.ID+".outputs."+name] = value
	}
}

var (
	expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)
	comparison = regexp.MustCompile(`^([\w.-]+) ([=!])= '(\w*)'$`)
)

// expand knows the expressions that the action uses: names, joined by "||".
func (r *runner) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(whole string) string {
		for name := range strings.SplitSeq(expression.FindStringSubmatch(whole)[1], " || ") {
			if value := r.context[name]; value != "" {
				return value
			}
		}
		return ""
	})
}

func (r *runner) holds(condition string) bool {
	if condition == "" {
		return true
	}
	sides := comparison.FindStringSubmatch(condition)
	if sides == nil {
		r.t.Fatalf("the test's runner cannot evaluate %q", condition)
	}
	return strings.EqualFold(r.context[sides[1]], sides[3]) == (sides[2] == "=")
}
