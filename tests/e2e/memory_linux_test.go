package e2e

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

var processSources = []string{"procfs", "gopsutil"}

// procpsNumbers runs one of the usual tools, and returns the numbers on the last line that starts with prefix.
func procpsNumbers(t *testing.T, prefix string, command ...string) (numbers []float64) {
	t.Helper()
	if _, err := exec.LookPath(command[0]); err != nil {
		t.Skipf("%s is not installed", command[0])
	}
	run := exec.CommandContext(t.Context(), command[0], command[1:]...)
	run.Env = []string{"LC_ALL=C"}
	output, err := run.Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(output)) {
		if strings.HasPrefix(line, prefix) {
			numbers = nil
			for field := range strings.FieldsSeq(line) {
				if n, err := strconv.ParseFloat(field, 64); err == nil {
					numbers = append(numbers, n)
				}
			}
		}
	}
	return numbers
}

func TestMemoryAgreesWithFree(t *testing.T) {
	for _, source := range processSources {
		session := harness.Start(t, "--source", source)
		got := harness.Call[struct{ Memory, Swap map[string]float64 }](t, session, "get_memory_info", "{}")
		free := procpsNumbers(t, "Mem:", "free", "-b")
		assert.Equal(t, free[0], got.Memory["total_bytes"])
		assert.InDelta(t, free[5], got.Memory["available_bytes"], free[0]/5, "other work goes on meanwhile")
		assert.Equal(t, free[0], got.Memory["used_bytes"]+got.Memory["available_bytes"])
		assert.Equal(t, procpsNumbers(t, "Swap:", "free", "-b")[0], got.Swap["total_bytes"])
	}
}

func TestProcessMemoryAgreesWithPmap(t *testing.T) {
	pid := harness.Stage(t, "subject").PID
	for _, source := range processSources {
		session := harness.Start(t, "--source", source)
		got := harness.Call[struct {
			RSS      float64 `json:"rss_bytes"`
			Mappings []struct {
				Path string
				RSS  float64 `json:"rss_bytes"`
			}
		}](t, session, "get_process_memory", fmt.Sprintf(`{"pid":%d}`, pid))
		assert.InEpsilon(t, procpsNumbers(t, "total", "pmap", "-x", strconv.Itoa(pid))[1]*1024, got.RSS, 0.05)
		assert.Equal(t, "[anon]", got.Mappings[0].Path)
		assert.InEpsilon(t, 64<<20, got.Mappings[0].RSS, 0.15)

		trend := harness.Call[struct{ Trend string }](t, session, "sample_memory_trend", fmt.Sprintf(`{"pid":%d,"duration_seconds":0.2}`, pid))
		assert.Equal(t, "stable", trend.Trend)
		assert.Contains(t, session.Refusal(t, "get_process_memory", `{"pid":99999999}`), "no such process")
	}
}
