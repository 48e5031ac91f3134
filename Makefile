# Everything but the race detector builds without cgo, as the releases do.
export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
STAMP = -X github.com/kval-lint/kval-lint/driver.version=$(VERSION)
# Linking Kubernetes is slow, so only the packages with such tests are named.
ORACLE_PACKAGES = $(sort $(dir $(shell grep -rl --include='*_test.go' '^//go:build oracle' .)))

.PHONY: build test golden race lint oracle accuracy bench tables dist vscode

build: ## bin/kval-lint
	go build -o bin/kval-lint ./cmd/kval-lint

test: ## unit tests, fixtures and end-to-end scripts; needs only Go
	go test -timeout 30m ./...

golden: ## record the findings of every fixture and the list of rules, after a change that is meant to alter them
	go test -vet=off ./analyzers -run '^TestFindingsInFull$$' -update
	go test -vet=off ./rulesdocs -update

# The other property tests run the same code over the same fixtures, which takes long under the detector.
race: ## the fixtures and end-to-end scripts under the race detector; needs a C compiler
	CGO_ENABLED=1 go test -race -vet=off -timeout 40m -run '^(TestFixtures|TestResultsDependOnNeitherFileOrderNorWorkers|TestScripts)$$' ./analyzers ./driver

# golangci-lint's cache keeps absolute paths. Shared between two checkouts, it
# replays one's findings in the other, where no exclusion matches them.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/golangci-lint
lint: ## needs golangci-lint, actionlint and shellcheck
	go vet -tags oracle ./...
	golangci-lint run ./...
	actionlint
	shellcheck .ci/run .ci/with-apiserver .github/action/*.sh

oracle: ## replay the fixtures against the real tools; see docs/accuracy.md
	.ci/with-apiserver go test -count=1 -p 1 -tags oracle -run '^TestOracle' $(ORACLE_PACKAGES)

accuracy: ## compare verdicts on planted faults with a real server; see docs/accuracy.md
	.ci/with-apiserver go test -count=1 -v -tags oracle -run '^TestAccuracy$$' ./analyzers

bench: ## time whole runs on generated repositories
	go test -run '^$$' -bench . -benchtime 3x -benchmem ./analyzers

tables: ## regenerate the kinds and fields of each Kubernetes version, and of popular projects
	cd internal/kube/api && go run -tags tables ./generate
	cd internal/kube/projects/generate && go run .

dist: ## dist/kval-lint, built as a release is
	go build -trimpath -ldflags '-s -w $(STAMP)' -o dist/kval-lint ./cmd/kval-lint

# It is built in a hidden folder, where the go command does not search node_modules for packages.
vscode: ## dist/kval-lint.vsix, the extension for VS Code; needs Node 20 or later
	mkdir -p dist .tools/vscode
	cp docs/editors/vscode/* .tools/vscode/
	cd .tools/vscode && npm install --no-audit --no-fund && npm run package -- --out "$(CURDIR)/dist/kval-lint.vsix"
