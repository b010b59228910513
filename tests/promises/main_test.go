// Package promises holds the built binary and the library to what has been
// published: tool definitions, flags, settings, the Go API and the generated
// reference. "make generate" records additions; it never drops a promise.
package promises

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

var update = flag.Bool("update", false, "record new promises and rewrite the tool reference")

func TestMain(m *testing.M) { harness.Main(m) }

// keep compares facts, one a line, with those recorded in a file.
func keep(t *testing.T, file string, facts []string) {
	t.Helper()
	path := filepath.Join("testdata", file)
	text, err := os.ReadFile(path)
	if !*update {
		require.NoError(t, err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	assert.Empty(t, without(recorded, facts), "these promises in %s no longer hold, which breaks programs written against a release", path)
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(append(recorded, facts...))))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644))
		return
	}
	assert.Empty(t, without(facts, recorded), `these would be promised for ever; if that is meant, run "make generate"`)
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
