package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

type logPage struct {
	NextCursor string `json:"next_cursor"`
	Entries    []struct{ Time, Level, Message string }
}

func logPageOf(t *testing.T, server *harness.Session, arguments string) (page logPage, messages []string) {
	t.Helper()
	page = harness.Call[logPage](t, server, "read_logs", arguments)
	for _, entry := range page.Entries {
		messages = append(messages, entry.Message)
	}
	return page, messages
}

func TestPagingThroughALogThatIsRotatedMeanwhile(t *testing.T) {
	t.Parallel()
	top := writeFiles(t, t.TempDir(), map[string]string{
		"app.log": "ERROR one token=abcdef123456\r\n" + strings.Repeat("x", 70_000) + "\r\nERROR two\r\nINFO fine\r\nERROR three\r\n",
	})
	server := harness.Start(t, "--readable-root", top)
	page, messages := logPageOf(t, server, `{"path": "app.log", "pattern": "^ERROR", "limit": 1}`)
	assert.Equal(t, []string{"ERROR three"}, messages)

	require.NoError(t, os.Rename(top+"/app.log", top+"/app.log.1"))
	filesTruth(t, "gzip", top+"/app.log.1")
	writeFiles(t, top, map[string]string{"app.log": "ERROR four\n"})

	page, messages = logPageOf(t, server, fmt.Sprintf(`{"path": "app.log", "pattern": "^ERROR", "cursor": %q}`, page.NextCursor))
	assert.Equal(t, []string{"ERROR one token=[redacted]", "ERROR two"}, messages)
	assert.Empty(t, page.NextCursor)
	_, messages = logPageOf(t, server, `{"path": "app.log", "pattern": "three|four"}`)
	assert.Equal(t, []string{"ERROR three", "ERROR four"}, messages)
}

func TestATenGigabyteLogIsReadInLittleMemory(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	log, err := os.Create(top + "/huge.log")
	require.NoError(t, err)
	defer log.Close()
	for offset, text := range map[int64]string{0: "first\n", 10 << 30: "last\n"} {
		_, err = log.WriteAt([]byte(text), offset)
		require.NoError(t, err)
	}
	server := harness.Start(t, "--readable-root", top)

	page, messages := logPageOf(t, server, `{"source": "file", "path": "huge.log"}`)
	assert.Equal(t, []string{"first", "last"}, messages)
	assert.Empty(t, page.NextCursor)
	assert.Less(t, harness.StatusBytes(t, server.PID, "VmHWM"), 64<<20)
}

func TestLogsAreReadOnlyInsideTheReadableRoots(t *testing.T) {
	t.Parallel()
	top := writeFiles(t, t.TempDir(), map[string]string{"logs/app.log": "inside\n", "private": "outside\n"})
	require.NoError(t, os.Symlink("../private", top+"/logs/app.log.1"))
	require.NoError(t, unix.Mkfifo(top+"/logs/fifo", 0o644))

	assert.Contains(t, harness.Start(t, "--allowed-root", top).Refusal(t, "read_logs", `{"path": "logs/app.log"}`), "--readable-root")

	server := harness.Start(t, "--allowed-root", top, "--readable-root", top+"/logs")
	for path, want := range map[string]string{"../private": "outside the roots", "app.log.1": "outside the roots", "fifo": "FIFO", "gone.log": "no such file"} {
		assert.Contains(t, server.Refusal(t, "read_logs", fmt.Sprintf(`{"path": %q}`, path)), want)
	}
	_, messages := logPageOf(t, server, `{"path": "app.log"}`)
	assert.Equal(t, []string{"inside"}, messages)
}

func TestTheKernelLogOfASavedTree(t *testing.T) {
	t.Parallel()
	proc := writeFiles(t, t.TempDir(), map[string]string{
		"stat": "btime 1767225600\n",
		"kmsg": "6,0,0,-;Linux version 6.1\n3,1,90500000,-;Out of memory: Killed process 812 (java)\n",
	})
	page, _ := logPageOf(t, harness.Start(t, "--procfs", proc), `{"source": "kernel", "since": "2026-01-01T00:01:00Z"}`)
	assert.Equal(t, []struct{ Time, Level, Message string }{{"2026-01-01T00:01:30.500Z", "err", "Out of memory: Killed process 812 (java)"}}, page.Entries)
}

func TestTheLiveKernelLogIsReadUnderTheSandbox(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	device, err := os.Open("/dev/kmsg")
	if err != nil {
		assert.Contains(t, server.Refusal(t, "read_logs", `{}`), "/dev/kmsg")
		return
	}
	device.Close()
	page, _ := logPageOf(t, server, `{"limit": 1}`)
	require.Len(t, page.Entries, 1)
	assert.NotEmpty(t, page.Entries[0].Time)
}
