// Package server makes a secure MCP server from typed functions. Write a
// function, wrap it with tool.New, and run it:
//
//	server.New("echo", server.WithTools(echo)).Main()
//
// The program then serves stdio and HTTP with tokens, permissions, a rate limit
// and an audit log, and has commands to list and call its tools. To add MCP to
// an existing HTTP application instead, mount [Server.Handler].
package server

import (
	"context"
	"io"
	"os"
	"runtime/debug"

	"oslens.invalid/oslens.git/apps/internal/cli"
	"oslens.invalid/oslens.git/apps/internal/wiring"
)

// Server describes an MCP server. It holds nothing open until it is run.
type Server struct {
	blueprint wiring.Blueprint
}

// New describes a server. Its name is what clients see, and what its help calls the program.
func New(name string, options ...Option) *Server {
	s := &Server{wiring.Blueprint{Name: name, Version: "dev"}}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		s.blueprint.Version = build.Main.Version
	}
	for _, option := range options {
		option(&s.blueprint)
	}
	return s
}

// Main runs the command line with the process's arguments, and exits.
func (s *Server) Main() {
	os.Exit(s.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run runs the command line, and returns the exit status: 0 for success, 1 when
// a call failed, 2 for bad usage or configuration. A server drains and returns
// when ctx is done, or on SIGINT or SIGTERM.
func (s *Server) Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return cli.Run(ctx, &s.blueprint, cli.Process{Args: args, Environment: os.Environ(), Stdin: stdin, Stdout: stdout, Stderr: stderr})
}
