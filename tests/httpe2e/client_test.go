//go:build linux

package httpe2e

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

const oldRevision, newRevision = "2025-11-25", "2026-07-28"

type header map[string]string

// request is sent as it stands, which the SDK's client would not do.
type request struct {
	method, path, token, body string
	header                    header
}

func (r request) with(more header) request {
	all := header{}
	maps.Copy(all, r.header)
	maps.Copy(all, more)
	r.header = all
	return r
}

func (r request) as(token string) request {
	r.token = token
	return r
}

func get(path string) request { return request{method: http.MethodGet, path: path} }

// call is a tool call, whose id is a number that the test chooses.
type call struct {
	id              int
	tool, arguments string
}

// seek is a call whose result, like its audit record, shows which call it was.
func seek(id int) call {
	return call{id, "simulate_disk_scheduling", fmt.Sprintf(`{"head":%d,"requests":[0],"algorithm":"FCFS","cylinders":100000000}`, id)}
}

// watch is a call that takes its time, and reports progress.
func watch(seconds float64) call {
	return call{1, "monitor_file_metadata", fmt.Sprintf(`{"path":"config.json","duration_seconds":%v,"interval_seconds":0.1}`, seconds)}
}

func (c call) message(meta string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"progressToken":"p"%s}}}`,
		c.id, c.tool, c.arguments, meta)
}

func streamable(revision, body string) request {
	return request{path: "/mcp", body: body, header: header{
		"Content-Type": "application/json", "Accept": "application/json, text/event-stream", "Mcp-Protocol-Version": revision,
	}}
}

func invoke(c call) request { return request{path: "/mcp/invoke", body: c.message("")} }
func old(c call) request    { return streamable(oldRevision, c.message("")) }

func modern(c call) request {
	const meta = `,"io.modelcontextprotocol/protocolVersion":"` + newRevision + `","io.modelcontextprotocol/clientCapabilities":{}`
	return streamable(newRevision, c.message(meta)).with(header{"Mcp-Method": "tools/call", "Mcp-Name": c.tool})
}

func inSession(id string) func(call) request {
	return func(c call) request { return old(c).with(header{"Mcp-Session-Id": id}) }
}

// ways returns every way to make a call, the session being token's.
func (s *server) ways(t *testing.T, token string) map[string]func(call) request {
	t.Helper()
	return map[string]func(call) request{"invoke": invoke, "new": modern, "old": old, "session": inSession(s.openSession(t, token))}
}

func initialize() request {
	return streamable("", fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":`+
		`{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`, oldRevision))
}

func (s *server) openSession(t *testing.T, token string) string {
	t.Helper()
	id := s.send(t, initialize().as(token)).header.Get("Mcp-Session-Id")
	require.NotEmpty(t, id)
	return id
}

func (s *server) begin(ctx context.Context, r request) (*http.Response, error) {
	built, err := http.NewRequestWithContext(ctx, cmp.Or(r.method, http.MethodPost), s.URL+r.path, strings.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	if r.token != "" {
		built.Header.Set("Authorization", "Bearer "+r.token)
	}
	for name, value := range r.header {
		built.Header.Set(name, value)
	}
	built.Host = r.header["Host"]
	return s.Transport.RoundTrip(built)
}

func (s *server) try(ctx context.Context, r request) (reply, error) {
	response, err := s.begin(ctx, r)
	if err != nil {
		return reply{}, err
	}
	return readReply(response)
}

func (s *server) send(t *testing.T, r request) reply {
	t.Helper()
	got, err := s.try(t.Context(), r)
	require.NoError(t, err, "%s", s.Stderr)
	return got
}

// running returns once a call has shown progress. Finish waits for its reply.
func (s *server) running(t *testing.T, r request) (finish func() reply) {
	t.Helper()
	response, err := s.begin(t.Context(), r) //nolint:bodyclose // readReply closes it
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode)
	return func() reply {
		got, err := readReply(response)
		require.NoError(t, err)
		return got
	}
}

// dial opens a connection and sends the start of a request.
func (s *server) dial(t *testing.T, text string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", s.Address())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(harness.Patience)))
	_, err = io.WriteString(conn, text)
	require.NoError(t, err)
	return conn
}

func invokeHead(token string, length int) string {
	return fmt.Sprintf("POST /mcp/invoke HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", token, length)
}

func replyOn(conn net.Conn) (reply, error) {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return reply{}, err
	}
	return readReply(response)
}

type reply struct {
	status int
	header http.Header
	body   string
}

func readReply(response *http.Response) (reply, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(body)}, err
}

// answers returns an error unless the reply is the result of seek(id).
func (r reply) answers(id int) error {
	last := r.body
	if at := strings.LastIndex(last, "\ndata: "); at >= 0 {
		last = last[at+len("\ndata: "):]
	}
	var message struct {
		ID     int
		Result struct {
			StructuredContent struct {
				Movement int `json:"total_movement"`
			}
		}
	}
	if json.Unmarshal([]byte(last), &message) != nil || r.status != http.StatusOK || message.ID != id || message.Result.StructuredContent.Movement != id {
		return fmt.Errorf("call %d got %d %.300s", id, r.status, r.body)
	}
	return nil
}

func (r reply) hasResult() bool { return strings.Contains(r.body, `"structuredContent"`) }
