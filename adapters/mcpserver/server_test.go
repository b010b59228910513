package mcpserver

import (
	"context"
	"log/slog"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"oslens.invalid/oslens.git/adapters/internal/inbound"
	"oslens.invalid/oslens.git/core/policy"
	"oslens.invalid/oslens.git/core/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type granted []string

func (g granted) Permissions(context.Context, policy.Caller) ([]string, error) { return g, nil }

// connect returns a client that may call the tools "drawn" and "plain", but not "secret". Each answers with its trace id.
func connect(t *testing.T, config Config, caller policy.Caller) *mcp.ClientSession {
	t.Helper()
	named := func(name, toolset string, effect tool.Effect) tool.Tool {
		return tool.New(tool.Spec{Name: name, Toolset: toolset, Description: "A test.", Effect: effect},
			func(ctx context.Context, _ struct{}) (tool.Result, error) {
				return tool.Result{Summary: policy.CallerOf(ctx).TraceID}, nil
			})
	}
	tools, err := tool.NewRegistry(named("drawn", "open", tool.Pure), named("plain", "open", tool.Destroys), named("secret", "closed", tool.ReadOnly))
	require.NoError(t, err)
	config.Name, config.Log = "test", slog.New(slog.DiscardHandler)
	config.Gate = policy.NewGate(policy.Config{Tools: tools, Permissions: granted{"tools:open"}, Log: config.Log})
	serverSide, clientSide := mcp.NewInMemoryTransports()
	served, err := New(config).Connect(inbound.With(t.Context(), &inbound.Request{Caller: caller}), serverSide, nil)
	require.NoError(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientSide, nil)
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = session.Close()
		_ = served.Wait()
	})
	return session
}

func assertRPCError(t *testing.T, err error, code int64, message string) {
	t.Helper()
	var refusal *jsonrpc.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, code, refusal.Code)
	assert.Equal(t, message, refusal.Message)
}

func TestToolsAreListedAndRefusedByPermission(t *testing.T) {
	session := connect(t, Config{}, policy.Caller{})
	list, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, list.Tools, 2)
	assert.Equal(t, &mcp.ToolAnnotations{Title: "Drawn", ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}, list.Tools[0].Annotations)
	assert.Equal(t, &mcp.ToolAnnotations{Title: "Plain", DestructiveHint: new(true), OpenWorldHint: new(true)}, list.Tools[1].Annotations)

	denied, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "secret"})
	require.NoError(t, err)
	assert.True(t, denied.IsError)
	_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "plane"})
	assertRPCError(t, err, jsonrpc.CodeInvalidParams, `unknown tool "plane"; did you mean "plain"?`)
}

func TestPromptsFollowTheirTools(t *testing.T) {
	greet := func(arguments map[string]string) string { return "Hello, " + arguments["who"] }
	session := connect(t, Config{Prompts: []tool.Prompt{
		{Name: "greet", Tools: []string{"plain"}, Arguments: []tool.PromptArgument{{Name: "who", Required: true}}, Text: greet},
		{Name: "pry", Tools: []string{"plain", "secret"}, Text: greet},
		{Name: "broken", Text: func(map[string]string) string { panic("boom") }},
	}}, policy.Caller{})
	get := func(name string, arguments map[string]string) (*mcp.GetPromptResult, error) {
		return session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: arguments})
	}

	list, err := session.ListPrompts(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, []*mcp.Prompt{{Name: "greet", Arguments: []*mcp.PromptArgument{{Name: "who", Required: true}}}, {Name: "broken"}}, list.Prompts)
	_, err = get("pry", nil)
	assertRPCError(t, err, jsonrpc.CodeInvalidParams, `unknown prompt "pry"`)
	_, err = get("greet", nil)
	assertRPCError(t, err, jsonrpc.CodeInvalidParams, `prompt "greet" needs the argument "who"`)
	_, err = get("broken", nil)
	assertRPCError(t, err, jsonrpc.CodeInternalError, "internal error")
	prompt, err := get("greet", map[string]string{"who": "world"})
	require.NoError(t, err)
	assert.Equal(t, []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Hello, world"}}}, prompt.Messages)
}

func TestTheTraceIDInARequestBeatsTheTransports(t *testing.T) {
	const id = "0af7651916cd43dd8448eb211c80319c"
	session := connect(t, Config{}, policy.Caller{TraceID: "from the header"})
	for traceparent, want := range map[any]string{
		"00-" + id + "-b7ad6b7169203331-01": id,
		"00-short-b7ad6b7169203331-01":      "from the header",
		7:                                   "from the header",
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "plain", Meta: mcp.Meta{"traceparent": traceparent}})
		require.NoError(t, err)
		assert.Equal(t, map[string]any{"summary": want, "truncated": false, "notes": []any{}}, result.StructuredContent)
	}
}

func TestTheAppIsServedAndNamedByTheToolsThatItDraws(t *testing.T) {
	app := &App{URI: "ui://test/view.html", HTML: func() string { return "<p>" }, Draws: func(name string) bool { return name == "drawn" }}
	session := connect(t, Config{App: app}, policy.Caller{})
	list, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, mcp.Meta{"ui": map[string]any{"resourceUri": app.URI}, "ui/resourceUri": app.URI}, list.Tools[0].Meta)
	assert.Empty(t, list.Tools[1].Meta)

	page, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: app.URI})
	require.NoError(t, err)
	require.Len(t, page.Contents, 1)
	assert.Equal(t, "text/html;profile=mcp-app", page.Contents[0].MIMEType)
	assert.Equal(t, "<p>", page.Contents[0].Text)
}
