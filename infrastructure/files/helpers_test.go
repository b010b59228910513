//go:build unix

package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/files"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// tree makes a directory with files of the given sizes. A name that ends in a slash is a directory.
func tree(tb testing.TB, sizes map[string]int) string {
	tb.Helper()
	top, err := filepath.EvalSymlinks(tb.TempDir())
	require.NoError(tb, err)
	for name, size := range sizes {
		directory, file := filepath.Split(name)
		require.NoError(tb, os.MkdirAll(filepath.Join(top, directory), 0o755))
		if file != "" {
			require.NoError(tb, os.WriteFile(filepath.Join(top, name), []byte(strings.Repeat("x", size)), 0o644))
		}
	}
	return top
}

func symlink(tb testing.TB, target string, path ...string) {
	tb.Helper()
	require.NoError(tb, os.Symlink(target, filepath.Join(path...)))
}

func attach(tb testing.TB, roots files.Roots) host.Machine {
	tb.Helper()
	var machine host.Machine
	require.NoError(tb, files.Attach(&machine, roots))
	return machine
}

// within has the same allowed and readable roots.
func within(tb testing.TB, roots ...string) host.Machine {
	tb.Helper()
	return attach(tb, files.Roots{Allowed: roots, Readable: roots, LaunchDir: "/"})
}

func everything(path string) host.ScanRequest {
	return host.ScanRequest{Path: path, MaxDepth: 256, MaxFiles: 50_000_000, Top: 50}
}

func scan(tb testing.TB, top string, adjust ...func(*host.ScanRequest)) host.Scan {
	tb.Helper()
	request := everything(top)
	for _, change := range adjust {
		change(&request)
	}
	result, err := within(tb, top).Scans.Scan(tb.Context(), request)
	require.NoError(tb, err)
	return result
}

func bytesByName(rows []host.NamedTally) map[string]int64 {
	sizes := map[string]int64{}
	for _, row := range rows {
		sizes[row.Name] = row.Bytes
	}
	return sizes
}
