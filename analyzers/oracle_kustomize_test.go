//go:build oracle

package analyzers_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// TestOracleKustomize builds each root with the real kustomize, which must fail
// on the same roots and print the same objects for the others.
func TestOracleKustomize(t *testing.T) {
	if _, err := exec.LookPath("kustomize"); err != nil {
		t.Fatal(err)
	}
	compareBuilds(t, func(dir string) ([]byte, error) {
		var complaint strings.Builder
		command := exec.CommandContext(t.Context(), "kustomize", "build", dir)
		command.Stderr = &complaint
		output, err := command.Output()
		if err != nil {
			return nil, fmt.Errorf("%w: %s", err, &complaint)
		}
		return output, nil
	})
}
