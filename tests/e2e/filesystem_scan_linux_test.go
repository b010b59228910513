package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

type scannedPath struct {
	Path      string
	SizeBytes int64 `json:"size_bytes"`
	DiskBytes int64 `json:"disk_bytes"`
}

type scanReport struct {
	Root               string
	Notes              []string
	ScannedFiles       int           `json:"scanned_files"`
	TotalBytes         int64         `json:"total_bytes"`
	DiskBytes          int64         `json:"disk_bytes"`
	LargestFiles       []scannedPath `json:"largest_files"`
	LargestDirectories []scannedPath `json:"largest_directories"`
}

func scanOf(t *testing.T, server *harness.Session, arguments string) scanReport {
	t.Helper()
	return harness.Call[scanReport](t, server, "analyze_file_distribution", arguments)
}

func writeFiles(t *testing.T, top string, contents map[string]string) string {
	t.Helper()
	for name, content := range contents {
		path := filepath.Join(top, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return top
}

// filesTruth runs the program that a figure is compared with.
func filesTruth(t *testing.T, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), "LC_ALL=C")
	exit := harness.Run(t, command)
	require.Zero(t, exit.Status, exit.Stderr)
	return exit.Stdout
}

func duOf(t *testing.T, path string) int64 {
	t.Helper()
	bytes, err := strconv.ParseInt(strings.Fields(filesTruth(t, "du", "-sxB1", path))[0], 10, 64)
	require.NoError(t, err)
	return bytes
}

func TestScanAgreesWithDu(t *testing.T) {
	t.Parallel()
	const mebibyte, sparseBytes = 1 << 20, 10 << 30
	contents, smallBytes := map[string]string{"linked/data": strings.Repeat("x", mebibyte), "vm/sparse.img": "x"}, 0
	for i := range 700 {
		contents[fmt.Sprintf("small/%d/%d/%d.txt", i%7, i%5, i)] = strings.Repeat("x", i*10)
		smallBytes += i * 10
	}
	top := writeFiles(t, t.TempDir(), contents)
	for i := range 4 {
		require.NoError(t, os.Link(top+"/linked/data", fmt.Sprint(top, "/linked/", i)))
	}
	require.NoError(t, os.Truncate(top+"/vm/sparse.img", sparseBytes))
	require.NoError(t, os.Symlink(strings.Repeat("long/", 100), top+"/link"))
	require.NoError(t, unix.Mkfifo(top+"/fifo", 0o644))

	report := scanOf(t, harness.Start(t, "--allowed-root", top), `{"top_n": 6}`)
	assert.Equal(t, 706, report.ScannedFiles)
	assert.EqualValues(t, sparseBytes+mebibyte+smallBytes, report.TotalBytes)
	assert.Equal(t, duOf(t, top), report.DiskBytes)
	assert.Equal(t, scannedPath{"vm/sparse.img", sparseBytes, duOf(t, top+"/vm/sparse.img")}, report.LargestFiles[0])
	require.Len(t, report.LargestDirectories, 6)
	for _, row := range report.LargestDirectories {
		assert.Equal(t, duOf(t, filepath.Join(top, row.Path)), row.DiskBytes, row.Path)
	}
}

func TestAScanStaysOnItsFileSystem(t *testing.T) {
	t.Parallel()
	harness.Isolate(t, func(t *testing.T) {
		top := writeFiles(t, t.TempDir(), map[string]string{"here": "1"})
		writeFiles(t, mountOn(t, top+"/mnt/other", "tmpfs", "tmpfs", 0, ""), map[string]string{"there": "22"})
		mountOn(t, top+"/proc", "proc", "proc", 0, "")
		server := harness.Start(t, "--allowed-root", "/")

		staying := scanOf(t, server, fmt.Sprintf(`{"path": %q}`, top))
		assert.EqualValues(t, 1, staying.TotalBytes)
		assert.Equal(t, duOf(t, top), staying.DiskBytes)
		assert.Contains(t, staying.Notes[0], "other mounts: mnt/other and proc.")

		crossing := scanOf(t, server, fmt.Sprintf(`{"path": %q, "cross_mounts": true}`, top))
		assert.EqualValues(t, 3, crossing.TotalBytes)
		assert.Contains(t, crossing.Notes[0], "take no space: proc.")

		whole := scanOf(t, server, `{"path": "/", "max_depth": 0}`)
		assert.Equal(t, "/", whole.Root)
		assert.Regexp(t, `other mounts: [^\n]*proc`, strings.Join(whole.Notes, "\n"))
	})
}

func TestAnOrdinaryUserIsToldWhatCouldNotBeScanned(t *testing.T) {
	t.Parallel()
	top := writeFiles(t, t.TempDir(), map[string]string{"closed/hidden": "333", "open/seen": "1"})
	command := harness.AsNobody(t, harness.Command(t, "--allowed-root", top))
	require.NoError(t, os.Chmod(filepath.Dir(top), 0o711)) // it may be passed through, not listed
	require.NoError(t, os.Chmod(top+"/closed", 0o700))
	server := harness.Connect(t, command, nil)

	report := scanOf(t, server, `{}`)
	assert.EqualValues(t, 1, report.TotalBytes)
	assert.Equal(t, []string{"1 path could not be read, so the totals lack what is in them: closed."}, report.Notes)
	assert.Contains(t, server.Refusal(t, "analyze_file_distribution", `{"path": "closed"}`), "permission denied")
}

func TestRootsAndEscapedPaths(t *testing.T) {
	t.Parallel()
	top := writeFiles(t, t.TempDir(), map[string]string{"proj/caf\xe9\n/a\\b": "22", "proj/by\\x2did/c": "1", "proj-old/secret": "333"})
	require.NoError(t, os.Symlink("../proj-old", top+"/proj/out"))
	command := harness.Command(t)
	command.Dir = top + "/proj"
	server := harness.Connect(t, command, nil)

	for _, path := range []string{top + "/proj-old", top + "/proj/../missing", "out"} {
		assert.Contains(t, server.Refusal(t, "analyze_file_distribution", fmt.Sprintf(`{"path": %q}`, path)), "the allowed roots are "+top+"/proj ")
	}
	escaped := scanOf(t, server, `{}`).LargestFiles[0].Path
	assert.Equal(t, `caf\xe9\x0a/a\\b`, escaped)
	for path, want := range map[string]string{escaped: "Its size is 2 B", `by\x2did/c`: "Its size is 1 B"} {
		assert.Contains(t, server.Text(t, "monitor_file_metadata", fmt.Sprintf(`{"path": %q, "duration_seconds": 0.1}`, path)), want)
	}
}

func TestAGrowingFileIsSeenToGrow(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	log, err := os.Create(top + "/app.log")
	require.NoError(t, err)
	defer log.Close()
	server := harness.Start(t, "--allowed-root", top)
	keepDoing(t, func() {
		_, _ = log.WriteString("line\n")
		time.Sleep(10 * time.Millisecond)
	})

	history := harness.Call[struct {
		Events []struct{ Event, Cause string }
	}](t, server, "monitor_file_metadata", `{"path": "app.log", "duration_seconds": 1, "interval_seconds": 0.2}`)
	assert.Equal(t, "initial", history.Events[0].Event)
	assert.Contains(t, history.Events, struct{ Event, Cause string }{"changed", "grew"})
}

// keepDoing repeats work until the test ends.
func keepDoing(t *testing.T, work func()) {
	t.Helper()
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for t.Context().Err() == nil {
			work()
		}
	}()
	t.Cleanup(func() { <-stopped })
}
