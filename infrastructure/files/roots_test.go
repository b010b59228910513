//go:build unix

package files_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/files"
)

const secretBytes = 7777

// neighbourhood holds the root "proj", what lies around it, and links each way.
func neighbourhood(tb testing.TB) (top, root string) {
	tb.Helper()
	top = tree(tb, map[string]int{"proj/a/b/file": 1, "proj/a/near": 2, "proj-old/secret": secretBytes, "x/secret": secretBytes, "second/file": 3})
	root = filepath.Join(top, "proj")
	symlink(tb, "../x", root, "out")
	symlink(tb, top+"/x/secret", root, "absolute-out")
	symlink(tb, top+"/x/missing", root, "dangling-out")
	symlink(tb, "a/b", root, "in")
	symlink(tb, root+"/a/b", root, "absolute-in")
	symlink(tb, "../second", root, "to-second")
	symlink(tb, "loop", root, "loop")
	symlink(tb, "proj", top, "alias")
	symlink(tb, "outer-loop", top, "outer-loop")
	symlink(tb, "proj/a/b", top, "deep-alias")
	return top, root
}

func TestPathsOutsideAreRefusedAlikeWhetherOrNotTheyExist(t *testing.T) {
	top, root := neighbourhood(t)
	machine := within(t, root)
	for _, path := range []string{
		top, top + "/proj-old", top + "/proj-old/secret", top + "/proj-new", root + "/../x", root + "/../missing", "..", "../x/secret",
		"out", "out/secret", "out/missing", "out/secret/below", "out/..", "absolute-out", "dangling-out", "to-second/file",
		"missing/../../x", top + "/outer-loop", "/", "/etc/passwd",
	} {
		_, statErr := machine.Metadata.Stat(t.Context(), path)
		_, scanErr := machine.Scans.Scan(t.Context(), everything(path))
		_, openErr := machine.Contents.Open(t.Context(), path)
		_, siblingsErr := machine.Siblings.Siblings(t.Context(), path)
		for _, err := range []error{statErr, scanErr, openErr, siblingsErr} {
			require.ErrorIs(t, err, host.ErrOutsideRoots, path)
			assert.NotErrorIs(t, err, fs.ErrNotExist, path)
		}
		assert.EqualError(t, statErr, `"`+path+`" is outside the roots; the allowed roots are `+root+" (set with --allowed-root)")
	}
}

func TestADetourTellsNothingAboutWhatIsOutside(t *testing.T) {
	top, root := neighbourhood(t)
	for _, detour := range []string{"x", "missing", "deep-alias", "outer-loop"} {
		state, err := within(t, root).Metadata.Stat(t.Context(), top+"/"+detour+"/../proj/a/near")
		require.NoError(t, err, detour)
		assert.Equal(t, root+"/a/near", state.Path)
	}
}

func TestEveryHonestSpellingIsServed(t *testing.T) {
	top, root := neighbourhood(t)
	t.Setenv("HOME", top)
	for _, rootSpelling := range []string{root, root + "/", root + "/a/..", top + "/alias", "~/proj", "proj", "./alias/"} {
		machine := attach(t, files.Roots{Allowed: []string{rootSpelling}, LaunchDir: top})
		for _, path := range []string{
			"a/b/file", "./a//b/./file", "a/b/../b/file", "../proj/a/b/file", "in/file", "in/../b/file", "absolute-in/file",
			root + "/a/b/file", top + "/alias/a/b/file", top + "/deep-alias/file", "~/proj/a/b/file", "/.." + root + "/a/b/file",
		} {
			state, err := machine.Metadata.Stat(t.Context(), path)
			require.NoError(t, err, "root %s, path %s", rootSpelling, path)
			assert.Equal(t, root+"/a/b/file", state.Path)
		}
	}
}

func TestTheTopMayBeGivenOnPurpose(t *testing.T) {
	_, root := neighbourhood(t)
	for path, want := range map[string]string{"/": "/", ".": "/", root + "/in": root + "/a/b"} {
		state, err := within(t, "/").Metadata.Stat(t.Context(), path)
		require.NoError(t, err)
		assert.Equal(t, want, state.Path)
	}
}

func TestALinkMayLeadIntoAnotherRoot(t *testing.T) {
	top, root := neighbourhood(t)
	state, err := within(t, root, top+"/second").Metadata.Stat(t.Context(), "to-second/file")
	require.NoError(t, err)
	assert.EqualValues(t, 3, state.SizeBytes)
}

func TestWhereRelativePathsStart(t *testing.T) {
	top, root := neighbourhood(t)
	for want, roots := range map[string]files.Roots{
		root + "/a":     {Allowed: []string{top + "/second", root}, LaunchDir: top + "/alias/a"},
		top + "/second": {Allowed: []string{top + "/second", root}, LaunchDir: top},
		root:            {LaunchDir: root},
	} {
		state, err := attach(t, roots).Metadata.Stat(t.Context(), ".")
		require.NoError(t, err)
		assert.Equal(t, want, state.Path)
	}
}

func TestDefaults(t *testing.T) {
	top, root := neighbourhood(t)

	_, err := attach(t, files.Roots{LaunchDir: "/"}).Metadata.Stat(t.Context(), ".")
	assert.ErrorIs(t, err, host.ErrOutsideRoots)
	assert.ErrorContains(t, err, "--allowed-root")

	_, err = attach(t, files.Roots{LaunchDir: root}).Contents.Open(t.Context(), "a/near")
	assert.ErrorIs(t, err, host.ErrOutsideRoots, "an allowed root is not readable")
	assert.ErrorContains(t, err, "--readable-root")

	inForce, err := files.Roots{LaunchDir: top + "/alias", Readable: []string{"in", "a/b"}}.InForce()
	require.NoError(t, err)
	assert.Equal(t, []string{root}, inForce.Allowed)
	assert.Equal(t, []string{root + "/a/b"}, inForce.Readable)
}

func TestARootMustBeADirectory(t *testing.T) {
	_, root := neighbourhood(t)
	for want, roots := range map[string]files.Roots{
		`allowed root "` + root + `/a/near": not a directory`:          {Allowed: []string{root + "/a/near"}},
		`readable root "` + root + `/gone": no such file or directory`: {Readable: []string{root + "/gone"}},
		"one of the allowed roots is empty; name a directory":          {Allowed: []string{""}},
	} {
		assert.EqualError(t, files.Attach(&host.Machine{}, roots), want)
	}
}

func TestFaultsInsideAreNamed(t *testing.T) {
	_, root := neighbourhood(t)
	machine := within(t, root)
	for _, path := range []string{"missing", "missing/below", "a/near/below"} {
		_, err := machine.Metadata.Stat(t.Context(), path)
		assert.ErrorIs(t, err, fs.ErrNotExist, path)
		assert.ErrorContains(t, err, "relative paths start at "+root)
	}
	for path, want := range map[string]string{
		"loop": "too many levels", "a\x00": "NUL", "a/near": "not a directory", strings.Repeat("a/", 20_000): "at most",
	} {
		_, err := machine.Scans.Scan(t.Context(), everything(path))
		assert.ErrorContains(t, err, want)
	}
}

func TestNothingLeaksWhileADirectoryIsSwappedForALink(t *testing.T) {
	for _, swapped := range []string{"proj/dir", "proj/dir/secret", "proj"} {
		t.Run(swapped, func(t *testing.T) {
			top := tree(t, map[string]int{"proj/dir/secret": 1, "outside/dir/secret": secretBytes})
			machine := within(t, top+"/proj")
			symlink(t, top+strings.Replace("/"+swapped, "proj", "outside", 1), top, "link")
			stop, stopped := make(chan struct{}), make(chan struct{})
			go func() {
				defer close(stopped)
				swapUntil(stop, filepath.Join(top, swapped), top+"/link", top+"/parked")
			}()
			defer func() { close(stop); <-stopped }()

			// Both outcomes must have been met often, or the race was never run.
			for served, refused := 0, 0; served < 100 || refused < 100; {
				for _, size := range sizesSeen(t, machine) {
					require.Less(t, size, int64(secretBytes))
					if size < 0 {
						refused++
					} else {
						served++
					}
				}
			}
		})
	}
}

func swapUntil(stop <-chan struct{}, path, link, parked string) {
	for {
		for _, move := range [][2]string{{path, parked}, {link, path}, {path, link}, {parked, path}} {
			_ = os.Rename(move[0], move[1])
		}
		select {
		case <-stop:
			return
		default:
		}
	}
}

// sizesSeen asks every port about dir/secret. A failure is -1.
func sizesSeen(t *testing.T, machine host.Machine) []int64 {
	t.Helper()
	sizes := []int64{-1, -1, -1, -1, -1}
	if state, err := machine.Metadata.Stat(t.Context(), "dir/secret"); err == nil {
		sizes[0] = state.SizeBytes
	}
	if file, err := machine.Contents.Open(t.Context(), "dir/secret"); err == nil {
		sizes[1] = file.Size()
		file.Close()
	}
	if siblings, err := machine.Siblings.Siblings(t.Context(), "dir/secret"); err == nil && len(siblings.Files) > 0 {
		sizes[2] = siblings.Files[0].SizeBytes
	}
	for i, path := range []string{".", "dir"} {
		if result, err := machine.Scans.Scan(t.Context(), everything(path)); err == nil {
			sizes[3+i] = result.Total.Bytes
		}
	}
	return sizes
}

func FuzzPathsStayInside(f *testing.F) {
	for _, path := range []string{"in/../../out/secret", "../proj-old/secret", "absolute-in/../../..", "~", "loop/..", "a/\xff/../near", "//"} {
		f.Add(path)
	}
	_, root := neighbourhood(f)
	machine := within(f, root)
	f.Fuzz(func(t *testing.T, path string) {
		state, err := machine.Metadata.Stat(t.Context(), path)
		if err != nil {
			return
		}
		require.NotEqualValues(t, secretBytes, state.SizeBytes)
		resolved, err := filepath.EvalSymlinks(state.Path)
		require.NoError(t, err)
		require.True(t, strings.HasPrefix(resolved+"/", root+"/"), resolved)
	})
}
