version: "2"
run:
  build-tags: [oracle, tables]
  timeout: 40m # the first run analyses all of Kubernetes
linters:
  enable:
    - bodyclose
    - depguard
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
    depguard:
      # Each group imports only those before it; docs/architecture.md has the order.
      rules:
        ground:
          files: ["**/internal/ground/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kval-lint/kval-lint/}]
          allow:
            - github.com/kval-lint/kval-lint/internal/ground
            - github.com/kval-lint/kval-lint/rulesdocs
        input:
          files: ["**/internal/input/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kval-lint/kval-lint/}]
          allow:
            - github.com/kval-lint/kval-lint/internal/ground
            - github.com/kval-lint/kval-lint/internal/input
        kube:
          files: ["**/internal/kube/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kval-lint/kval-lint/}]
          allow:
            - github.com/kval-lint/kval-lint/internal/ground
            - github.com/kval-lint/kval-lint/internal/input
            - github.com/kval-lint/kval-lint/internal/kube
        build:
          files: ["**/internal/build/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kval-lint/kval-lint/}]
          allow:
            - github.com/kval-lint/kval-lint/internal/ground
            - github.com/kval-lint/kval-lint/internal/input
            - github.com/kval-lint/kval-lint/internal/kube
            - github.com/kval-lint/kval-lint/internal/build
        deploy:
          files: ["**/internal/deploy/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kval-lint/kval-lint/}]
          allow:
            - github.com/kval-lint/kval-lint/internal/ground
            - github.com/kval-lint/kval-lint/internal/input
            - github.com/kval-lint/kval-lint/internal/kube
            - github.com/kval-lint/kval-lint/internal/build
            - github.com/kval-lint/kval-lint/internal/deploy
        scope:
          files: ["**/internal/scope/**", "**/internal/change/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kval-lint/kval-lint/}]
          allow:
            - github.com/kval-lint/kval-lint/internal/ground
            - github.com/kval-lint/kval-lint/internal/input
            - github.com/kval-lint/kval-lint/internal/kube
            - github.com/kval-lint/kval-lint/internal/build
            - github.com/kval-lint/kval-lint/internal/deploy
            - github.com/kval-lint/kval-lint/internal/change
            - github.com/kval-lint/kval-lint/internal/scope
        engine:
          files: ["**/internal/engine/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kval-lint/kval-lint/}]
          allow:
            - github.com/kval-lint/kval-lint/internal/ground
            - github.com/kval-lint/kval-lint/internal/input
            - github.com/kval-lint/kval-lint/internal/kube
            - github.com/kval-lint/kval-lint/internal/build
            - github.com/kval-lint/kval-lint/internal/deploy
            - github.com/kval-lint/kval-lint/internal/change
            - github.com/kval-lint/kval-lint/internal/scope
            - github.com/kval-lint/kval-lint/internal/engine
        findings:
          files: ["**/internal/findings/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kval-lint/kval-lint/}]
          allow:
            - github.com/kval-lint/kval-lint/internal/ground
            - github.com/kval-lint/kval-lint/internal/input
            - github.com/kval-lint/kval-lint/internal/findings
            - github.com/kval-lint/kval-lint/internal/kube/api
            - github.com/kval-lint/kval-lint/internal/kube/projects
            - github.com/kval-lint/kval-lint/internal/build/catalog
            - github.com/kval-lint/kval-lint/internal/build/jsonschema
            - github.com/kval-lint/kval-lint/rulesdocs
            - github.com/kval-lint/kval-lint/sarif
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
