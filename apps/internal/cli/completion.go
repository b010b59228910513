package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// completionCommand replaces cobra's, which exits 0 for a shell that it does not know.
func completionCommand() *cobra.Command {
	const shells = "bash, zsh, fish or powershell"
	return &cobra.Command{
		Use:       "completion SHELL",
		Short:     "Print the completion script for " + shells,
		Args:      expectArgs(1, 1, shells),
		ValidArgs: []cobra.Completion{"bash", "zsh", "fish", "powershell"},
		RunE: func(command *cobra.Command, words []string) error {
			switch root, out := command.Root(), command.OutOrStdout(); words[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			}
			return fmt.Errorf("unknown shell %q; it must be %s", words[0], shells)
		},
	}
}
