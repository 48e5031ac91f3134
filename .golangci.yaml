version: "2"
run:
  build-tags: [oracle, tables]
  timeout: 40m # the first run analyses all of Kubernetes
linters:
  enable:
    - bodyclose
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(openapi\..*|resid\.(NewGvk|GvkFrom.*|From.*|NewResIdKindOnly)|resource\.Resource\.(GetGvk|CurId|OrgId|PrevIds))$
          pkg: ^sigs\.k8s\.io/kustomize/
          msg: this reads kyaml's process-wide schema; use internal/build/kustomize/runner
  exclusions:
    rules:
      - path: ^internal/build/kustomize/runner/(schema|schema_test|turns)\.go$
        linters: [forbidigo]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
