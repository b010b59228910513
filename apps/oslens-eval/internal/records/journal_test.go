package records

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/apps/oslens-eval/internal/cases"
)

const reviewed = `{"id":"a","repeat":1,"selected_tool":null,"model":"m","task_completed":true,"reviewer":"me"}`

var oneCase = []cases.Case{{ID: "a"}}

func savedFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestResumingKeepsWhatWasRecorded(t *testing.T) {
	for name, text := range map[string]string{
		"plain":      reviewed + "\n",
		"no newline": reviewed,
		"torn":       reviewed + "\n" + `{"id":"a","repeat":2,"final_an`,
		"UTF-16":     "\xff\xfe" + strings.Join(strings.Split(reviewed+"\r\n", ""), "\x00") + "\x00",
		"array":      "[\n" + reviewed + "\n]",
	} {
		path := savedFile(t, text)
		journal, err := OpenJournal(path, oneCase, "m")
		require.NoError(t, err, name)
		assert.Equal(t, name == "torn", journal.Torn)
		assert.True(t, journal.Has(Key{"a", 1}), name)
		assert.False(t, journal.Has(Key{"a", 2}), name)
		require.NoError(t, journal.Add(Record{Key: Key{"a", 2}}))
		require.NoError(t, journal.Close())

		after, err := os.ReadFile(path)
		require.NoError(t, err)
		kept, added, _ := strings.Cut(string(after), "\n")
		assert.JSONEq(t, reviewed, kept, name)
		assert.JSONEq(t, `{"id":"a","repeat":2,"selected_tool":null,"arguments":null,"call_succeeded":false,"tool_result":null,
			"final_answer":null,"elapsed_ms":0,"task_completed":null,"review_reason":null}`, added, name)
	}
}

func TestAFileOfSomethingElseIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"my notes":                `:1: expected a JSON object`,
		`{"id":"a","prompt":"p"}`: `:1: repeat is missing`,
		reviewed:                  `:1: a record of the model "m"`,
		`{"id":"b","repeat":1,"selected_tool":null}`: `:1: unknown case "b"`,
	} {
		path := savedFile(t, text)
		_, err := OpenJournal(path, oneCase, "another")
		assert.ErrorContains(t, err, want)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, text, string(after))
	}
}
