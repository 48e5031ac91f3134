package secret_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func TestIsName(t *testing.T) {
	for want, names := range map[bool]string{
		true: `password DB_PASSWORD_PROD MYSQL_PWD DB_PASS clientSecret SECRET_KEY_BASE license-key apiKey APIKEY PGPASSWORD
			CREATE_USER_PASSWORD passwordHash db.password --token connectionString AWS_SECRET_ACCESS_KEY secretKey password2`,
		false: `secretName existingSecret automountServiceAccountToken BYPASS_PORT imagePullSecrets secretKeyRef secretTemplate
			TOKEN_FILE passwordKey usePassword tokenExpirationSeconds passthrough key topologyKey secretGenerator`,
	} {
		for name := range strings.FieldsSeq(names) {
			if secret.IsName(name) != want {
				t.Errorf("IsName(%q) is not %t", name, want)
			}
		}
	}
}

// Just the lines with "hunter" on them are secret.
func TestInLine(t *testing.T) {
	for _, text := range []string{
		"env:\n- name: DB_PASSWORD\n  value: @hunter\n- name: PORT\n  value: 80",
		"env:\n- value: hunter\n  name: DB_PASSWORD\n- value: 80\n  name: PORT",
		"env:\n- name: PORT\n  value: 80\n- name: API_TOKEN\n  valueFrom:\n    secretKeyRef: {name: a, key: password}",
		"- name: TOKEN\n  value: |\n    hunter\n\n    a: hunter\n- name: A",
		"- {name: DB_PASSWORD, value: hunter}\n- {name: PORT, value: 80}",
		"{\n \"name\": \"DB_PASSWORD\",\n \"value\": \"hunter\"\n},\n{\n \"value\": \"80\"",
		"password: >-\n  hunter\nport: 80\ntoken:\n  hunter\nsecret:\n  secretName: a",
		"DB_PASSWORD:\n  value: hunter\nPORT:\n  value: 80",
		"PORT=80\nAPI_TOKEN hunter\nexport DB_PASS='hunter'\nA=b",
		"args:\n- --password\n- hunter\n- --token=hunter\n- --port\n- 80",
		"set {\n  name = \"db.password\"\n  value = \"hunter\"\n}\nset {\n  value = 1\n}",
		"a: postgres://u:hunter@db\nb: https://hunter@host\nc: ssh://git@host\nd: https://host?sig=hunter\ne: https://host?ref=v1",
		"password: {{ .Values.password }}\ntoken: ${TOKEN}\nsecret: true\n\"password\": {\"type\": \"string\"}",
		"key: |\n  -----BEGIN PRIVATE KEY-----\n  hunter\n  -----END PRIVATE KEY-----\na: b",
		"volumes:\n- name: db-secret\n  mountPath: /a\ndescription: the\n  password is read from a file",
		"- name: Authorization\n  value: Bearer hunter2abc\n- about: Basic authentication.\n- value: Bearer ${TOKEN}",
		"{{- $password := include \"db.password\" . }}\n{{- $password := \"hunter\" }}\n{{- $token := include \"a\" . | default \"hunter\" }}",
		"export DB_PASSWORD=\"$(cat /run/db)\"\nexport TOKEN=$(< /run/token)\nexport TOKEN=$(echo hunter)",
		"- secretKey: a\n  remoteRef: {key: b}\n- secretKey: hunter\n- remoteRef:\n    key: b\n  secretKey: a\n- id: a\n  secretKey: hunter",
		"a: https://hooks.slack.com/services/T0/B0/hunter\nb: https://hooks.slack.com/services/${HOOK}\nc: https://discord.com/api/webhooks/12/hunter",
		"{\"auth\": \"Ym9iOnMzY3JldA==\"} # hunter\nauth: none\nauth: disabled\n_auth=Ym9iOnMzY3JldA== # hunter",
		"<user>a</user>\n<password>hunter</password>\n<token>${TOKEN}</token>",
		"kind: ConfigMap\n---\nkind: Secret # hunter\ndata: [hunter\n---\nkind: Pod",
	} {
		file := source.NewFile("a.yaml", []byte(text))
		for line := 1; line <= file.LineCount(); line++ {
			if got := secret.InLine(file, line); got != strings.Contains(file.Line(line), "hunter") {
				t.Errorf("line %d is secret: %t\n%s", line, got, text)
			}
		}
	}
}

func document(text string) *source.Document {
	return source.Parse(source.NewFile("a.yaml", []byte(text)))[0]
}

func TestMask(t *testing.T) {
	for text, want := range map[string]string{
		"{kind: Secret, metadata: {name: a}, type: Opaque, data: {a: hunter, 'b:hunter': ''}}":      `{"data":{"a":"***","b:***":""},"kind":"Secret","metadata":{"name":"a"},"type":"Opaque"}`,
		"{items: [{kind: Secret, metadata: {}, stringData: {a: 1}}], ref: {kind: Secret, name: a}}": `{"items":[{"kind":"Secret","metadata":{},"stringData":{"a":"***"}}],"ref":{"kind":"Secret","name":"a"}}`,
		"env: [{name: DB_PASSWORD, value: hunter}, {name: PORT, value: a}]":                         `{"env":[{"name":"DB_PASSWORD","value":"***"},{"name":"PORT","value":"a"}]}`,
		"args: [--token, hunter, --token=hunter, 'db://u:hunter@host']":                             `{"args":["--token","***","--token=***","db://u:***@host"]}`,
		"data: {app.ini: \"port = 80\\npassword = hunter\\n\"}":                                     `{"data":{"app.ini":"port = 80\npassword = ***\n"}}`,
		"a: [{secretKey: a, remoteRef: {}}, {secretKey: hunter}, Bearer hunter2abc]":                `{"a":[{"remoteRef":{},"secretKey":"a"},{"secretKey":"***"},"Bearer ***"]}`,
		"{secret: {secretName: a}, token: true}":                                                    `{"secret":{"secretName":"a"},"token":true}`,
	} {
		data := document(text).Fields()
		before, _ := json.Marshal(data)
		if got, _ := json.Marshal(secret.Mask(data)); string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
		if after, _ := json.Marshal(data); string(after) != string(before) {
			t.Errorf("%s: Mask changed its argument", text)
		}
	}
}

func TestMaskHidesWebhooksAndRegistryLogins(t *testing.T) {
	data := document(`{a: 'url: https://hooks.slack.com/services/T0/B0/hunter', auth: Ym9iOnMzY3JldA==, b: '{"auth":"Ym9iOnMzY3JldA=="}', c: {auth: ldap}}`).Fields()
	const want = `{"a":"url: https://hooks.slack.com/services/***","auth":"***","b":"{\"auth\":\"***\"}","c":{"auth":"ldap"}}`
	if got, _ := json.Marshal(secret.Mask(data)); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestGateMasksSecretsAndNothingElse(t *testing.T) {
	doc := document("kind: Secret\nmetadata:\n  name: postgres\ndata:\n  a: aHVudGVyMg==\nstringData:\n  user: postgres\n  pin: 80\n" +
		"  password: password\n  long: " + strings.Repeat("hunter3-", 20) + "\n  text: \"hunter\\\"4\\nhunter5\"\n")
	gate := secret.NewGate([]secret.Object{{Data: doc.Data, Origin: doc}})
	for _, test := range []struct {
		line       int
		text, want string
	}{
		{3, `aHVudGVyMg== is hunter2, HUNTER2 or "x-hunter2"`, `*** is ***, *** or "x-***"`},
		{3, `Secret "postgres" has 80 of "password"`, `Secret "postgres" has 80 of "password"`},
		{3, `"` + strings.Repeat("hunter3-", 10) + `..."`, `"***..."`},
		{3, `"hunter\"4\nhunter5" ends in hunter5`, `"***" ends in ***`},
		{3, "Ym9iOmh1bnRlcjI= is not Ym9iOm5vdGhpbmc=", "*** is not Ym9iOm5vdGhpbmc="},
		{3, "cannot read https://me:hunter6@host/a", "cannot read https://me:***@host/a"},
		{8, `"pin" must be a string, but 80 is a number, like 8080`, `"pin" must be a string, but *** is a number, like 8080`},
		{9, `"password" is weak`, `"password" is weak`},
		{10, `alias "hunter3" names no anchor`, `alias "***" names no anchor`},
	} {
		if got := gate.Scrub(test.text, doc.File.LineSpan(test.line)); got != test.want {
			t.Errorf("line %d:\n got %s\nwant %s", test.line, got, test.want)
		}
	}
}

func TestAddress(t *testing.T) {
	for text, want := range map[string]string{
		"https://ci:hunter2@host/charts":             "https://host/charts",
		"https://hunter2@host:8443/a":                "https://host:8443/a",
		"https://ci:hunter@2@host/a":                 "https://host/a",
		"https://ci:hunter/2@host/a":                 "https://host/a",
		"https://host/a?private_token=hunter2&ref=1": "https://host/a?private_token=...&ref=1",
		`get "https://a:b@one/" or https://c:d@two`:  `get "https://one/" or https://two`,
		"oci://host:5000/web@sha256:ab":              "oci://host:5000/web@sha256:ab",
		"oci://[::1]:5000/web@sha256:ab":             "oci://[::1]:5000/web@sha256:ab",
		"git@host:team/repo.git":                     "git@host:team/repo.git",
	} {
		if got := secret.Address(text); got != want {
			t.Errorf("Address(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestGateMasksWhatReachesAnObjectFromASecret(t *testing.T) {
	doc := document("kind: ConfigMap\nmetadata: {name: app}\ndata: {copy: a-hunter2, made: RETNUH, port: 80, token: 5}\n")
	object := secret.Object{Data: doc.Data, Origin: source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		location := doc.Locate(path, part)
		location.Secret = path.Key() == "made" || path.Key() == "name"
		return location
	})}
	gate := secret.NewGate([]secret.Object{object}, secret.Known{Values: []secret.Value{{Data: "hunter2"}}})
	const want = `{"data":{"copy":"a-***","made":"***","port":80,"token":"***"},"kind":"ConfigMap","metadata":{"name":"app"}}`
	if got, _ := json.Marshal(gate.Mask(object)); string(got) != want {
		t.Errorf("got %s", got)
	}
	for key, want := range map[string]bool{"copy": true, "made": true, "token": true, "port": false} {
		if gate.IsField(object, source.Path{"data", key}) != want {
			t.Errorf("IsField(%s) is not %t", key, want)
		}
	}
	if got := gate.Scrub(`"RETNUH" is no port of "app"`, source.Span{}); got != `"***" is no port of "app"` {
		t.Errorf("got %s", got)
	}
}
