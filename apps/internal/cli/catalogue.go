package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"oslens.invalid/oslens.git/apps/internal/wiring"
)

func (p *program) toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tools [NAME]",
		Short: "List the tools, or explain one",
		Args:  expectArgs(0, 1, "at most the name of one tool"),
		ValidArgsFunction: func(command *cobra.Command, words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(words) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return p.completeCall(command, words, typed)
		},
		RunE: func(command *cobra.Command, names []string) error {
			return p.withServer(command, wiring.ForListing, func(server *wiring.Server) error {
				if len(names) == 1 {
					found, err := server.Tools.Find(names[0])
					if err != nil {
						return err
					}
					return p.printer().Tool(found)
				}
				caller, err := p.localCaller(server)
				if err != nil {
					return err
				}
				tools, err := server.Gate.Tools(command.Context(), caller)
				if err != nil {
					return failure{err}
				}
				return p.printer().Catalogue(tools)
			})
		},
	}
}

// completeCall offers tools' names, and then the chosen tool's arguments.
func (p *program) completeCall(command *cobra.Command, words []string, _ string) (offers []cobra.Completion, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	// A completion has nowhere to show an error.
	_ = p.withServer(command, wiring.ForListing, func(server *wiring.Server) error {
		if len(words) == 0 {
			for _, t := range server.Tools.Tools() {
				offers = append(offers, cobra.CompletionWithDesc(t.Spec().Name, t.Spec().Title))
			}
			return nil
		}
		chosen, err := server.Tools.Find(words[0])
		if err != nil {
			return err
		}
		var schema struct {
			Properties map[string]struct{ Description string }
		}
		err = json.Unmarshal(chosen.InputSchema(), &schema)
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			offers = append(offers, cobra.CompletionWithDesc(name+"=", schema.Properties[name].Description))
		}
		directive |= cobra.ShellCompDirectiveNoSpace
		return err
	})
	return offers, directive
}

// expectArgs says what a command takes, where cobra would only count. A negative most is no limit.
func expectArgs(least, most int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, words []string) error {
		if len(words) < least || most >= 0 && len(words) > most {
			return fmt.Errorf("%s takes %s", command.Name(), what)
		}
		return nil
	}
}
