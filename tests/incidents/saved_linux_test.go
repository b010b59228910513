package incidents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

// A machine that is out of memory cannot be staged on the one that runs the tests.
func TestASavedMachineOutOfMemory(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"stat":            "cpu  900 0 100 9000 0 0 0 0 0 0\ncpu0 900 0 100 9000 0 0 0 0 0 0\nbtime 1700000000\n",
		"meminfo":         "MemTotal: 4000000 kB\nMemFree: 50000 kB\nMemAvailable: 80000 kB\n",
		"pressure/memory": "some avg10=42.00 avg60=30.00 avg300=9.00 total=90000000\n",
	}
	process := func(pid int, name, state string, kilobytes int) {
		files[fmt.Sprint(pid, "/stat")] = fmt.Sprintf("%d (%s) %s 1 0 0 0 0 0 0 0 0 0 500 100 0 0 20 0 1 0 700 0 0%s\n", pid, name, state, strings.Repeat(" 0", 28))
		files[fmt.Sprint(pid, "/status")] = fmt.Sprintf("Name:\t%s\nVmSize:\t%d kB\nVmRSS:\t%[2]d kB\n", name, kilobytes)
	}
	process(1, "init", "S", 9000)
	process(40, "java", "R", 3500000)
	process(41, "rsync", "D", 9000)
	root := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	require.NoError(t, unix.Mkfifo(filepath.Join(root, "41/cmdline"), 0o600), "a command line whose read blocks")
	server := harness.Start(t, "--procfs", root, "--sysfs", t.TempDir())

	d := diagnose(t, server, `{"duration_seconds":1}`)
	assert.Len(t, d.Findings, 2, d.text)
	assert.Equal(t, 42.0, incident(t, server, d, "memory_pressure", 40).figure(t, "stalled_percent"))
	assert.Equal(t, "rsync", incident(t, server, d, "stuck_process", 41).Name)
	assert.Contains(t, d.reasonFor("cpu_hog"), "saved copy")
}
