// Command echo is a whole MCP server, made in three steps.
package main

import (
	"context"

	"oslens.invalid/oslens.git/apps/server"
	"oslens.invalid/oslens.git/core/tool"
)

type echoInput struct {
	Message string `json:"message" maxLength:"1000" description:"Text to send back."`
}

type echoOutput struct {
	tool.Result
	Message string `json:"message" verbatim:"true"`
}

// Step 1: write a typed function.
func echo(_ context.Context, in echoInput) (echoOutput, error) {
	return echoOutput{tool.Result{Summary: "Echoed the message."}, in.Message}, nil
}

func main() {
	// Step 2: wrap it as a tool, and name the server.
	spec := tool.Spec{Name: "echo", Toolset: "demo", Effect: tool.Pure, Description: "Send a message back unchanged."}
	s := server.New("echo", server.WithTools(tool.New(spec, echo), countTool()))

	// Step 3: run it.
	s.Main()
}
