package harness

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const stageDir = "tests/internal/stage"

// Actor is a staged process.
type Actor struct {
	PID  int
	Said string // what followed "ready"
}

// Stage starts a role of the stage program and waits until it is ready. The test's end kills it.
func Stage(tb testing.TB, role string, args ...string) Actor {
	tb.Helper()
	return Perform(tb, StageCommand(tb, role, args...))
}

// StageCommand returns the command that [Stage] would run, for a test to adjust and give to [Perform].
func StageCommand(tb testing.TB, role string, args ...string) *exec.Cmd {
	tb.Helper()
	return exec.Command(Build(tb, stageDir), append([]string{role}, args...)...)
}

// Perform starts a command and waits for it to print a line that begins with "ready".
func Perform(tb testing.TB, command *exec.Cmd) Actor {
	tb.Helper()
	stderr := &Buffer{}
	command.Stderr, command.WaitDelay = stderr, 1 // its children may keep the pipe open
	lifeline, err := command.StdinPipe()
	require.NoError(tb, err)
	stdout, err := command.StdoutPipe()
	require.NoError(tb, err)
	require.NoError(tb, command.Start())
	tb.Cleanup(func() {
		_ = lifeline.Close()
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	said, ready := strings.CutPrefix(line, "ready")
	require.True(tb, ready, "%v printed %q; stderr: %s", command.Args, line, stderr)
	return Actor{PID: command.Process.Pid, Said: strings.TrimSpace(said)}
}
