package admit

import (
	"regexp"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/version"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A Program is the compiled CEL of a ValidatingAdmissionPolicy. It is safe for concurrent use.
type Program struct {
	spec     *registration.ValidatingAdmissionPolicySpec
	compiler *plugincel.CompositedCompiler
	// messages has an entry, which may be empty, for each validation.
	conditions, validations, messages []plugincel.CompilationResult
	conditionNeeds, validationNeeds   []needs
}

// needs says what an expression reads besides the object and its parameters.
type needs uint8

const (
	needsUser needs = 1 << iota
	needsNamespaceObject
	needsNamespaceName
)

// Compile does what the server does with a stored policy. It returns nil for one that
// does not compile, and so would not be stored.
func Compile(spec *registration.ValidatingAdmissionPolicySpec) *Program {
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(version.MajorMinor(1, api.NewestMinor)))
	if err != nil {
		return nil
	}
	p, failed := &Program{spec: spec, compiler: compiler}, false
	declared := plugincel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: true}
	compile := func(expression plugincel.ExpressionAccessor) plugincel.CompilationResult {
		result := compiler.CompileCELExpression(expression, declared, environment.StoredExpressions)
		failed = failed || result.Error != nil
		return result
	}
	variables := map[string]needs{}
	for _, variable := range spec.Variables {
		result := compiler.CompileAndStoreVariable(&validating.Variable{Name: variable.Name, Expression: variable.Expression}, declared, environment.StoredExpressions)
		variables[variable.Name], failed = needsOf(variable.Expression, variables), failed || result.Error != nil
	}
	for _, condition := range spec.MatchConditions {
		p.conditions = append(p.conditions, compile((*matchconditions.MatchCondition)(&condition)))
		p.conditionNeeds = append(p.conditionNeeds, needsOf(condition.Expression, variables))
	}
	p.messages = make([]plugincel.CompilationResult, len(spec.Validations))
	for i, validation := range spec.Validations {
		p.validations = append(p.validations, compile(&validating.ValidationCondition{Expression: validation.Expression, Message: validation.Message}))
		p.validationNeeds = append(p.validationNeeds, needsOf(validation.Expression, variables))
		// The plain message stands in for one that would name a user.
		if validation.MessageExpression != "" && needsOf(validation.MessageExpression, variables)&needsUser == 0 {
			p.messages[i] = compile(&validating.MessageExpressionCondition{MessageExpression: validation.MessageExpression})
		}
	}
	if failed {
		return nil
	}
	return p
}

// words matches each name in an expression. It takes in the strings, so that their text is passed over.
var words = regexp.MustCompile(`'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|//.*|variables\s*\.\??\s*(\w+)|\w+`)

func needsOf(expression string, variables map[string]needs) (all needs) {
	for _, word := range words.FindAllStringSubmatch(expression, -1) {
		switch word[0] {
		case "authorizer", "userInfo":
			all |= needsUser
		case "namespaceObject":
			all |= needsNamespaceObject
		case "namespace", "__namespace__":
			all |= needsNamespaceName
		default:
			all |= variables[word[1]]
		}
	}
	return all
}
