// Command client starts an MCP server, calls one tool over stdio, and prints the result.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	if len(os.Args) < 4 || !json.Valid([]byte(os.Args[2])) {
		fmt.Fprintln(os.Stderr, "usage: client TOOL JSON-ARGUMENTS SERVER [FLAG...]")
		os.Exit(2)
	}
	server := exec.Command(os.Args[3], os.Args[4:]...)
	server.Stderr = os.Stderr
	if err := call(context.Background(), server, os.Args[1], json.RawMessage(os.Args[2])); err != nil {
		fmt.Fprintln(os.Stderr, "client:", err)
		os.Exit(1)
	}
}

func call(ctx context.Context, server *exec.Cmd, tool string, arguments json.RawMessage) error {
	client := mcp.NewClient(&mcp.Implementation{Name: "client", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	defer session.Close()

	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err
	}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			fmt.Println(text.Text)
		}
	}
	if result.IsError {
		return errors.New("the call failed")
	}
	return nil
}
