package promises

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

func TestCommandsAndFlagsAreKept(t *testing.T) {
	facts := commandFacts(t, harness.Binary(t))
	facts = append(facts, commandFacts(t, harness.Build(t, "apps/oslens-eval"))...)
	keep(t, "commands.txt", facts)
}

func commandFacts(t *testing.T, program string, words ...string) []string {
	t.Helper()
	command := harness.Command(t, append(slices.Clone(words), "--help")...)
	command.Path = program
	help := harness.Run(t, command).Stdout
	name := strings.Join(append([]string{filepath.Base(program)}, words...), " ")
	facts := []string{name}
	for _, flag := range regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+)`).FindAllStringSubmatch(help, -1) {
		facts = append(facts, name+" "+flag[1])
	}
	require.Contains(t, facts, name+" --help")
	_, list, _ := strings.Cut(help, "Available Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	for line := range strings.Lines(list) {
		if word := strings.Fields(line)[0]; word != "help" {
			facts = append(facts, commandFacts(t, program, append(words, word)...)...)
		}
	}
	return facts
}

// The configuration's own tests hold its reference to the code.
func TestSettingsAreKept(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "configuration.md"))
	require.NoError(t, err)
	var facts []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z_.]+)` \\| (?:`(.*?)` )?\\|").FindAllStringSubmatch(string(page), -1) {
		facts = append(facts, strings.TrimSpace(row[1]+" "+row[2]))
	}
	keep(t, "settings.txt", append(facts, regexp.MustCompile(`O[A-Z]+(_[A-Z]+)+`).FindAllString(string(page), -1)...))
}
