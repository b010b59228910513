//go:build interop && linux

package install

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

func TestMakeInstallFromAGitURL(t *testing.T) {
	user := newShell(t)
	user.run(`git clone --quiet "file://$1" "my clone"`, newRepository(t).dir)

	prefix := filepath.Join(user.dir, "my prefix")
	user.run(`make -C "my clone" install PREFIX="$1"`, prefix)
	assertAnswers(t, filepath.Join(prefix, "bin/oslens"))
	assert.Contains(t, user.run(`. "$1/share/bash-completion/completions/oslens"; complete -p oslens`, prefix), "oslens")
	assert.Empty(t, user.run(`git -C "my clone" status --porcelain`))

	user.run(`touch "$1/bin/other"; make -C "my clone" uninstall PREFIX="$1"`, prefix)
	assert.Equal(t, "other", user.run(`find "$1" -type f -printf '%f\n'`, prefix))

	user.run(`make -C "my clone" install DESTDIR="$PWD/staged" PREFIX=/opt/oslens`)
	assert.FileExists(t, filepath.Join(user.dir, "staged/opt/oslens/bin/oslens"))
}

// newGopher is a Go developer who has never seen oslens. Modules come from this
// machine's cache, so no name is looked up, into one that is thrown away.
func newGopher(t *testing.T, repository shell) shell {
	t.Helper()
	gopher, home := newShell(t), t.TempDir()
	return gopher.with("OSLENS="+repository.dir,
		"GOPROXY=file://"+gopher.run(`go env GOMODCACHE`)+"/cache/download", "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=",
		"GOMODCACHE="+home+"/modules", "GOENV="+home+"/env", "GOBIN="+gopher.dir+"/bin", "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0")
}

func TestLibraryFromAnUntaggedClone(t *testing.T) {
	gopher := newGopher(t, newRepository(t))
	for page, want := range map[string]string{"docs/library.md": "Hello, Ada.", "docs/agent-primer.md": "2 orders are open."} {
		gopher.dir = t.TempDir()
		harness.WriteFile(t, filepath.Join(gopher.dir, "main.go"), documented(t, page, "go", "func main()"))
		gopher.run(`go mod init example.com/mine`)
		gopher.run(documented(t, page, "sh", "go mod edit -replace"))
		assert.Contains(t, gopher.run(documented(t, page, "sh", "go build")), want, page)
	}
}

func TestGoInstallAndGoGetAfterARelease(t *testing.T) {
	const version = "1.234.5"
	repository := newRepository(t)
	repository.run(`make release VERSION="$1"`, version)
	assert.Empty(t, repository.run(`git status --porcelain`))
	assert.Len(t, strings.Fields(repository.run(`git tag --points-at HEAD`)), 6)
	assert.Contains(t, repository.fail(`make release VERSION="v$1"`, version), "already released")
	gopher := newGopher(t, repository)

	gopher.run(documented(t, "docs/install.md", "sh", "go install"))
	assertAnswers(t, filepath.Join(gopher.dir, "bin/oslens"))
	assert.Contains(t, gopher.run(`bin/oslens version`), "oslens "+version+" ")
	assert.Equal(t, "4", gopher.run(`go version -m bin/oslens | grep -cP "oslens.git/\w+\tv$1\t"`, version), "each module is at the new version")

	const guide = "docs/library.md"
	harness.WriteFile(t, filepath.Join(gopher.dir, "main.go"), documented(t, guide, "go", "func main()"))
	gopher.run(`go mod init example.com/mine`)
	gopher.run(documented(t, guide, "sh", "go get"))
	assert.Contains(t, gopher.run(documented(t, guide, "sh", "go build")), "Hello, Ada.")
	assert.NotContains(t, gopher.run(`cat go.mod`), "replace")
}

func TestReleaseRefusesAndLeavesNothing(t *testing.T) {
	repository := newRepository(t)
	for _, version := range []string{"", "1.2", "01.2.3", "1.2.3+build", "1.2.3-01", "1.2.3; true", "2.0.0"} {
		assert.Contains(t, repository.fail(`make release VERSION="$1"`, version), "VERSION is", version)
	}
	repository.run(`echo broken >>apps/oslens/main.go`)
	assert.Contains(t, repository.fail(`make release VERSION=1.2.3`), "working tree has changes")
	repository.run(`git commit --quiet --all --message Break`)
	assert.Contains(t, repository.fail(`make release VERSION=1.2.3`), "does not build")
	assert.Empty(t, repository.run(`git tag; git status --porcelain`))
}

func TestTidyCheckFailsUntilTidyHasRun(t *testing.T) {
	repository := newRepository(t)
	repository = repository.with("GOPROXY=file://"+repository.run(`go env GOMODCACHE`)+"/cache/download", "GOSUMDB=off")
	repository.run(`sed -i "s, // indirect,," adapters/go.mod; rm core/go.sum`)
	assert.Contains(t, repository.fail(`make tidy-check`), "not tidy: core/go.sum adapters/go.mod")
	repository.run(`make tidy`)
	assert.Empty(t, repository.run(`git status --porcelain`))
}
