package prove_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/engine"
)

var marked = regexp.MustCompile(`«([^|]*)\|([^»]*)»`)

// sound is a repository without a fault. ‹key› may be misspelt, and a fault may be
// planted in «faulty|right» text. So it may in ⟦faulty|right⟧, whose repair does harm.
const sound = `-- plain/web.yaml --
apiVersion: «batch/v1beta1|batch/v1»
kind: CronJob
metadata:
  name: web
  ‹labels›: {version: «1.10|"1.10"»}
spec:
  schedule: "0 * * * *"
  ‹suspend›: «"true"|true»
  ‹concurrencyPolicy›: «forbid|Forbid»
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: web
              image: web
              ‹command›: [sleep, «5|"5"»]
-- base/kustomization.yaml --
resources: [web.yaml]
-- base/web.yaml --
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ‹selector›: {app: web}
  ports: [{port: «"80"|80», ‹protocol›: «tcp|TCP»}]
-- prod/kustomization.yaml --
resources: [../base]
«namePrefx|namePrefix»: prod-
patches:
  - patch: |
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec:
        ‹sessionAffinity›: «clientIP|ClientIP»
-- chart/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- chart/values.yaml --
maxReplicas: 10
config:
  port: «8080|"8080"»
  debug: ⟦false|""⟧
context:
  runAsUser: ⟦"1000000"|1000⟧
  ‹runAsNonRoot›: «"true"|true»
-- chart/values-prod.yaml --
⟦minReplicas|maxReplicas⟧: 2
-- chart/values-test.yaml --
‹maxReplicas›: 3
-- chart/templates/all.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  {{- toYaml .Values.config | nindent 2 }}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  ‹hostname›: web
  {{- if .Values.config.debug }}
  hostPID: true
  {{- end }}
  containers:
    - name: web
      image: web
      args: ["--uid={{ .Values.context.runAsUser }}", "--most={{ .Values.maxReplicas }}"]
      securityContext: {{- toYaml .Values.context | nindent 8 }}
`

var site = regexp.MustCompile(`‹(.*?)›|«(.*?)\|(.*?)»|⟦(.*?)\|(.*?)⟧`)

// slip mistypes a key inside its first word.
func slip(random *rand.Rand, key string) string {
	switch at := 1 + random.IntN(2); random.IntN(4) {
	case 0:
		return key[:at] + key[at+1:]
	case 1:
		return key[:at+1] + key[at:]
	case 2:
		return key[:at-1] + key[at:at+1] + key[at-1:at] + key[at+1:]
	}
	return strings.ToUpper(key[:1]) + key[1:]
}

// plant returns the repository with faults, and as it must be once it is repaired.
func plant(random *rand.Rand) (faulty, want string) {
	done, isMoved := 0, false
	for i, at := range site.FindAllStringIndex(sound, -1) {
		parts := site.FindStringSubmatch(sound[at[0]:at[1]])
		right := parts[1] + parts[3] + parts[5]
		written, repaired := right, right
		// An API is moved only in an object that has no other fault.
		if (!isMoved || at[0] > strings.Index(sound, "-- base/")) && random.IntN(3) == 0 {
			switch isMoved = isMoved || i == 0; {
			case parts[1] != "":
				written = slip(random, right)
			case parts[2] != "":
				written = parts[2]
			default:
				written, repaired = parts[4], parts[4]
			}
		}
		faulty, want, done = faulty+sound[done:at[0]]+written, want+sound[done:at[0]]+repaired, at[1]
	}
	return faulty + sound[done:], want + sound[done:]
}

func TestPlantedFaultsAreRepairedUnlessThatDoesHarm(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			faulty, want := plant(rand.New(rand.NewPCG(seed, 0)))
			// A misspelt key hides the fault in its value, so that takes a second round.
			once, _ := repaired(t, engine.Options{FS: filesOf(faulty)})
			twice, _ := repaired(t, engine.Options{FS: once})
			wantFiles(t, twice, filesOf(want))
		})
	}
}
