package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

func TestEachSimulationsExampleRunsAsPrinted(t *testing.T) {
	examples := 0
	for name := range strings.FieldsSeq(harness.Run(t, harness.Command(t, "tools")).Stdout) {
		if !strings.HasPrefix(name, "simulate_") {
			continue
		}
		examples++
		_, line, found := strings.Cut(harness.Run(t, harness.Command(t, "tools", name)).Stdout, "Example\n")
		require.True(t, found, name)
		shell := exec.CommandContext(t.Context(), "sh", "-c", line)
		shell.Env = []string{"PATH=" + filepath.Dir(harness.Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")}
		exit := harness.Run(t, shell)
		assert.Empty(t, exit.Stderr, line)
		assert.Contains(t, exit.Stdout, "Simulated", line)
	}
	assert.GreaterOrEqual(t, examples, 6)
}
