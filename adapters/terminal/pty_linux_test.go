package terminal

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestNewAsksTheTerminalAndTheEnvironment(t *testing.T) {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no pseudo-terminal: ", err)
	}
	defer pty.Close()
	require.NoError(t, unix.IoctlSetWinsize(int(pty.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 132}))

	type abilities struct {
		width             int
		redraws, coloured bool
	}
	for setting, want := range map[[2]string]abilities{
		{"TERM", "xterm"}: {132, true, true},
		{"TERM", "dumb"}:  {132, false, false},
		{"NO_COLOR", "1"}: {132, true, false},
		{"COLUMNS", "60"}: {60, true, true},
		{"COLUMNS", "1"}:  {narrowest, true, true},
	} {
		for _, name := range []string{"TERM", "NO_COLOR", "COLUMNS"} {
			t.Setenv(name, "")
		}
		t.Setenv(setting[0], setting[1])
		p := New(pty)
		assert.Equal(t, want, abilities{p.width, p.redraws, p.coloured}, setting)
	}
}
