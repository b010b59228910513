package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, text string) Value {
	t.Helper()
	value, err := Parse([]byte(text))
	require.NoError(t, err)
	return value
}

func TestParseKeepsOrderAndDigits(t *testing.T) {
	const text = `{"z":18446744073709551615,"a":[0.10,null,true],"m":{"":"\"q\""}}`
	assert.Equal(t, text, parse(t, text).String()) //nolint:testifylint // JSONEq ignores what is tested here
}

func TestParseRefusesWhatIsNoResult(t *testing.T) {
	tooDeep := `{"a":` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + "}"
	for _, text := range []string{"", "{bad", "{} {}", "[1]", "null", tooDeep} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, "the result is not")
	}
}

func TestFieldsTakeTheirUnitFromTheirKey(t *testing.T) {
	for member, want := range map[string]Field{
		`"rss_bytes":1503238554`:                   {"rss", "1.4 GiB"},
		`"slope_bytes_per_second":-2048`:           {"slope", "-2.0 KiB/s"},
		`"reads_per_second":12345.6`:               {"reads", "12,346/s"},
		`"percent":12.3456`:                        {"percent", "12.3%"},
		`"uptime_seconds":259200`:                  {"uptime", "3 days"},
		`"interval_seconds":0.1`:                   {"interval", "0.1 s"},
		`"await_ms":0.0004`:                        {"await", "0.0004 ms"},
		`"sizes_bytes":[1,1024]`:                   {"sizes", "1 B, 1.0 KiB"},
		`"free_bytes":null`:                        {"free", "unknown"},
		`"page":18446744073709551615`:              {"page", "18446744073709551615"},
		`"start":999999999.000001`:                 {"start", "999999999.000001"},
		`"mean":5.666666666666667`:                 {"mean", "5.666667"},
		`"chance":0.00000001`:                      {"chance", "0.00000001"},
		`"read_only":false`:                        {"read only", "no"},
		`"blocked":[]`:                             {"blocked", "none"},
		`"captured_at":"2026-01-02T03:04:05.678Z"`: {"captured at", "2026-01-02 03:04:05 UTC"},
		`"name":"2026-01-02T03:04:05.678Z"`:        {"name", "2026-01-02T03:04:05.678Z"},
	} {
		assert.Equal(t, []Section{{Fields: []Field{want}}}, Sections(parse(t, "{"+member+"}")))
	}
}

func TestSectionsFollowTheNesting(t *testing.T) {
	got := Sections(parse(t, `{
		"limits": {"cpu": {"some": {"avg_percent": 5}}, "used_bytes": 1, "used_percent": 2},
		"id": 7,
		"rows": [{"name": "a", "gone": null, "io": {"read_bytes": 2048}}, {"name": 5, "io": null, "late": 1}],
		"need": [[1, 2], [3, 4]]
	}`))
	assert.Equal(t, []Section{
		{Fields: []Field{{"id", "7"}}},
		{Title: "limits", Fields: []Field{{"cpu some", "avg 5%"}, {"used bytes", "1 B"}, {"used percent", "2%"}}},
		{Title: "rows", Columns: []Column{
			{"name", false, []string{"a", "5"}}, {"io read", true, []string{"2.0 KiB", "-"}}, {"late", true, []string{"-", "1"}},
		}},
		{Title: "need", Columns: []Column{{"#", true, []string{"0", "1"}}, {"need", false, []string{"1, 2", "3, 4"}}}},
	}, got)
}
