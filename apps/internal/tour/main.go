// Command tour is "make run": it holds an MCP conversation with a built oslens
// over stdio, as any client would, and shows the answers.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"oslens.invalid/oslens.git/adapters/terminal"
)

var questions = []struct{ text, tool, arguments string }{
	{"How much memory is in use?", "get_memory_info", `{}`},
	{"What is running?", "get_process_tree", `{"max_depth":2,"max_nodes":12}`},
	{"Round robin with slice 1: A needs 4, B needs 2. How long does each wait?", "simulate_cpu_scheduling",
		`{"algorithm":"RR","time_slice":1,"jobs":[{"pid":"A","burst":4},{"pid":"B","burst":2}]}`},
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: tour PATH-OF-OSLENS")
		os.Exit(2)
	}
	if err := tour(context.Background(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "tour:", err)
		os.Exit(1)
	}
}

func tour(ctx context.Context, oslens string) error {
	server := exec.Command(oslens, "--stdio")
	server.Stderr = os.Stderr
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tour"}, nil).Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	list, err := session.ListTools(ctx, nil)
	if err != nil {
		return err
	}
	about := session.InitializeResult()
	fmt.Printf("Connected over stdio to %s %s: MCP %s, %d tools.\n", about.ServerInfo.Name, about.ServerInfo.Version, about.ProtocolVersion, len(list.Tools))

	for _, question := range questions {
		fmt.Printf("\n> %s\n> %s %s\n\n", question.text, question.tool, question.arguments)
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: question.tool, Arguments: json.RawMessage(question.arguments)})
		if err != nil {
			return err
		}
		text, _ := result.Content[0].(*mcp.TextContent)
		if result.IsError {
			return errors.New(text.Text)
		}
		if err := terminal.New(os.Stdout).Result(question.tool, json.RawMessage(text.Text)); err != nil {
			return err
		}
	}

	line, err := exec.Command(oslens, "client-config", "claude-code").Output()
	if err == nil {
		fmt.Printf("\nTo add oslens to Claude Code (for other clients, see %s client-config --help):\n\n  %s", oslens, line)
	}
	return err
}
