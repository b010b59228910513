package server_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/fx"

	"oslens.invalid/oslens.git/apps/server"
	"oslens.invalid/oslens.git/core/policy"
	"oslens.invalid/oslens.git/core/tool"
)

const ownHost = "transport: {allowed_hosts: [app.example.com]}\n"

func mount(t *testing.T, options ...server.Option) *server.Handler {
	t.Helper()
	handler, err := server.New("mounted", options...).Handler(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, handler.Close()) })
	return handler
}

type userKey struct{}

// signedIn trusts what the application's middleware found.
type signedIn struct{}

func (signedIn) Authenticate(ctx context.Context, _ string) (policy.Caller, error) {
	user, found := ctx.Value(userKey{}).(string)
	if !found {
		return policy.Caller{}, errors.New("not signed in")
	}
	return policy.Caller{Agent: user, Scopes: []string{policy.AllTools}}, nil
}

func TestClientReachesHandlerBehindPrefixAndMiddleware(t *testing.T) {
	spec := tool.Spec{Name: "whoami", Toolset: "account", Effect: tool.ReadOnly, Description: "Name the caller."}
	handler := mount(t, server.WithAuthenticator(signedIn{}), server.WithTools(tool.New(spec, func(ctx context.Context, _ struct{}) (tool.Result, error) {
		return tool.Result{Summary: policy.CallerOf(ctx).Agent}, nil
	})))
	app := httptest.NewServer(http.StripPrefix("/api/v1", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), userKey{}, "ada")))
	})))
	defer app.Close()

	transport := &mcp.StreamableClientTransport{Endpoint: app.URL + "/api/v1/mcp", HTTPClient: app.Client()}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"})
	require.NoError(t, err)
	assert.Contains(t, result.Content[0].(*mcp.TextContent).Text, `"summary":"ada"`)
}

func TestHandlerIsClosedByDefault(t *testing.T) {
	tools, signIn := server.WithTools(greetTool), server.WithAuthenticator(sessions{"token": "ada"})
	assert.Equal(t, http.StatusUnauthorized, postGreeting(mount(t, tools, server.WithSettings(ownHost)), "/mcp/invoke", ""), "no token")
	assert.Equal(t, http.StatusForbidden, postGreeting(mount(t, tools, signIn, server.WithSettings(ownHost)), "/mcp/invoke", "token"), "no permission")
	assert.Equal(t, http.StatusForbidden,
		postGreeting(mount(t, tools, signIn, server.WithPermissions(roles{"ada": {policy.AllTools}})), "/mcp/invoke", "token"), "foreign Host")
}

func TestHandlersDoNotShareTheirRateLimits(t *testing.T) {
	options := []server.Option{
		server.WithTools(greetTool), server.WithAuthenticator(sessions{"token": "ada"}), server.WithPermissions(roles{"ada": {policy.AllTools}}),
		server.WithSettings(ownHost + "security: {rate_limit: {requests_per_minute: 1, burst_size: 1}}"),
	}
	first, second := mount(t, options...), mount(t, options...)
	assert.Equal(t, http.StatusOK, postGreeting(first, "/mcp/invoke", "token"))
	assert.Equal(t, http.StatusTooManyRequests, postGreeting(first, "/mcp/invoke", "token"))
	assert.Equal(t, http.StatusOK, postGreeting(second, "/mcp/invoke", "token"))
}

func TestHooksSpanTheHandlersLife(t *testing.T) {
	var events []string
	handler, err := server.New("mounted", server.WithFx(fx.Invoke(func(lifecycle fx.Lifecycle) {
		lifecycle.Append(fx.StartStopHook(func() { events = append(events, "start") }, func() { events = append(events, "stop") }))
	}))).Handler(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"start"}, events)
	require.NoError(t, errors.Join(handler.Close(), handler.Close()))
	assert.Equal(t, []string{"start", "stop"}, events)
}
