package terminal

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/adapters/internal/report"
)

var update = flag.Bool("update", false, "rewrite testdata/*.txt")

// eachSample runs on every testdata/TOOL[.VARIANT].json.
func eachSample(t *testing.T, check func(t *testing.T, file, toolName, result string)) {
	t.Helper()
	files, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		result, err := os.ReadFile(file)
		require.NoError(t, err)
		toolName, _, _ := strings.Cut(filepath.Base(file), ".")
		t.Run(filepath.Base(file), func(t *testing.T) { check(t, file, toolName, string(result)) })
	}
}

func TestPictures(t *testing.T) {
	eachSample(t, func(t *testing.T, file, toolName, result string) {
		t.Helper()
		golden, got := strings.TrimSuffix(file, ".json")+".txt", printed(t, usualWidth, toolName, result)
		if *update {
			require.NoError(t, os.WriteFile(golden, []byte(got), 0o644))
		}
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		assert.Equal(t, string(want), got)
	})
}

func TestPicturesFitTheScreen(t *testing.T) {
	eachSample(t, func(t *testing.T, _, toolName, result string) {
		t.Helper()
		for _, width := range []int{narrowest, 61, usualWidth, 200} {
			for line := range strings.SplitSeq(printed(t, width, toolName, result), "\n") {
				if !strings.Contains(line, "oslens call") { // commands stay whole, for copying
					assert.LessOrEqual(t, widthOf(line), width, line)
				}
			}
		}
	})
}

// variants replaces each value within v in turn; of a list, only the first item.
func variants(v, replacement report.Value) []report.Value {
	var all []report.Value
	for i, item := range v.Items {
		for _, changed := range append(variants(item, replacement), replacement) {
			changed.Key = item.Key
			variant := v
			variant.Items = slices.Clone(v.Items)
			variant.Items[i] = changed
			all = append(all, variant)
		}
		if v.Kind == report.List {
			break
		}
	}
	return all
}

func TestPicturesSurviveAnyValueAndLetNoControlCharacterThrough(t *testing.T) {
	oddities, err := report.Parse([]byte(`{"a":null,"b":-7,"c":1e300,"d":"\u001b[2J\r\u009b\u202e","e":[{"\u001b":[]}]}`))
	require.NoError(t, err)
	eachSample(t, func(t *testing.T, _, toolName, result string) {
		t.Helper()
		sample, err := report.Parse([]byte(result))
		require.NoError(t, err)
		for _, oddity := range oddities.Items {
			for _, variant := range variants(sample, oddity) {
				text := printed(t, 0, toolName, variant.String())
				require.False(t, strings.ContainsAny(text, "\x1b\r\u009b\u202e"), "%q", text)
			}
		}
	})
}
