//go:build linux

package httpe2e

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

func TestEveryRevisionHasProgressAndCancellation(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", oldRevision, newRevision} {
		for name, stateless := range map[string]bool{"sessions": false, "stateless": true} {
			t.Run(revision+" "+name, func(t *testing.T) {
				t.Parallel()
				s := start(t, settings{"transport.stateless": stateless})
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				var reports atomic.Int32
				client := s.Connect(t, alice, revision, &mcp.ClientOptions{
					ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) {
						if reports.Add(1) == 2 {
							cancel()
						}
					},
				})
				assert.Equal(t, revision, client.InitializeResult().ProtocolVersion)
				assert.Equal(t, !stateless && revision != newRevision, client.ID() != "", "has a session")

				params := &mcp.CallToolParams{Name: watch(30).tool, Arguments: json.RawMessage(watch(30).arguments)}
				params.SetProgressToken("p")
				_, err := client.CallTool(ctx, params)
				require.ErrorIs(t, err, context.Canceled)
				s.awaitOutcomes(t, map[string]int{"cancelled": 1})
				assert.Contains(t, client.Text(t, seek(9).tool, seek(9).arguments), `"total_movement":9,`)
			})
		}
	}
}

func TestANotificationCancelsOnlyItsOwnSessionsCall(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	first, second := s.openSession(t, alice), s.openSession(t, alice)
	cancelled, spared := s.running(t, inSession(first)(watch(30)).as(alice)), s.running(t, inSession(second)(watch(1)).as(alice))
	notice := streamable(oldRevision, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	assert.Equal(t, http.StatusAccepted, s.send(t, notice.with(header{"Mcp-Session-Id": first}).as(alice)).status)
	assert.False(t, cancelled().hasResult())
	assert.True(t, spared().hasResult())
	s.awaitOutcomes(t, map[string]int{"cancelled": 1, "ok": 1})
}

func TestInvokeTakesWhatCurlSends(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	for _, c := range []struct {
		body   string
		status int
		want   string
	}{
		{"\ufeff" + seek(5).message("") + "\r\n", 200, `"total_movement":5`},
		{modern(seek(5)).body, 200, `"total_movement":5`},
		{`{"jsonrpc":"2.0","id":"a","method":"tools/list"}`, 200, `"inputSchema"`},
		{initialize().body, 200, `"serverInfo"`},
		{call{1, "simulate_disk_scheduling", "null"}.message(""), 200, `"isError":true`},
		{call{1, "no_such_tool", "{}"}.message(""), 200, `"code":-32602`},
		{`{"jsonrpc":"2.0","id":1,"method":"no/such"}`, 200, `"code":-32601`},
		{`{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true}}}`, 200, `"id":1`},
		{`{"jsonrpc":"2.0","id":1,"method":"notifications/initialized"}`, 200, `"error"`},
		{`{"jsonrpc":"2.0","method":"tools/list"}`, 400, `"code":-32600`},
		{`[` + seek(5).message("") + `]`, 400, `"code":-32600`},
		{`{"id":1`, 400, `"code":-32700`},
		{``, 400, `"code":-32700`},
	} {
		got := s.send(t, request{path: "/mcp/invoke", token: alice, body: c.body, header: header{"Content-Type": "application/x-www-form-urlencoded"}})
		assert.Equal(t, c.status, got.status, c.body)
		assert.Equal(t, "application/json", got.header.Get("Content-Type"))
		assert.Contains(t, got.body, c.want, c.body)
	}
}

func TestWrongRequestsAreToldWhatIsRight(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	batch := func(size int) request {
		return streamable("2025-03-26", "["+strings.Repeat(`{"jsonrpc":"2.0","method":"notifications/initialized"},`, size-1)+seek(1).message("")+"]")
	}
	for _, c := range []struct {
		request
		status int
		want   string
	}{
		{get("/"), 404, "/mcp/invoke"},
		{get("/mcp"), 405, "POST"},
		{get("/mcp/invoke"), 405, "POST"},
		{request{path: "/health"}, 405, "GET"},
		{streamable(oldRevision, "{"), 400, "-32700"},
		{streamable("1999-01-01", seek(1).message("")), 400, oldRevision},
		{inSession("gone")(seek(1)), 404, "initialize"},
		{batch(65), 400, "1 to 64"},
		{batch(2), 200, `"total_movement":1`},
		{get("/health"), 200, `{"status":"ok","version":"`},
	} {
		got := s.send(t, c.as(alice))
		assert.Equal(t, c.status, got.status, c.want)
		assert.Contains(t, got.body, c.want)
	}
}

func TestMetricsCountByToolAndTakeNoLabelFromACaller(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	for _, r := range []request{
		invoke(seek(1)).as(alice), modern(seek(2)).as(bob), invoke(call{1, seek(1).tool, "{}"}).as(alice),
		invoke(seek(1)).as(powerless), invoke(seek(1)), invoke(call{1, "made_up", "{}"}).as(alice),
	} {
		s.send(t, r)
	}
	metrics := s.send(t, get("/metrics").as(alice)).body
	for _, line := range []string{
		`oslens_tool_calls_total{outcome="ok",tool="simulate_disk_scheduling"} 2`,
		`oslens_tool_calls_total{outcome="ok",tool="list_sockets"} 0`,
		`oslens_tool_calls_total{outcome="invalid",tool="(unknown)"} 1`,
		`oslens_tool_errors_total{tool="simulate_disk_scheduling"} 1`,
		`oslens_refusals_total{reason="denied",tool="simulate_disk_scheduling"} 1`,
		`oslens_refusals_total{reason="unauthenticated",tool=""} 1`,
		`oslens_tool_call_duration_seconds_count{tool="simulate_disk_scheduling"} 3`,
	} {
		assert.Contains(t, metrics, line+"\n")
	}
	assert.Contains(t, metrics, "\nprocess_resident_memory_bytes ")
	assert.NotRegexp(t, "made_up|alice", metrics)
}

func TestARecordSaysWhoAskedWhat(t *testing.T) {
	t.Parallel()
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	s, i := startWithOAuth(t, nil)
	s.send(t, modern(seek(4)).as(i.token(nil)).with(header{"Traceparent": "00-" + trace + "-00f067aa0ba902b7-01"}))
	records := s.records(t)
	require.Len(t, records, 1, "it is there before the reply")
	got := records[0]
	assert.WithinDuration(t, time.Now(), got.Time, harness.Patience)
	assert.Regexp(t, `^127\.0\.0\.1:\d+$`, got.Peer)
	assert.JSONEq(t, seek(4).arguments, string(got.Arguments))
	assert.Equal(t, record{
		Version: 1, Agent: "carol", Issuer: i.url, Tool: seek(4).tool, Outcome: "ok", TraceID: trace, Time: got.Time, Peer: got.Peer, Arguments: got.Arguments,
	}, got)
}
