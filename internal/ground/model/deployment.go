package model

import "github.com/kval-lint/kval-lint/internal/ground/source"

// A Deployment says who applies a unit, where, how and why.
type Deployment struct {
	// ID is the same from run to run, and differs between the units of a run.
	ID string
	// Deployer is empty for what nothing in the repository deploys.
	Deployer Deployer
	// Owner is the object that asks for the unit, and Parent is what applies that
	// object. Both are nil for a unit that a file asks for.
	Owner  *Object
	Parent *Deployment
	// At is the user's line that asks for the unit. It takes the findings that have
	// no better place.
	At source.Origin
	// Cluster names the units that one root deploys to one place.
	Cluster string
	// Namespace is given to the objects that name none. It is empty if there is no
	// such default, or if it is not known.
	Namespace string
	Apply     Apply
	Purpose   Purpose
	// SecretLines are those that the deployer's own files mark as secret.
	SecretLines []source.Span
}

// A Deployer is the name of a tool that applies units.
type Deployer string

// The deployers.
const (
	ArgoCD    Deployer = "Argo CD"
	Flux      Deployer = "Flux"
	Terraform Deployer = "Terraform"
	Helmfile  Deployer = "Helmfile"
)

// Apply is how a deployer sends objects to the server. The zero value is
// "kubectl create".
type Apply struct {
	Method Method
	// Release is set when Helm installs the objects, and so runs their hooks.
	Release bool
	// Force is set when an object that cannot be updated is deleted and made again.
	Force bool
	// Prune is set when an object that leaves the unit is deleted.
	Prune bool
}

// String names the method, or Helm where the choice is left to it.
func (a Apply) String() string {
	if a.Release && a.Method == Create {
		return "helm install"
	}
	return a.Method.String()
}

// A Method is a way to send an object to the server.
type Method int

// The methods.
const (
	Create Method = iota
	ClientSide
	ServerSide
)

// String names the method as the manual does.
func (m Method) String() string {
	return [...]string{"create", "client-side apply", "server-side apply"}[m]
}

// A Purpose says whether a unit is meant to be applied as it stands, which is
// what makes a fault in it an error.
type Purpose struct {
	Use Use
	// Evidence completes "because ...". It is empty when nothing speaks either way.
	Evidence string
}

// A Use is one of the answers that a Purpose can give.
type Use int

// The uses.
const (
	// Standalone is a manifest, root or chart with no sign to the contrary.
	Standalone Use = iota
	// Deployed is what a deployer in the repository names.
	Deployed
	// Possible is deployed with values that a run may replace. Its errors are warnings.
	Possible
	// NotApplied is an archive, a skeleton or a test's manifest. Its errors are warnings.
	NotApplied
	// Fixture is text that is compared with, or meant to be refused. Its errors are notes.
	Fixture
	// SwitchedOff is a patch that no build uses.
	SwitchedOff
)

// String names the use as the manual does.
func (u Use) String() string {
	return [...]string{"standalone", "deployed", "possible", "not applied", "fixture", "switched off"}[u]
}

// IsApplied reports whether such a unit is meant to reach a cluster.
func (u Use) IsApplied() bool { return u < NotApplied }

// A HelmMajor is the major version of the Helm that installs a release.
type HelmMajor int

// The versions.
const (
	Helm4 HelmMajor = iota
	Helm3
	// EitherHelm is for a deployer that may link either. Only what both refuse is an error.
	EitherHelm
)
