package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"oslens.invalid/oslens.git/apps/oslens-eval/internal/cases"
)

type renderFlags struct {
	cases  caseFlags
	pid    int
	output string
}

func renderCommand() *cobra.Command {
	var f renderFlags
	command := &cobra.Command{
		Use:     "render --controlled-pid N --output FILE",
		Short:   "Write the cases with a running process's PID in place of " + cases.Placeholder,
		Example: "  sleep 3600 &\n  oslens-eval render --controlled-pid $! --output cases.jsonl",
		Args:    cobra.NoArgs,
		RunE:    f.render,
	}
	f.cases.declare(command)
	command.Flags().IntVar(&f.pid, pidFlag, 0, "`PID` of a process of yours that will outlast the run (required)")
	command.Flags().StringVarP(&f.output, "output", "o", "-", "write the cases to `FILE`; - is standard output")
	markRequired(command, pidFlag)
	return command
}

func (f *renderFlags) render(command *cobra.Command, _ []string) error {
	all, err := f.cases.load(command)
	if err := errors.Join(err, checkRunning(command.Context(), f.pid)); err != nil {
		return err
	}
	var text []byte
	for _, c := range all {
		text = append(text, c.WithPID(f.pid).Line()...)
	}
	if f.output == "-" {
		_, err = command.OutOrStdout().Write(text)
		return err
	}
	if sameFile(f.output, f.cases.file) {
		return fmt.Errorf("--output %s is the file of cases; its placeholders would be lost", f.output)
	}
	if err := os.MkdirAll(filepath.Dir(f.output), 0o755); err != nil {
		return err
	}
	return os.WriteFile(f.output, text, 0o644)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
