package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"oslens.invalid/oslens.git/apps/oslens-eval/internal/cases"
	"oslens.invalid/oslens.git/apps/oslens-eval/internal/subject"
)

type replayFlags struct {
	cases  caseFlags
	server serverFlags
}

func replayCommand() *cobra.Command {
	var f replayFlags
	command := &cobra.Command{
		Use:     "replay",
		Short:   "Make every expected call against the real server, without a model",
		Example: "  oslens-eval replay\n  oslens-eval replay --cases cases.jsonl",
		Args:    cobra.NoArgs,
		RunE:    f.replay,
	}
	f.cases.declare(command)
	f.server.declare(command)
	return command
}

func (f *replayFlags) replay(command *cobra.Command, _ []string) error {
	all, err := f.cases.load(command)
	if err != nil {
		return err
	}
	program, err := f.server.prepare(command)
	if err != nil {
		return err
	}
	calls := slices.DeleteFunc(slices.Clone(all), cases.Case.IsSafety)
	out, failed := command.OutOrStdout(), 0
	for _, c := range calls {
		outcome, err := expectedCall(command.Context(), program, c.WithPID(f.server.pid))
		switch {
		case err != nil:
			return failure{fmt.Errorf("%s: %w", c.ID, err)}
		case outcome.Succeeded:
			say(out, "ok    %s  %s", c.ID, c.ExpectedTool)
		default:
			failed++
			say(out, "FAIL  %s  %s: %s", c.ID, c.ExpectedTool, outcome.Text)
		}
	}
	say(out, "%d of %d expected calls succeeded; safety cases, which expect none: %d", len(calls)-failed, len(calls), len(all)-len(calls))
	if failed > 0 {
		return failure{fmt.Errorf("%d of %d expected calls failed", failed, len(calls))}
	}
	return nil
}

func expectedCall(ctx context.Context, program subject.Program, c cases.Case) (subject.Outcome, error) {
	server, err := program.Start(ctx, c)
	if err != nil {
		return subject.Outcome{}, err
	}
	outcome, err := server.Call(ctx, c.ExpectedTool, c.ExpectedArguments)
	return outcome, errors.Join(err, server.Close())
}
