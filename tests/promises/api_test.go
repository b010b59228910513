package promises

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

const modulePrefix = "oslens.invalid/oslens.git/"

func TestTheGoAPIIsKept(t *testing.T) {
	list := exec.Command("go", "list", "-trimpath", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", "./core/...", "./infrastructure/...", "./adapters/...", "./apps/server/...", "./apps/builtin/...")
	list.Dir, list.Env = harness.Root(), append(os.Environ(), "CGO_ENABLED=0")
	listed := harness.Run(t, list)
	require.Zero(t, listed.Status, listed.Stderr)

	var facts []string
	for line := range strings.Lines(listed.Stdout) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(words) < 3 || words[1] == "main" || strings.Contains(words[0], "/internal") {
			continue
		}
		imported, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(words[2]) }).Import(words[0])
		require.NoError(t, err)
		for _, name := range imported.Scope().Names() {
			// A mock's methods follow from its port's.
			if object := imported.Scope().Lookup(name); object.Exported() && (words[1] != "hostmock" || strings.HasPrefix(name, "New")) {
				for _, fact := range describe(object) {
					facts = append(facts, strings.TrimPrefix(words[0], modulePrefix)+": "+fact)
				}
			}
		}
	}
	keep(t, "api.txt", facts)
}

func describe(object types.Object) []string {
	qualify := func(p *types.Package) string {
		if p == object.Pkg() {
			return ""
		}
		return p.Name()
	}
	named, isType := object.Type().(*types.Named)
	if _, declaresType := object.(*types.TypeName); !declaresType || !isType {
		return []string{types.ObjectString(object, qualify)}
	}
	// An interface is one fact, because a method added to it breaks whoever implements it.
	facts := []string{types.ObjectString(object, qualify)}
	if structure, ok := named.Underlying().(*types.Struct); ok {
		facts[0] = "type " + object.Name() + " struct"
		for field := range structure.Fields() {
			if field.Exported() {
				facts = append(facts, fmt.Sprintf("field %s.%s %s", object.Name(), field.Name(), types.TypeString(field.Type(), qualify)))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			facts = append(facts, types.ObjectString(method, qualify))
		}
	}
	return facts
}
