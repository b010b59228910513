package httpserver

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"oslens.invalid/oslens.git/adapters/mcpserver"
	"oslens.invalid/oslens.git/core/policy"
	"oslens.invalid/oslens.git/core/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture serves over pipes, so that it can run on synctest's clock. A token is its agent's name.
type fixture struct {
	*Handler
	arrivals chan net.Conn
	closed   chan struct{}
	closing  sync.Once
	client   *http.Transport
	stop     func()

	mu       sync.Mutex
	outcomes []policy.Outcome
}

const drainTime = 10 * time.Second

type waitInput struct {
	Seconds int `json:"seconds" default:"0" description:"How long; a negative number panics."`
}

type waited struct{ tool.Result }

func waitTool() tool.Tool {
	spec := tool.Spec{Name: "wait", Toolset: "test", Description: "Waits.", Effect: tool.Pure, Timeout: time.Hour}
	return tool.New(spec, func(ctx context.Context, in waitInput) (waited, error) {
		if in.Seconds < 0 {
			panic("time cannot run backwards")
		}
		select {
		case <-ctx.Done():
			return waited{}, ctx.Err()
		case <-time.After(time.Duration(in.Seconds) * time.Second):
			return waited{tool.Result{Summary: "Done waiting."}}, nil
		}
	})
}

func serve(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{arrivals: make(chan net.Conn), closed: make(chan struct{})}
	f.client = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return f.dial(), nil }}
	tools, err := tool.NewRegistry(waitTool())
	require.NoError(t, err)
	log := slog.New(slog.DiscardHandler)
	gate := policy.NewGate(policy.Config{Tools: tools, Permissions: f, Log: log, Observe: func(record policy.Record) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.outcomes = append(f.outcomes, record.Outcome)
	}})
	f.Handler = New(Config{Server: mcpserver.New(mcpserver.Config{Name: "test", Gate: gate, Log: log}), Gate: gate, Authenticator: f})
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- f.Serve(ctx, pipes{f}, drainTime, log) }()
	f.stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(t, <-served)
		f.Close()
	})
	t.Cleanup(f.stop)
	return f
}

func (*fixture) Authenticate(_ context.Context, token string) (policy.Caller, error) {
	if token == "" {
		return policy.Caller{}, policy.ErrUnauthenticated
	}
	return policy.Caller{Agent: token}, nil
}

func (*fixture) Permissions(context.Context, policy.Caller) ([]string, error) {
	return []string{policy.AllTools}, nil
}

func (f *fixture) seen() []policy.Outcome {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.outcomes
}

type pipes struct{ *fixture }

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.arrivals:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p pipes) Close() error {
	p.closing.Do(func() { close(p.closed) })
	return nil
}

func (f *fixture) dial() net.Conn {
	client, server := net.Pipe()
	f.arrivals <- server
	return client
}

func waitCall(seconds int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"wait","arguments":{"seconds":%d}}}`, seconds)
}

// way is a route, and the agent and session that use it.
type way struct{ path, agent, session string }

func (f *fixture) ways(t *testing.T) map[string]way {
	t.Helper()
	return map[string]way{"invoke": {"/mcp/invoke", "a", ""}, "sessionless": {"/mcp", "a", ""}, "session": f.openSession(t, "a")}
}

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func (f *fixture) openSession(t *testing.T, agent string) way {
	t.Helper()
	got := f.post(t.Context(), way{"/mcp", agent, ""}, initialize)
	require.NotEmpty(t, got.session, got.body)
	return way{"/mcp", agent, got.session}
}

type answer struct {
	status        int
	body, session string
}

// post gives a failure as the body, with no status.
func (f *fixture) post(ctx context.Context, by way, body string) answer {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+by.path, strings.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + by.agent}, "Content-Type": {"application/json"}, "Accept": {"*/*"}, sessionHeader: {by.session}}
	response, err := f.client.RoundTrip(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // a cut reply lacks what the test looks for
	return answer{response.StatusCode, string(text), response.Header.Get(sessionHeader)}
}
