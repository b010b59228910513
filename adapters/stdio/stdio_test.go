package stdio_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"oslens.invalid/oslens.git/adapters/mcpserver"
	"oslens.invalid/oslens.git/adapters/stdio"
	"oslens.invalid/oslens.git/core/policy"
	"oslens.invalid/oslens.git/core/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type nap struct {
	Seconds int  `json:"seconds" default:"0" maximum:"40"`
	Panic   bool `json:"panic,omitempty"`
}

func newServer(tb testing.TB) *mcp.Server {
	tb.Helper()
	tools, err := tool.NewRegistry(tool.New(tool.Spec{Name: "nap", Toolset: "test", Description: "Naps.", Effect: tool.Pure},
		func(ctx context.Context, in nap) (tool.Result, error) {
			if in.Panic {
				panic("boom")
			}
			for second := range in.Seconds {
				select {
				case <-time.After(time.Second):
					tool.Progress(ctx, float64(second+1), float64(in.Seconds), "")
				case <-ctx.Done():
					return tool.Result{}, ctx.Err()
				}
			}
			return tool.Result{Summary: "rested"}, nil
		}))
	require.NoError(tb, err)
	quiet := slog.New(slog.DiscardHandler)
	return mcpserver.New(mcpserver.Config{Name: "test", Log: quiet, Gate: policy.NewGate(policy.Config{Tools: tools, Log: quiet})})
}

func serve(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer) error {
	return stdio.Serve(ctx, server, stdio.Config{In: in, Out: out, Caller: policy.Caller{Owner: true}, Drain: 5 * time.Second})
}

// pipe returns the lines that answer the input, as when it is piped in.
func pipe(t *testing.T, input ...string) []string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, serve(t.Context(), newServer(t), strings.NewReader(strings.Join(input, "\n")), &out))
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' })
}

func call(id int, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"nap","arguments":%s}}`, id, arguments)
}

func TestAGoodRequestIsAnsweredAfterAnyBadLine(t *testing.T) {
	for bad, want := range map[string]string{
		`{bad`:                         `"id":null,"error":{"code":-32700`,
		"\xff\xfe":                     `"id":null,"error":{"code":-32700`,
		call(1, `{}`) + `x`:            `"id":null,"error":{"code":-32700`,
		strings.Repeat("[", 10_000):    `"id":null,"error":{"code":-32700`,
		`42`:                           `"id":null,"error":{"code":-32600`,
		`[]`:                           `"id":null,"error":{"code":-32600`,
		`{"jsonrpc":"2.0","id":1}`:     `"id":1,"error":{"code":-32600`,
		`{"id":"a","method":"ping"}`:   `"id":"a","error":{"code":-32600`,
		call(1, `{"panic":true}`):      `"isError":true`,
		"\ufeff" + call(1, `null`):     `rested`,
		"  " + call(1, `{}`) + " \t\r": `rested`,

		`{"jsonrpc":"2.0","id":1,"method":"nope"}`:                                `"id":1,"error":{"code":-32601`,
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"nope"}}`: `"id":1,"error":{"code":-32602`,
		`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`:                          `"id":1,"error"`,
		call(1, strings.Repeat("[", 5000)+strings.Repeat("]", 5000)):              `"id":1,"error":{"code":-32600`,
		call(1, `"`+strings.Repeat("x", 17<<20)+`"`):                              `"id":1,"error":{"code":-32600,"message":"the line is longer than the limit of 16 MiB"`,
	} {
		lines := pipe(t, bad, "", call(2, `{}`))
		require.Len(t, lines, 2, "%.80s", bad)
		if strings.Contains(lines[0], `"id":2`) {
			lines[0], lines[1] = lines[1], lines[0]
		}
		assert.Contains(t, lines[0], want, "%.80s", bad)
		assert.Contains(t, lines[1], `"structuredContent":{"summary":"rested"`)
	}
}

func TestEveryPipedRequestIsAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var input []string
		for id := range 1000 {
			input = append(input, call(id%700, `{"seconds":2}`), call(1, `{}`))
		}
		lines := pipe(t, input...)
		assert.Len(t, lines, 2000)
		assert.Equal(t, 2000, strings.Count(strings.Join(lines, ""), `"structuredContent"`))
	})
}

func TestABatchIsAnsweredAsOne(t *testing.T) {
	lines := pipe(t, "["+call(1, `{}`)+`,{"jsonrpc":"2.0","method":"notifications/initialized"},7,`+call(2, `{}`)+"]")
	require.Len(t, lines, 1)
	var replies []struct{ ID *int }
	require.NoError(t, json.Unmarshal([]byte(lines[0]), &replies))
	assert.ElementsMatch(t, []struct{ ID *int }{{nil}, {new(1)}, {new(2)}}, replies)
}

func TestEveryRevisionIsSpoken(t *testing.T) {
	for _, revision := range mcp.SupportedProtocolVersions() {
		if revision >= "2026-07-28" {
			meta := fmt.Sprintf(`"_meta":{%q:%q,%q:{}}`, mcp.MetaKeyProtocolVersion, revision, mcp.MetaKeyClientCapabilities)
			lines := pipe(t, `{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},`+meta+`}}`,
				`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"nap",`+meta+`}}`)
			assert.Regexp(t, `"id":2.*rested.*"resultType":"complete"`, strings.Join(lines, "\n"))
			continue
		}
		lines := pipe(t, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"`+revision+`"}}`,
			`{"jsonrpc":"2.0","method":"notifications/initialized"}`, call(2, `{}`))
		require.Len(t, lines, 2)
		assert.Contains(t, lines[0], `"protocolVersion":"`+revision+`"`)
		assert.Contains(t, lines[1], "rested")
	}
}

// converse serves in the background. The channel gives each line of output, and closes when Serve has returned.
func converse(ctx context.Context, t *testing.T) (io.WriteCloser, <-chan string) {
	t.Helper()
	in, say := io.Pipe()
	hear, out := io.Pipe()
	lines := make(chan string, 100)
	server := newServer(t)
	go func() { out.CloseWithError(serve(ctx, server, in, out)) }()
	go func() {
		defer close(lines)
		scanner := bufio.NewScanner(hear)
		for scanner.Scan() {
			lines <- scanner.Text()
		}
		assert.NoError(t, scanner.Err())
	}()
	t.Cleanup(func() { _ = say.Close() })
	return say, lines
}

func TestACancelledCallStopsAndIsNotAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		say, lines := converse(t.Context(), t)
		fmt.Fprintln(say, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"nap","arguments":{"seconds":30},"_meta":{"progressToken":"p"}}}`)
		assert.Contains(t, <-lines, `"progressToken":"p"`)
		start := time.Now()
		fmt.Fprintln(say, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		require.NoError(t, say.Close())
		assert.Empty(t, <-lines)
		assert.Zero(t, time.Since(start))
	})
}

func TestStoppingDrainsUpToTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		say, lines := converse(ctx, t)
		fmt.Fprintln(say, call(1, `{"seconds":3}`)+"\n"+call(2, `{"seconds":30}`))
		synctest.Wait()
		stop()
		assert.Regexp(t, `"id":1.*rested`, <-lines)
		assert.Regexp(t, `"id":2.*cancelled`, <-lines)
		assert.Empty(t, <-lines)
	})
}

func FuzzFraming(f *testing.F) {
	for _, seed := range []string{
		"{bad\r\n[1,{}]", "[" + call(1, `{}`) + "," + call(1, `null`) + "]", `{"jsonrpc":"2.0","id":1.5,"result":{}}`,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":null}`, `{"jsonrpc":"2.0","id":1,"method":"notifications/cancelled","params":{"requestId":1}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		synctest.Test(t, func(t *testing.T) {
			lines := pipe(t, input, `{"jsonrpc":"2.0","id":"last","method":"ping"}`)
			for _, line := range lines {
				require.True(t, json.Valid([]byte(line)), line)
			}
			require.Contains(t, lines, `{"jsonrpc":"2.0","id":"last","result":{}}`)
		})
	})
}
