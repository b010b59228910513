package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// ReadFile returns a file of the repository, named from [Root].
func ReadFile(tb testing.TB, file string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(Root(), file))
	require.NoError(tb, err)
	return string(text)
}

// WriteFile writes a scratch file, and the directories above it.
func WriteFile(tb testing.TB, path, text string) {
	tb.Helper()
	require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(tb, os.WriteFile(path, []byte(text), 0o644))
}

// CodeBlocks returns the blocks of one language in a Markdown page of the repository.
func CodeBlocks(tb testing.TB, page, language string) []string {
	tb.Helper()
	blocks := strings.Split(ReadFile(tb, page), "```"+language+"\n")[1:]
	for i := range blocks {
		blocks[i], _, _ = strings.Cut(blocks[i], "```")
	}
	return blocks
}
