// Package mcpserver presents a policy.Gate as an MCP server of the official SDK.
package mcpserver

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"oslens.invalid/oslens.git/adapters/internal/inbound"
	"oslens.invalid/oslens.git/core/policy"
	"oslens.invalid/oslens.git/core/tool"
)

// Config describes a server.
type Config struct {
	Name, Version, Description, Vendor string
	Instructions                       string
	Gate                               *policy.Gate
	Prompts                            []tool.Prompt
	App                                *App // nil: no tool has a picture
	Log                                *slog.Logger
}

// New returns the server. The transports in the sibling packages tell it who is calling.
func New(config Config) *mcp.Server {
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	if len(config.Prompts) > 0 {
		capabilities.Prompts = &mcp.PromptCapabilities{}
	}
	if config.App != nil {
		capabilities.Resources = &mcp.ResourceCapabilities{}
	}
	about := &mcp.Implementation{Name: config.Name, Version: config.Version, Description: config.Description}
	if config.Vendor != "" {
		about.Title = fmt.Sprintf("%s (%s)", config.Name, config.Vendor)
	}
	server := mcp.NewServer(about, &mcp.ServerOptions{Instructions: config.Instructions, Capabilities: capabilities})
	if config.App != nil {
		config.App.addTo(server)
	}
	server.AddReceivingMiddleware((&bridge{config}).intercept)
	return server
}

type bridge struct{ Config }

// Lists differ from caller to caller, so no shared cache may keep one.
var perCaller = mcp.Cacheable{CacheScope: "private"}

// intercept answers for tools and prompts itself. Registered with the SDK, they
// would be listed to every caller, an unknown name would bypass the audit log,
// and start-up would parse each schema three times.
func (b *bridge) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				b.Log.Error("a request panicked", "method", method, "panic", cause, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error"}
			}
		}()
		from := inbound.Of(ctx, request)
		switch request := request.(type) {
		case *mcp.CallToolRequest:
			return b.callTool(ctx, from, request)
		case *mcp.ListToolsRequest:
			return b.listTools(ctx, from.Caller)
		case *mcp.ListPromptsRequest:
			return b.listPrompts(ctx, from.Caller)
		case *mcp.GetPromptRequest:
			return b.getPrompt(ctx, from.Caller, request.Params)
		}
		dropUnused(request)
		return next(ctx, method, request)
	}
}

// dropUnused trims the parameters that a session keeps for its life, which a client could make megabytes.
func dropUnused(request mcp.Request) {
	switch request := request.(type) {
	case *mcp.ServerRequest[*mcp.InitializeParams]:
		request.Params = &mcp.InitializeParams{ProtocolVersion: fmt.Sprintf("%.32s", request.Params.ProtocolVersion)}
	case *mcp.InitializedRequest:
		request.Params = &mcp.InitializedParams{}
	case *mcp.ServerRequest[*mcp.SetLoggingLevelParams]: //nolint:staticcheck // older clients still send it
		request.Params = &mcp.SetLoggingLevelParams{Level: mcp.LoggingLevel(fmt.Sprintf("%.32s", request.Params.Level))} //nolint:staticcheck // as above
	}
}

func invalidParams(format string, parts ...any) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf(format, parts...)}
}
