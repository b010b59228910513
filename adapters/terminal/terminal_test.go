package terminal

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/tool"
)

func printed(t *testing.T, width int, toolName, result string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, (&Printer{Program: "oslens", out: &out, width: width}).Result(toolName, json.RawMessage(result)))
	return out.String()
}

func TestAnyToolsResultIsSummaryFieldsTablesNotes(t *testing.T) {
	got := printed(t, 0, "list_orders", `{"summary":"Two orders.","truncated":false,"notes":["One is late."],
		"orders":[{"customer":"山田太郎","id":9007199254740993},{"customer":"Zoe\u0308","id":7}],
		"size_bytes":1536,"owner":null,"memo":"first\nsecond"}`)
	assert.Equal(t, `Two orders.

  size   1.5 KiB
  owner  unknown
  memo   first
         second

orders
  customer                id
  山田太郎  9007199254740993
  Zoe`+"\u0308"+`                      7

Note: One is late.
`, got)
}

func TestWideTableIsClippedThenContinuedBelow(t *testing.T) {
	got := printed(t, 40, "any", `{"rows":[{"pid":1,"path":"/var/lib/some/very/long/way/down/to/the/data.db",
		"very_large_count":18446744073709551615,"state":"running"}]}`)
	assert.Equal(t, `rows
  pid  path
    1  /var/lib/so…y/down/to/the/data.db

  pid      very large count  state
    1  18446744073709551615  running
`, got)
}

func TestCutWithoutNotesIsStillSaid(t *testing.T) {
	assert.Contains(t, printed(t, 0, "any", `{"summary":"x","truncated":true}`), "left out")
}

func TestResultReportsFailures(t *testing.T) {
	assert.ErrorContains(t, New(io.Discard).Result("any", json.RawMessage("{")), "not valid JSON")
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, New(closed).Result("any", json.RawMessage(`{"summary":"x"}`)), io.ErrClosedPipe)
}

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		`plain 日本語 \x41`:    `plain 日本語 \x41`,
		"\x1b]0;title\a":    `\x1b]0;title\x07`,
		"a\r\n\tb\x7f":      `a\x0d\x0a\x09b\x7f`,
		"\u009b2J \x9b2J":   `\xc2\x9b2J \x9b2J`,
		"gpj.\u202eexe":     `gpj.\xe2\x80\xaeexe`,
		"real \ufffd stays": "real \ufffd stays",
	} {
		assert.Equal(t, want, Safe(text))
	}
}

func TestClipAndWrapStayWithinTheirWidth(t *testing.T) {
	for _, text := range []string{"/数据/目录/很长的文件名.txt", "a 👩‍👩‍👧 family of words", "\x1b\x1b\x1b\x1b\x1b"} {
		for width := 2; width < 30; width++ {
			assert.LessOrEqual(t, widthOf(clip(text, width)), width)
			lines := wrap(text, width)
			assert.LessOrEqual(t, widest(lines), width)
			assert.Equal(t, strings.ReplaceAll(Safe(text), " ", ""), strings.ReplaceAll(strings.Join(lines, ""), " ", ""))
		}
	}
}

func TestProgressIsRedrawnInPlaceAndErased(t *testing.T) {
	var out strings.Builder
	p := &Printer{Program: "oslens", out: &out, width: 40, redraws: true}
	p.Progress(1, 4, "a message\nthat is too long")
	p.Progress(1234, 0, "files")
	p.EndProgress()
	p.EndProgress()
	assert.Equal(t, []string{"", `█████░░░░░░░░░░░░░░░  25% a message\x0…`, "1,234 files", ""}, strings.Split(out.String(), eraseLine))
}

func TestOnlyATerminalGetsProgressAndColour(t *testing.T) {
	var out strings.Builder
	p := New(&out)
	p.Progress(1, 2, "half")
	p.EndProgress()
	require.NoError(t, p.Result("any", json.RawMessage(`{"summary":"Done."}`)))
	assert.Equal(t, "Done.\n", out.String())
}

func shopTool(name, toolset string) tool.Tool {
	type line struct {
		Item  string `json:"item" maxLength:"8"`
		Count int    `json:"count" minimum:"2"`
	}
	type input struct {
		Lines []line `json:"lines" minItems:"1" maxItems:"9" description:"What to buy."`
		Speed string `json:"speed" enum:"slow,fast" default:"slow"`
		Gift  *bool  `json:"gift"`
	}
	spec := tool.Spec{Name: name, Toolset: toolset, Effect: tool.Pure, Description: "Prices an order. Buys nothing."}
	return tool.New(spec, func(context.Context, input) (struct{ tool.Result }, error) { return struct{ tool.Result }{}, nil })
}

func TestCatalogueGroupsByToolset(t *testing.T) {
	var out strings.Builder
	require.NoError(t, (&Printer{Program: "oslens", out: &out}).Catalogue([]tool.Tool{shopTool("quote", "shop"), shopTool("audit", "books"), shopTool("estimate", "shop")}))
	assert.Equal(t, `shop
  quote     Prices an order.
  estimate  Prices an order.

books
  audit     Prices an order.
`, out.String())
}

func TestToolExplainsItsArguments(t *testing.T) {
	var out strings.Builder
	p := &Printer{Program: "oslens", out: &out}
	require.NoError(t, p.Tool(shopTool("quote", "shop")))
	assert.Equal(t, `quote (toolset shop)

Prices an order. Buys nothing.

Arguments
  lines          list (1 to 9 items) of object; required
                 What to buy.
  lines[].item   string (up to 8 characters); required
  lines[].count  integer (2 or more); required
  speed          one of slow, fast; default slow
  gift           boolean; optional

Example
  oslens call quote lines='[{"item":"ITEM","count":2}]'
`, out.String())
	assert.ErrorContains(t, p.Tool(tool.Tool{}), "no input schema")
}
