- id: kval-lint
  name: kval-lint
  description: Check Kubernetes manifests, kustomizations, charts and their values. Builds kval-lint from source.
  entry: kval-lint --with-deleted
  language: golang
  files: (?i)(\.(ya?ml|json|tpl|tf|tofu)|(^|/)Kustomization)$
  # pre-commit names no deleted file, so a commit that only deletes would pass unchecked.
  always_run: true
  # One process, so that each overlay and chart is built once.
  require_serial: true

- id: kval-lint-system
  name: kval-lint
  description: Check Kubernetes manifests, kustomizations, charts and their values. Uses the kval-lint on your PATH.
  entry: kval-lint --with-deleted
  language: system
  files: (?i)(\.(ya?ml|json|tpl|tf|tofu)|(^|/)Kustomization)$
  always_run: true
  require_serial: true
