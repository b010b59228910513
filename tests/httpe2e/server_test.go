//go:build linux

package httpe2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

// settings are configuration values by dotted key; nil removes one.
type settings map[string]any

func tokenOf(name string) string { return "secret-of-" + name }

func agent(name string, permissions ...string) map[string]any {
	return map[string]any{
		"token_sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(tokenOf(name)))), "permissions": append([]string{}, permissions...),
	}
}

var alice, bob, powerless = tokenOf("alice"), tokenOf("bob"), tokenOf("powerless")

// server is oslens with a directory of its own for its configuration and audit log.
type server struct {
	*harness.HTTPServer
	dir      string
	settings settings
}

func configure(t *testing.T, changes settings) *server {
	t.Helper()
	s := &server{dir: t.TempDir()}
	s.settings = settings{
		"transport.type": "http", "transport.port": 0,
		"security.agents.alice":       agent("alice", "tools:*", "metrics:read"),
		"security.agents.bob":         agent("bob", "tools:*", "metrics:read"),
		"security.agents.powerless":   agent("powerless"),
		"security.rate_limit.enabled": false,
		"security.audit_logging.path": filepath.Join(s.dir, "audit.jsonl"),
	}
	s.change(t, changes)
	return s
}

func start(t *testing.T, changes settings) *server {
	t.Helper()
	s := configure(t, changes)
	s.HTTPServer = harness.Listen(t, s.command(t))
	return s
}

func (s *server) configFile() string { return filepath.Join(s.dir, "config.json") }
func (s *server) auditFile() string  { return s.settings["security.audit_logging.path"].(string) }

func (s *server) command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	command := harness.Command(t, append(args, "--config", s.configFile())...)
	command.Dir = s.dir
	return command
}

func (s *server) change(t *testing.T, changes settings) {
	t.Helper()
	maps.Copy(s.settings, changes)
	maps.DeleteFunc(s.settings, func(_ string, value any) bool { return value == nil })
	tree := settings{}
	for key, value := range s.settings {
		names, branch := strings.Split(key, "."), tree
		for _, name := range names[:len(names)-1] {
			if branch[name] == nil {
				branch[name] = settings{}
			}
			branch = branch[name].(settings)
		}
		branch[names[len(names)-1]] = value
	}
	text, err := json.Marshal(tree)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(s.configFile(), text, 0o644))
}

// reload sends SIGHUP, and returns what the server logs up to its verdict.
func (s *server) reload(t *testing.T, changes settings) string {
	t.Helper()
	s.change(t, changes)
	earlier := strings.Count(s.Stderr.String(), "\n")
	require.NoError(t, s.Process.Signal(syscall.SIGHUP))
	return s.AwaitLog(t, fmt.Sprintf(`^(?:.*\n){%d}((?:.*\n)*.*msg="reload.*\n)`, earlier))
}

func (s *server) stop(t *testing.T) {
	t.Helper()
	require.NoError(t, s.Process.Signal(syscall.SIGTERM))
	require.Zero(t, s.Wait(t), "%s", s.Stderr)
}

type record struct {
	Version                                    int
	Time                                       time.Time
	Agent, Issuer, Tool, Outcome, Reason, Peer string
	TraceID                                    string `json:"trace_id"`
	Arguments                                  json.RawMessage
	Count                                      int
}

// records reads the audit log's complete lines, each of which must be a record.
func (s *server) records(t require.TestingT) (records []record) {
	text, err := os.ReadFile(s.auditFile())
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if strings.HasSuffix(line, "\n") {
			var r record
			require.NoError(t, json.Unmarshal([]byte(line), &r), line)
			records = append(records, r)
		}
	}
	return records
}

// outcomes counts the events that the audit log tells of.
func (s *server) outcomes(t require.TestingT) map[string]int {
	counts := map[string]int{}
	for _, r := range s.records(t) {
		counts[r.Outcome] += max(r.Count, 1)
	}
	return counts
}

func (s *server) awaitOutcomes(t *testing.T, want map[string]int) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Equal(c, want, s.outcomes(c)) }, harness.Patience, 10*time.Millisecond)
}
