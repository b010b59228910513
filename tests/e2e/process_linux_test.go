package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

type listedProcesses struct {
	Notes     []string
	Processes []struct {
		PID, PPID     int
		Name, Command string
		RSS           float64 `json:"rss_bytes"`
		CPU           float64 `json:"cpu_percent"`
	}
}

func TestProcessListAndDetailsAgreeWithPs(t *testing.T) {
	harness.Isolate(t, func(t *testing.T) {
		subject := harness.Stage(t, "subject", "--password=hunter2")
		for _, source := range processSources {
			session := harness.Start(t, "--source", source)
			row := harness.Call[listedProcesses](t, session, "list_processes", `{"sort_by":"memory","name":"stage","duration_seconds":0}`).Processes[0]
			ps := procpsNumbers(t, "", "ps", "-o", "pid=,ppid=,rss=,nice=", "-p", strconv.Itoa(subject.PID))
			assert.Equal(t, []int{int(ps[0]), int(ps[1])}, []int{row.PID, row.PPID})
			assert.InEpsilon(t, ps[2]*1024, row.RSS, 0.02)
			assert.Contains(t, row.Command, "subject --password=[redacted]")

			details := session.Text(t, "get_process_details", fmt.Sprintf(`{"pid":%d}`, subject.PID))
			for _, want := range []string{`"deleted":true`, `"local_port":` + subject.Said, fmt.Sprintf(`"nice":%v,`, ps[3])} {
				assert.Contains(t, details, want, source)
			}
			assert.Equal(t, source == "procfs", strings.Contains(details, `"size_bytes":1048576`))
			assert.NotContains(t, details, "hunter2")
		}
	})
}

func TestProcessCPUIsCurrentUse(t *testing.T) {
	harness.Isolate(t, func(t *testing.T) {
		spinner := harness.Perform(t, exec.Command("sh", "-c", "echo ready; while :; do :; done"))
		session := harness.Start(t)
		measure := func() float64 {
			return harness.Call[listedProcesses](t, session, "list_processes", `{"name":"sh","duration_seconds":0.5}`).Processes[0].CPU
		}
		assert.InDelta(t, 55, measure(), 53, "a loaded machine grants it only part of a CPU")
		require.NoError(t, syscall.Kill(spinner.PID, syscall.SIGSTOP))
		assert.Less(t, measure(), 3.0)
	})
}

func TestProcessSwitchesCoverEveryThread(t *testing.T) {
	pid := harness.Stage(t, "subject").PID
	kernelCount := func() (sum float64) {
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
		for _, file := range files {
			status, _ := os.ReadFile(file)
			_, rest, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
			n, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
			sum += n
		}
		return sum
	}
	for _, source := range processSources {
		session := harness.Start(t, "--source", source)
		before := kernelCount()
		got := harness.Call[struct{ Samples []map[string]any }](t, session, "monitor_context_switches", fmt.Sprintf(`{"pid":%d,"duration_seconds":0.5}`, pid))
		around := kernelCount() - before
		assert.LessOrEqual(t, got.Samples[0]["voluntary_delta"], around)
		assert.Greater(t, got.Samples[0]["voluntary_delta"], around/4)

		var sum float64
		for _, share := range harness.Call[struct{ Mean map[string]float64 }](t, session, "sample_cpu_time_ratios", `{"duration_seconds":0.2}`).Mean {
			sum += share
		}
		assert.InDelta(t, 1, sum, 1e-9)
	}
}

func TestProcessTreeShowsAZombieUnderItsParent(t *testing.T) {
	child := exec.Command("true")
	require.NoError(t, child.Start())
	defer child.Wait() //nolint:errcheck // it only reaps
	require.Eventually(t, func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", child.Process.Pid))
		return strings.Contains(string(stat), ") Z ")
	}, 10*time.Second, 5*time.Millisecond)
	for _, source := range processSources {
		session := harness.Start(t, "--source", source)
		tree := session.Text(t, "get_process_tree", fmt.Sprintf(`{"root_pid":%d,"max_depth":1}`, os.Getpid()))
		assert.Regexp(t, fmt.Sprintf(`"pid":%d,"name":"true","user":"[^"]+","state":"zombie"`, child.Process.Pid), tree)
		assert.Contains(t, session.Text(t, "get_process_memory", fmt.Sprintf(`{"pid":%d}`, child.Process.Pid)), "is a zombie")
	}
}

func TestProcessViewOfAnOrdinaryUser(t *testing.T) {
	harness.RequireRoot(t)
	harness.Isolate(t, func(t *testing.T) {
		asNobody := func() *harness.Session { return harness.Connect(t, harness.AsNobody(t, harness.Command(t)), nil) }
		session := asNobody()
		assert.Contains(t, session.Refusal(t, "get_process_memory", `{"pid":1}`), "permission denied")
		assert.Contains(t, session.Text(t, "get_process_details", `{"pid":1}`), `"io":null`)

		for _, level := range []string{"hidepid=1", "hidepid=2"} {
			require.NoError(t, syscall.Mount("proc", "/proc", "proc", 0, level))
			session = asNobody()
			list := harness.Call[listedProcesses](t, session, "list_processes", `{"duration_seconds":0}`)
			assert.Equal(t, "oslens", list.Processes[0].Name)
			assert.Contains(t, strings.Join(list.Notes, " "), "partial", level)
			assert.Contains(t, session.Text(t, "get_process_tree", `{}`), `"name":"oslens"`)
		}
	})
}

func TestProcessWhoseCommandLineBlocks(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, "7"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(root, "7", "stat"), []byte("7 (stuck\x1b) D 1\n"), 0o644))
	require.NoError(t, syscall.Mkfifo(filepath.Join(root, "7", "cmdline"), 0o644))
	list := harness.Call[listedProcesses](t, harness.Start(t, "--procfs", root), "list_processes", `{"duration_seconds":0}`)
	assert.Equal(t, `[stuck\x1b]`, list.Processes[0].Command)
}

// The work stops before either tool's second reading, so both see the same CPU
// time whatever share of a CPU the machine grants it.
func TestProcessCPUAgreesWithTop(t *testing.T) {
	if _, err := exec.LookPath("top"); err != nil {
		t.Skip("top is not installed")
	}
	harness.Isolate(t, func(t *testing.T) {
		const seconds = 3
		session := harness.Start(t)
		spinner := harness.Perform(t, exec.Command("sh", "-c", "echo ready; kill -STOP $$; while :; do :; done"))
		top := exec.CommandContext(t.Context(), "top", "-b", "-n", "2", "-d", strconv.Itoa(seconds), "-p", strconv.Itoa(spinner.PID))
		top.Env = []string{"LC_ALL=C", "HOME=" + t.TempDir()}
		screens := &harness.Buffer{}
		top.Stdout = screens
		require.NoError(t, top.Start())
		require.Eventually(t, func() bool { return strings.Contains(screens.String(), "COMMAND") }, 20*time.Second, 5*time.Millisecond)

		time.AfterFunc(time.Second, func() { _ = syscall.Kill(spinner.PID, syscall.SIGCONT) })
		time.AfterFunc(2*time.Second, func() { _ = syscall.Kill(spinner.PID, syscall.SIGSTOP) })
		ours := harness.Call[listedProcesses](t, session, "list_processes", fmt.Sprintf(`{"name":"sh","duration_seconds":%d}`, seconds)).Processes[0]
		require.NoError(t, top.Wait())

		lastRow := strings.Fields(screens.String()[strings.LastIndex(screens.String(), "COMMAND")+len("COMMAND"):])
		const cpuColumn = 8
		theirs, err := strconv.ParseFloat(lastRow[cpuColumn], 64)
		require.NoError(t, err)
		require.Positive(t, theirs)
		assert.Equal(t, spinner.PID, ours.PID)
		assert.InDelta(t, theirs, ours.CPU, 0.5+theirs/10)
	})
}
