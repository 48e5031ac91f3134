// Command kval-lint finds what the API server, kustomize, Helm, Argo CD, Flux
// or Terraform would reject or silently ignore in a repository.
package main

import (
	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/driver"
)

func main() { driver.Main(analyzers.All()...) }
