package jsonl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestObjectsAreReadAsTheyWereSaved(t *testing.T) {
	for text, secondPlace := range map[string]string{
		"{\"a\":1}\n{\"a\":2}":                         "f:2",
		"\r\n{\"a\": 1}\r\n\r\n  {\"a\": 2}  \r\n\r\n": "f:4",
		"{\"a\":1}\n\ufeff{\"a\":2}\n\x00\x00":         "f:2",
		"{\n  \"a\": 1\n}\n{\n  \"a\": 2\n}\n":         "f:4",
		"[\n{\"a\":1},\n{\"a\":2}\n]\n":                "f:3",
	} {
		objects, err := Parse("f", []byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, "{\"a\":1}\n{\"a\":2}\n", string(Join(objects)))
		assert.Equal(t, secondPlace, objects[1].Place)
	}
}

func TestFaultsArePlaced(t *testing.T) {
	for text, want := range map[string]string{
		"{}\n{\"a\":\n{}\n{}":      "f:2: not valid JSON",
		"{}\n\n{'a': 1}":           "f:3: not valid JSON",
		"id,prompt\n":              `f:1: expected a JSON object, found "id,prompt"`,
		"{}\nnull":                 "f:2: expected a JSON object",
		"{\"a\":\"\xc4\xda\"}":     "f:1: not valid UTF-8",
		"{\"version\":1}\n{\"a\":": "f:2: the last line is incomplete",
		`{"version":2}`:            "f:1: version is 2; this kit reads version 1",
		`{"version":"new"}`:        `f:1: version is "new"`,
	} {
		_, err := Parse("f", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestALineCutAnywhereIsTorn(t *testing.T) {
	const line = `{"id":"内存\n\u00e9","repeat":12,"ok":true,"arguments":{"a":[1.5e3,null]}}`
	for cut := 1; cut < len(line); cut++ {
		objects, err := Parse("f", []byte(line+"\n"+line[:cut]))
		require.ErrorIs(t, err, ErrTorn, line[:cut])
		require.Len(t, objects, 1)
	}
}

func TestCount(t *testing.T) {
	for value, want := range map[string]int{`2`: 2, `2.0`: 2, `"2"`: 2, `0`: 0, `-1`: 0, `1.5`: 0, `true`: 0, `"two"`: 0, `1e30`: 0} {
		object, err := newObject("f:1", []byte(`{"repeat":`+value+`}`))
		require.NoError(t, err)
		assert.Equal(t, want, object.Count("repeat"), value)
		assert.Equal(t, want == 0, len(object.Problems) == 1, value)
	}
}
