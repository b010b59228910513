package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
)

func (p *program) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Fprintf(p.Stdout, "%s %s (%s, %s/%s)\n", p.blueprint.Name, p.blueprint.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
