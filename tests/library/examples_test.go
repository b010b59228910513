package library

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

// The knowledge example is driven from its own package, where SQLite is compiled anyway.

func example(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(harness.Build(t, "apps/examples/"+name), args...)
	command.Env = []string{"NO_COLOR=1"}
	return command
}

func TestEchoOverStdio(t *testing.T) {
	session := harness.Connect(t, example(t, "echo"), nil)
	assert.Len(t, session.Tools, 2)
	out := harness.Call[struct{ Message string }](t, session, "echo", `{"message": "two\nlines, C:\\ and 你好"}`)
	assert.Equal(t, "two\nlines, C:\\ and 你好", out.Message)
	assert.Contains(t, session.Refusal(t, "echo", `{"mesage": "typo"}`), `"message"`)
}

func TestEchoReportsProgressAndIsCancelled(t *testing.T) {
	audit := filepath.Join(t.TempDir(), "audit.jsonl")
	command := example(t, "echo")
	command.Env = append(command.Env, "OSLENS_SECURITY_AUDIT_LOGGING_PATH="+audit)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session := harness.Connect(t, command, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			assert.EqualValues(t, 100, request.Params.Total)
			cancel()
		},
	})

	call := &mcp.CallToolParams{Name: "count_slowly", Arguments: map[string]int{"to": 100, "pause_ms": 300}}
	call.SetProgressToken("count")
	_, err := session.CallTool(ctx, call)

	require.ErrorIs(t, err, context.Canceled)
	assert.Eventually(t, func() bool {
		records, _ := os.ReadFile(audit)
		return strings.Contains(string(records), `"outcome":"cancelled"`)
	}, harness.Patience, 20*time.Millisecond)
}

func TestEchoOverHTTP(t *testing.T) {
	server := harness.Listen(t, example(t, "echo", "--http", "0"))
	session := server.Connect(t, server.AwaitLog(t, `Bearer (\S+)`), "", nil)
	assert.Contains(t, session.Text(t, "echo", `{"message": "hello"}`), `"message":"hello"`)
}

func TestClientCallsEcho(t *testing.T) {
	echo := harness.Build(t, "apps/examples/echo")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"echo", `{"message": "hello"}`, echo, "--stdio"}, 0, `"message":"hello"`},
		{[]string{"echo", `{}`, echo}, 1, "message"},
		{[]string{"echo", `{}`, filepath.Join(t.TempDir(), "absent")}, 1, "absent"},
		{[]string{"echo", `{bad`, echo}, 2, "usage"},
	} {
		exit := harness.Run(t, example(t, "client", c.args...))
		assert.Equal(t, c.status, exit.Status, c.args)
		assert.Contains(t, exit.Stdout+exit.Stderr, c.want)
	}
}
