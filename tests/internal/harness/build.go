// Package harness builds the real binaries and drives them as their users do.
// A package that uses it calls [Main] from its TestMain.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// binVariable tells a test that was started again in namespaces where its parent's binaries are.
const binVariable = "OSLENS_TEST_BIN"

var (
	binDir string
	builds sync.Map // package directory → func() error
)

// Main runs the tests, fails them if they leak a goroutine, and removes what they built.
func Main(m *testing.M) {
	if binDir = os.Getenv(binVariable); binDir != "" {
		goleak.VerifyTestMain(m)
	}
	var err error
	if binDir, err = os.MkdirTemp("", "oslens-bin-"); err == nil {
		err = os.Chmod(binDir, 0o755) // some tests run the binaries as another user
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		_ = os.RemoveAll(binDir)
		os.Exit(status)
	}))
}

// Root returns the top of the repository.
func Root() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Binary returns the path of oslens, built as it is shipped.
func Binary(tb testing.TB) string {
	tb.Helper()
	return Build(tb, "apps/oslens")
}

// Build builds the main package in dir, relative to [Root], once, and returns the program's path.
func Build(tb testing.TB, dir string) string {
	tb.Helper()
	require.NotEmpty(tb, binDir, "TestMain must call harness.Main")
	program := filepath.Join(binDir, path.Base(dir))
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	build, _ := builds.LoadOrStore(dir, sync.OnceValue(func() error {
		if _, err := os.Stat(program); err == nil {
			return nil
		}
		command := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, "./"+dir)
		command.Dir, command.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", dir, err, output)
		}
		return nil
	}))
	require.NoError(tb, build.(func() error)())
	return program
}
