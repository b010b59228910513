//go:build linux

package httpe2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

func TestAFloodOfRefusalsIsCountedInFewRecords(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	for range 300 {
		s.send(t, get("/metrics"))
		s.send(t, invoke(seek(1)).as(powerless))
	}
	assert.NoError(t, s.send(t, invoke(seek(1)).as(alice)).answers(1))
	s.stop(t)
	assert.Equal(t, map[string]int{"unauthenticated": 300, "denied": 300, "ok": 1}, s.outcomes(t))
	assert.Less(t, len(s.records(t)), 100)
}

func TestCopytruncateLeavesNoHole(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.send(t, invoke(seek(1)).as(alice))
	require.NoError(t, os.Truncate(s.auditFile(), 0))
	s.send(t, invoke(seek(2)).as(alice))
	assert.Equal(t, map[int]int{2: 1}, s.recordedSeeks(t))
	info, err := os.Stat(s.auditFile())
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestNoResultLeavesWhileTheAuditDiskIsFull(t *testing.T) {
	t.Parallel()
	harness.Isolate(t, func(t *testing.T) {
		disk := harness.MountTmpfs(t, "size=256k")
		s := start(t, settings{"security.audit_logging.path": filepath.Join(disk, "audit.jsonl")})
		ways := s.ways(t, alice)
		require.NoError(t, s.send(t, invoke(seek(1)).as(alice)).answers(1))
		filler := filepath.Join(disk, "filler")
		require.ErrorContains(t, os.WriteFile(filler, make([]byte, 256<<10), 0o600), "no space")

		answered := 1
		for s.send(t, invoke(seek(answered+1)).as(alice)).hasResult() {
			answered++
			require.Less(t, answered, 1000, "the log's last page must fill")
		}
		assert.Len(t, s.recordedSeeks(t), answered)
		for name, way := range ways {
			got := s.send(t, way(seek(1)).as(alice))
			assert.False(t, got.hasResult(), name)
			assert.Contains(t, got.body, "withheld", name)
			assert.Equal(t, name == "invoke", got.status == http.StatusServiceUnavailable)
		}
		assert.Equal(t, http.StatusServiceUnavailable, s.send(t, get("/health")).status)
		s.AwaitLog(t, "no space left")

		require.NoError(t, os.Remove(filler))
		assert.Equal(t, http.StatusOK, s.send(t, get("/health")).status)
		assert.NoError(t, s.send(t, invoke(seek(5000)).as(alice)).answers(5000))
		text, err := os.ReadFile(s.auditFile())
		require.NoError(t, err)
		lines := strings.Split(strings.TrimSpace(string(text)), "\n")
		assert.Regexp(t, `^\{"version":1,[^{]*could not be written.*"count":5\}$`, lines[len(lines)-2])
		assert.Contains(t, lines[len(lines)-1], `"head":5000`)
	})
}
