- id: kval-lint
  name: kval-lint
  description: Check Kubernetes manifests, kustomizations, charts and their values. Builds kval-lint from source.
  entry: kval-lint
  language: golang
  files: (?i)(\.(ya?ml|json|tpl|tf|tofu)|(^|/)Kustomization)$
  # One process, so that each overlay and chart is built once.
  require_serial: true

- id: kval-lint-system
  name: kval-lint
  description: Check Kubernetes manifests, kustomizations, charts and their values. Uses the kval-lint on your PATH.
  entry: kval-lint
  language: system
  files: (?i)(\.(ya?ml|json|tpl|tf|tofu)|(^|/)Kustomization)$
  require_serial: true
