package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"oslens.invalid/oslens.git/core/tool"
	"oslens.invalid/oslens.git/core/tool/tooltest"
)

func returning[Out tool.Output](out Out) tool.Tool {
	return tool.New(spec("t"), func(context.Context, struct{}) (Out, error) { return out, nil })
}

func capped[Out tool.Output](t require.TestingT, out Out, limit int) Out {
	encoded, err := returning(out).Call(tool.WithResultLimit(context.Background(), limit), nil)
	require.NoError(t, err)
	require.LessOrEqual(t, len(encoded), limit)
	var decoded Out
	require.NoError(t, json.Unmarshal(encoded, &decoded))
	return decoded
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func TestResultsFollowTheRules(t *testing.T) {
	type result struct {
		At time.Time `json:"at"`
		tool.Result
		Name    string            `json:"name"`
		Prose   string            `json:"prose" verbatim:"true"`
		List    []int             `json:"list"`
		Unknown *int              `json:"unknown"`
		Absent  []int             `json:"absent,omitempty"`
		Big     uint64            `json:"big"`
		Keys    map[string]string `json:"keys"`
	}
	encoded, err := returning(result{
		Result: tool.Result{Summary: "a<b"}, At: time.Date(2026, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600)),
		Name: "é\xff\n\x1b\u202e\\", Prose: "a\n\\\xff", Big: math.MaxUint64, Keys: map[string]string{"b": "2", "a\t": "1"},
	}).Call(t.Context(), nil)
	require.NoError(t, err)
	//nolint:testifylint // the order of the keys is under test
	assert.Equal(t, `{"summary":"a<b","at":"2026-01-02T03:04:05.000Z","name":"é\\xff\\x0a\\x1b\\xe2\\x80\\xae\\\\","prose":"a\n\\�",`+
		`"list":[],"unknown":null,"big":18446744073709551615,"keys":{"a\\x09":"1","b":"2"},"truncated":false,"notes":[]}`, string(encoded))
}

func TestANumberThatIsNoneIsAnError(t *testing.T) {
	type result struct {
		tool.Result
		Rate float64 `json:"rate"`
	}
	assert.ErrorContains(t, tooltest.Fail(t, returning(result{Rate: math.NaN()}), ""), `"rate" is NaN`)
}

func FuzzEscapedTextCanBePassedBack(f *testing.F) {
	f.Add("a\\xff\xff\\\\\n\u0085")
	f.Fuzz(func(t *testing.T, name string) {
		name = name[:min(len(name), 1000)]
		shown := tooltest.Call[tool.Result](t, returning(tool.Result{Summary: name}), "").Summary
		require.False(t, strings.ContainsAny(shown, "\x00\n\x1b\x7f\u009b"))
		require.Equal(t, name, tool.Unescape(shown))
	})
}

type row struct {
	Name   string `json:"name"`
	Blocks []int  `json:"blocks"`
}

type lists struct {
	tool.Result
	Small  []int          `json:"small"`
	Large  []int          `json:"large" more:"Pass a filter."`
	Series []int          `json:"series" cut:"thin"`
	Rows   []row          `json:"rows" cut:"inside"`
	Steps  tool.Page[row] `json:"steps"`
	Text   *string        `json:"text"`
	Keys   map[string]int `json:"keys"`
}

func TestTheCapCutsLargeListsAndSparesSmallOnes(t *testing.T) {
	whole := lists{Small: upTo(20), Large: upTo(100_000), Series: upTo(10_001), Rows: []row{{"a", upTo(50_000)}, {"b", upTo(3)}}}
	out := capped(t, whole, 10_000)

	assert.True(t, out.Truncated)
	assert.Equal(t, upTo(20), out.Small)
	assert.Equal(t, upTo(len(out.Large)), out.Large)
	assert.Greater(t, len(out.Large), 500)
	assert.Equal(t, []int{0, 10_000}, []int{out.Series[0], out.Series[len(out.Series)-1]})
	assert.InDelta(t, 5000, out.Series[len(out.Series)/2], 25)
	assert.Equal(t, row{"b", upTo(3)}, out.Rows[1])
	assert.Contains(t, out.Notes, fmt.Sprintf("large was cut to %d of 100,000 entries to keep the result within 10,000 bytes. Pass a filter.", len(out.Large)))
	assert.Len(t, out.Notes, 3)
	assert.Len(t, whole.Rows[0].Blocks, 50_000, "the handler's own data is untouched")
}

func TestTheFirstListKeepsARowThatIsLargerThanItsShare(t *testing.T) {
	type finding struct {
		What  string `json:"what"`
		Where string `json:"where"`
	}
	type report struct {
		tool.Result
		Findings []finding `json:"findings"`
		Checked  []int     `json:"checked"`
	}
	whole := report{Findings: []finding{{strings.Repeat("a", 290), strings.Repeat("b", 290)}}, Checked: upTo(500)}
	out := capped(t, whole, 1000)
	assert.Equal(t, whole.Findings, out.Findings)
	assert.NotEmpty(t, out.Checked)
}

func TestAPageGivesTheNextOffset(t *testing.T) {
	out := capped(t, lists{Steps: tool.Page[row]{Items: make([]row, 1000), Offset: 50, Total: 90_000}}, 4000)
	assert.True(t, out.Truncated)
	require.Len(t, out.Notes, 1)
	assert.Contains(t, out.Notes[0], fmt.Sprintf("Pass offset=%d ", 50+len(out.Steps.Items)))

	last := capped(t, lists{Steps: tool.Page[row]{Items: make([]row, 2), Offset: 8, Total: 10}}, 4000)
	assert.False(t, last.Truncated)

	huge := capped(t, lists{Steps: tool.Page[row]{Items: []row{{"a", upTo(10_000)}, {}}, Total: 2}}, 4000)
	require.Len(t, huge.Steps.Items, 1, "paging always moves on")
	assert.NotEmpty(t, huge.Steps.Items[0].Blocks)
}

type node struct {
	ID       int     `json:"id"`
	Name     *string `json:"name"`
	Children []node  `json:"children"`
}

type forest struct {
	tool.Result
	Nodes int  `json:"nodes"`
	Tree  node `json:"tree"`
}

func (n node) count() int {
	total := 1
	for _, child := range n.Children {
		total += child.count()
	}
	return total
}

func (f *forest) Recount() { f.Nodes = f.Tree.count() }

func TestOneLargeFamilyHidesNoSibling(t *testing.T) {
	out := capped(t, forest{Tree: node{Children: []node{{ID: 1, Children: make([]node, 2000)}, {ID: 2, Children: []node{{ID: 3}}}}}}, 4000)
	require.Len(t, out.Tree.Children, 2)
	assert.Len(t, out.Tree.Children[1].Children, 1)
	assert.Greater(t, len(out.Tree.Children[0].Children), 50)
	assert.Equal(t, out.Tree.count(), out.Nodes)
}

func TestAnyResultFitsAnyCap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func(label string) int { return rapid.IntRange(0, 3000).Draw(t, label) }
		text := strings.Repeat(rapid.SampledFrom([]string{"a", "页", "\xff", `"`}).Draw(t, "letter"), size("text"))
		whole := lists{Large: upTo(size("large")), Series: upTo(size("series")), Text: &text, Keys: map[string]int{}}
		for i := range size("rows") / 100 {
			whole.Rows = append(whole.Rows, row{text, upTo(i * 20)})
			whole.Keys[fmt.Sprint(i, text)] = i
			whole.Notef("%d %s", i, text)
		}
		out := capped(t, whole, rapid.IntRange(4000, 40_000).Draw(t, "limit"))
		lost := len(out.Large) < len(whole.Large) || len(out.Rows) < len(whole.Rows) || tool.Unescape(*out.Text) != text
		require.True(t, out.Truncated || !lost)
	})
}
