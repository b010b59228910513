package server_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"

	"go.uber.org/fx"

	"oslens.invalid/oslens.git/apps/server"
	"oslens.invalid/oslens.git/core/policy"
	"oslens.invalid/oslens.git/core/tool"
)

type greetInput struct {
	Name string `json:"name" maxLength:"100" description:"Whom to greet."`
}

func greet(_ context.Context, in greetInput) (tool.Result, error) {
	return tool.Result{Summary: "Hello, " + in.Name + "."}, nil
}

var greetTool = tool.New(tool.Spec{Name: "greet", Toolset: "manners", Effect: tool.Pure, Description: "Greet someone."}, greet)

// A program would call Main; Run is the same command line, with its surroundings given.
func Example() {
	s := server.New("greeter", server.WithTools(greetTool))
	s.Run(context.Background(), []string{"call", "greet", "name=Ada"}, nil, os.Stdout, os.Stderr)
	// Output: Hello, Ada.
}

// postGreeting does what curl would, and returns the status.
func postGreeting(app http.Handler, path, token string) int {
	const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "greet", "arguments": {"name": "Ada"}}}`
	request := httptest.NewRequest(http.MethodPost, "https://app.example.com"+path, strings.NewReader(call))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response := httptest.NewRecorder()
	app.ServeHTTP(response, request)
	return response.Code
}

// The server is mounted under a prefix of an existing application.
func ExampleServer_Handler() {
	ctx, mux := context.Background(), http.NewServeMux()

	handler, err := server.New("greeter", server.WithTools(greetTool), server.WithSettings(`
transport: {allowed_hosts: [app.example.com]}
security: {agents: {anonymous: {permissions: ["tools:greet"]}}}
`)).Handler(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer handler.Close()
	mux.Handle("/assistant/", http.StripPrefix("/assistant", handler))

	fmt.Println(postGreeting(mux, "/assistant/mcp/invoke", ""))
	// Output: 200
}

// sessions stands for an application's own sign-in: users by token.
type sessions map[string]string

func (s sessions) Authenticate(_ context.Context, token string) (policy.Caller, error) {
	user, found := s[token]
	if !found {
		return policy.Caller{}, errors.New("no such session")
	}
	return policy.Caller{Agent: user}, nil
}

// roles stands for its own access rules: permissions by user.
type roles map[string][]string

func (r roles) Permissions(_ context.Context, caller policy.Caller) ([]string, error) {
	return r[caller.Agent], nil
}

func ExampleWithAuthenticator() {
	handler, err := server.New("greeter",
		server.WithTools(greetTool),
		server.WithSettings(`transport: {allowed_hosts: [app.example.com]}`),
		server.WithAuthenticator(sessions{"token-1": "ada", "token-2": "bob"}),
		server.WithPermissions(roles{"ada": {"tools:manners"}}),
	).Handler(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer handler.Close()

	for _, token := range []string{"token-1", "token-2", "guess"} {
		fmt.Println(token, postGreeting(handler, "/mcp/invoke", token))
	}
	// Output:
	// token-1 200
	// token-2 403
	// guess 401
}

// Permissions hold on stdio too, for a caller that names an agent.
func ExampleWithPermissions() {
	s := server.New("greeter", server.WithTools(greetTool), server.WithPermissions(roles{"ada": {"tools:greet"}}))
	for _, agent := range []string{"ada", "bob"} {
		s.Run(context.Background(), []string{"call", "greet", "name=Eve", "--agent", agent}, nil, os.Stdout, os.Stdout)
	}
	// Output:
	// Hello, Eve.
	// greeter: permission denied: agent "bob" lacks "tools:greet" or "tools:manners"; only the server's operator can grant it
}

type printedAudit struct{}

func (printedAudit) Write(record policy.Record) error {
	_, err := fmt.Println("audit:", record.Caller.Agent, record.Tool, string(record.Arguments), record.Outcome)
	return err
}

func ExampleWithAuditSink() {
	s := server.New("greeter", server.WithTools(greetTool), server.WithAuditSink(printedAudit{}))
	s.Run(context.Background(), []string{"call", "greet", "name=Ada"}, nil, os.Stdout, os.Stderr)
	// Output:
	// audit: local greet {"name":"Ada"} ok
	// Hello, Ada.
}

type tickets struct{ issued atomic.Int64 }

func openTickets(lifecycle fx.Lifecycle) *tickets {
	t := &tickets{}
	lifecycle.Append(fx.StopHook(func() { fmt.Println("closing after", t.issued.Load()) }))
	return t
}

// ticketTool changes something, and says so in its Effect.
func ticketTool(t *tickets) tool.Tool {
	spec := tool.Spec{Name: "take_ticket", Toolset: "queue", Effect: tool.Writes, Description: "Take the next ticket."}
	return tool.New(spec, func(context.Context, struct{}) (tool.Result, error) {
		return tool.Result{Summary: fmt.Sprintf("Yours is number %d.", t.issued.Add(1))}, nil
	})
}

// A tool that writes gets what it writes to from fx.
func ExampleWithFx() {
	s := server.New("queue", server.WithFx(fx.Provide(openTickets), server.ProvideTool(ticketTool)))
	s.Run(context.Background(), []string{"call", "take_ticket"}, nil, os.Stdout, os.Stderr)
	// Output:
	// Yours is number 1.
	// closing after 1
}
