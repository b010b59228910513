// Package contract holds both platform adapters to what the ports of core/host promise, on the machine that runs the tests.
package contract

import (
	"errors"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/gopsutil"
	"oslens.invalid/oslens.git/infrastructure/procfs"
)

func onEachAdapter(t *testing.T, test func(t *testing.T, machine host.Machine)) {
	t.Helper()
	t.Run("gopsutil", func(t *testing.T) { test(t, gopsutil.New()) })
	if runtime.GOOS == "linux" {
		t.Run("procfs", func(t *testing.T) { test(t, procfs.New("/proc", "/sys")) })
	}
}

// requireOrSkipUnsupported accepts the one failure that a port may have on a sound machine.
func requireOrSkipUnsupported(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	require.NoError(t, err)
}
