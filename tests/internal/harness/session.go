package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// Command returns a command for oslens that inherits none of the developer's own settings.
func Command(tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	command := exec.Command(Binary(tb), args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "OSLENS_") || strings.HasPrefix(entry, "OPENEULER_")
	})
	return command
}

// Exit is how a command ended.
type Exit struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a command to its end.
func Run(tb testing.TB, command *exec.Cmd) Exit {
	tb.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(tb, err)
	}
	return Exit{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Buffer collects a running process's output.
type Buffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *Buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// Session is the official SDK's client, connected to a server over stdio.
type Session struct {
	*mcp.ClientSession
	PID    int
	Stderr *Buffer
	Tools  []*mcp.Tool
}

// Start starts oslens with the given flags. The test's end stops it.
func Start(tb testing.TB, args ...string) *Session {
	tb.Helper()
	return Connect(tb, Command(tb, args...), nil)
}

// Connect starts a server by a command that the test has adjusted. Options may be nil.
func Connect(tb testing.TB, command *exec.Cmd, options *mcp.ClientOptions) *Session {
	tb.Helper()
	s := &Session{Stderr: &Buffer{}}
	command.Stderr = s.Stderr
	var err error
	s.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(tb.Context(), &mcp.CommandTransport{Command: command}, nil)
	require.NoError(tb, err, "stderr: %s", s.Stderr)
	tb.Cleanup(func() { require.NoError(tb, s.Close(), "stderr: %s", s.Stderr) })
	list, err := s.ListTools(tb.Context(), nil)
	require.NoError(tb, err)
	s.PID, s.Tools = command.Process.Pid, list.Tools
	return s
}

func (s *Session) call(tb testing.TB, name, arguments string) (*mcp.CallToolResult, string) {
	tb.Helper()
	result, err := s.CallTool(tb.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	require.NoError(tb, err, "stderr: %s", s.Stderr)
	text, ok := result.Content[0].(*mcp.TextContent)
	require.True(tb, ok, "the first block is text")
	return result, text.Text
}

// Text makes a call that must succeed, holds its result to the rules for every
// tool, and returns it as JSON. The arguments are JSON too.
func (s *Session) Text(tb testing.TB, name, arguments string) string {
	tb.Helper()
	result, text := s.call(tb, name, arguments)
	require.False(tb, result.IsError, "%s failed: %s", name, text)
	require.Regexp(tb, `^\{"summary":"[^"]`, text[:min(len(text), 20)])
	structured, err := json.Marshal(result.StructuredContent)
	require.NoError(tb, err)
	require.JSONEq(tb, text, string(structured))

	var schema jsonschema.Schema
	var instance map[string]any
	definition := s.Tools[slices.IndexFunc(s.Tools, func(t *mcp.Tool) bool { return t.Name == name })]
	declared, err := json.Marshal(definition.OutputSchema)
	require.NoError(tb, errors.Join(err, json.Unmarshal(declared, &schema), json.Unmarshal([]byte(text), &instance)))
	resolved, err := schema.Resolve(nil)
	require.NoError(tb, err)
	require.NoError(tb, resolved.Validate(instance), "the result of %s breaks its output schema", name)
	return text
}

// Call is [Session.Text], decoded into Out.
func Call[Out any](tb testing.TB, s *Session, name, arguments string) Out {
	tb.Helper()
	var out Out
	require.NoError(tb, json.Unmarshal([]byte(s.Text(tb, name, arguments)), &out))
	return out
}

// Refusal makes a call that must fail, and returns what the model is told.
func (s *Session) Refusal(tb testing.TB, name, arguments string) string {
	tb.Helper()
	result, text := s.call(tb, name, arguments)
	require.True(tb, result.IsError, "%s succeeded: %s", name, text)
	return text
}
