package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"oslens.invalid/oslens.git/apps/internal/config"
	"oslens.invalid/oslens.git/core/policy"
	"oslens.invalid/oslens.git/infrastructure/identity"
)

const tokenOutput = `Token for the client, shown only now (it sends "Authorization: Bearer TOKEN"):

  %s

Lines for the server's configuration file; narrow the permissions to what the agent needs:

security:
  agents:
    %s:
      token_sha256: "%s"
      permissions: ["tools:*"]
`

func (p *program) tokenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "token AGENT",
		Short: "Print a new token, and the configuration lines for it",
		Args:  expectArgs(1, 1, "the name of one agent"),
		RunE: func(_ *cobra.Command, words []string) error {
			name := words[0]
			if name == policy.Anonymous {
				return errors.New(`"anonymous" stands for callers without a token; choose another name`)
			}
			if err := config.CheckAgentName(name); err != nil {
				return err
			}
			if !isPlain(name) || strings.ContainsAny(name, "@:%,") {
				name = strconv.Quote(name)
			}
			token, hash := identity.NewToken()
			_, err := fmt.Fprintf(p.Stdout, tokenOutput, token, name, hash)
			return err
		},
	}
}
