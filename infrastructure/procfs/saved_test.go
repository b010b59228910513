package procfs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

// savedFiles maps paths under "proc/" and "sys/" to contents. A path that ends in
// "/" is a directory, "-> target" makes a link, and $ROOT is where the copy lies.
type savedFiles map[string]string

// machine writes the files and reads them as a saved copy.
func (files savedFiles) machine(tb testing.TB) host.Machine {
	tb.Helper()
	root := tb.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case strings.HasSuffix(name, "/"):
			require.NoError(tb, os.MkdirAll(path, 0o755))
		case isLink:
			require.NoError(tb, os.Symlink(target, path))
		default:
			require.NoError(tb, os.WriteFile(path, []byte(strings.ReplaceAll(content, "$ROOT", root)), 0o644))
		}
	}
	return New(filepath.Join(root, "proc"), filepath.Join(root, "sys"))
}
