package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"oslens.invalid/oslens.git/apps/internal/wiring"
	"oslens.invalid/oslens.git/core/spelling"
)

// launch is how a client starts the server.
type launch struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

type client struct {
	name    string
	where   string
	snippet func(serverName string, l launch) string
}

func clients() []client {
	return []client{
		{"claude-code", "Run this in a shell:", claudeCodeSnippet},
		{"claude-desktop", "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config):", jsonSnippet("mcpServers", "")},
		{"cursor", "Merge this into ~/.cursor/mcp.json:", jsonSnippet("mcpServers", "")},
		{"vscode", "Merge this into .vscode/mcp.json:", jsonSnippet("servers", "stdio")},
		{"codex", "Add this to ~/.codex/config.toml:", codexSnippet},
	}
}

func (p *program) clientConfigCommand() *cobra.Command {
	var names []string
	for _, c := range clients() {
		names = append(names, c.name)
	}
	command := &cobra.Command{
		Use:       "client-config CLIENT",
		Short:     "Print the snippet that adds this server to an MCP client",
		Long:      "CLIENT is one of " + strings.Join(names, ", ") + ".\nFlags such as --toolsets and --config are passed on to the server that the client starts.",
		Args:      expectArgs(1, 2, "one of "+strings.Join(names, ", ")),
		ValidArgs: names,
	}
	host := command.Flags().String("ssh", "", "start the server on `HOST`, through ssh")
	command.RunE = func(command *cobra.Command, words []string) error {
		typed := strings.Join(words, " ")
		at := slices.IndexFunc(names, func(name string) bool { return spelling.Fold(name) == spelling.Fold(typed) })
		if at < 0 {
			return fmt.Errorf("unknown client %q; it must be one of %s", typed, strings.Join(names, ", "))
		}
		serverName, l, err := p.launch(command, *host)
		if err != nil {
			return err
		}
		fmt.Fprintln(p.Stderr, clients()[at].where)
		_, err = fmt.Fprintln(p.Stdout, clients()[at].snippet(serverName, l))
		return err
	}
	return command
}

func (p *program) launch(command *cobra.Command, host string) (serverName string, l launch, err error) {
	if !command.Flags().Changed("ssh") {
		// Better refused now than by a client, which hides the reason.
		err = p.withServer(command, wiring.ForListing, func(server *wiring.Server) error {
			_, err := p.localCaller(server)
			return err
		})
		return asKey(p.blueprint.Name), launch{Command: ownPath(), Args: p.serverArgs(command, absolute)}, err
	}
	if !isPlain(strings.Trim(host, "[]")) || strings.HasPrefix(host, "-") {
		return "", launch{}, fmt.Errorf("--ssh is %q; it must be HOST or USER@HOST", host)
	}
	// ssh hands its words to the remote shell.
	remote := shellWords(append([]string{p.blueprint.Name}, p.serverArgs(command, func(path string) string { return path })...))
	return asKey(p.blueprint.Name + "-" + host), launch{Command: "ssh", Args: append([]string{host}, remote...)}, nil
}

// serverArgs repeats the flags that concern the server. A client starts it in a directory of its own choosing.
func (p *program) serverArgs(command *cobra.Command, resolve func(path string) string) []string {
	args := []string{"--stdio"}
	command.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		switch flag.Name {
		case "ssh":
		case "agent":
			args = append(args, "--agent", *p.flags.agent)
		case "toolsets", "source":
			args = append(args, "--"+flag.Name, strings.Join(values, ","))
		default:
			for _, path := range values {
				args = append(args, "--"+flag.Name, resolve(path))
			}
		}
	})
	return args
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && !strings.HasPrefix(path, "~") {
		return full
	}
	return path
}

// ownPath prefers the name that the program was started by: a package manager's link outlives an upgrade.
func ownPath() string {
	executable, err := os.Executable()
	if err != nil {
		return os.Args[0]
	}
	if link, err := exec.LookPath(os.Args[0]); err == nil {
		if target, _ := filepath.EvalSymlinks(absolute(link)); target == executable {
			return absolute(link)
		}
	}
	return executable
}

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// asKey makes a name that every client accepts for a server.
func asKey(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(alphanumerics+"_", r) {
			return r
		}
		return '-'
	}, name)
}

// isPlain reports whether a shell takes word as it stands.
func isPlain(word string) bool {
	return word != "" && strings.Trim(word, alphanumerics+"_-./:@%,+=") == ""
}

func shellWords(words []string) []string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !isPlain(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return quoted
}

func claudeCodeSnippet(serverName string, l launch) string {
	return strings.Join(shellWords(append([]string{"claude", "mcp", "add", serverName, "--", l.Command}, l.Args...)), " ")
}

func jsonSnippet(section, kind string) func(string, launch) string {
	return func(serverName string, l launch) string {
		l.Type = kind
		snippet, _ := json.MarshalIndent(map[string]map[string]launch{section: {serverName: l}}, "", "  ")
		return string(snippet)
	}
}

// codexSnippet relies on JSON's strings and lists of them being TOML's too.
func codexSnippet(serverName string, l launch) string {
	command, _ := json.Marshal(l.Command)
	args, _ := json.Marshal(l.Args)
	return fmt.Sprintf("[mcp_servers.%s]\ncommand = %s\nargs = %s", serverName, command, args)
}
