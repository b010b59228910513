// Package library holds the library to what its guide says, from the outside.
package library

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// runGo builds as the harness does, so that both use the same compiled packages.
func runGo(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("go", args...)
	command.Dir, command.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=")
	exit := harness.Run(t, command)
	require.Zero(t, exit.Status, "go %v:\n%s%s", args, exit.Stdout, exit.Stderr)
	return exit.Stdout
}
