//go:build unix

package files_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/core/host"
)

// manyFiles has directories × filesEach empty files.
func manyFiles(tb testing.TB, directories, filesEach int) string {
	tb.Helper()
	sizes := map[string]int{}
	for i := range directories * filesEach {
		sizes[fmt.Sprintf("d%d/f%d.e%d", i/filesEach, i, i%7)] = 0
	}
	return tree(tb, sizes)
}

func TestScanAddsUpByDirectoryAndExtension(t *testing.T) {
	result := scan(t, tree(t, map[string]int{
		"a/b/x.LOG": 400, "a/y.log": 200, "c/z.tar.gz": 100, ".profile": 10, "name.": 5, "Ü.ÄB": 2, "empty/": 0,
	}))
	assert.EqualValues(t, 6, result.Total.Files)
	assert.EqualValues(t, 717, result.Total.Bytes)
	assert.EqualValues(t, 5, result.Directories)
	assert.Equal(t, map[string]int64{".log": 600, ".gz": 100, "": 15, ".äb": 2}, bytesByName(result.Extensions))
	assert.Equal(t, map[string]int64{".": 717, "a": 600, "a/b": 400, "c": 100, "empty": 0}, bytesByName(result.LargestDirectories))
	assert.Equal(t, ".log", result.Extensions[0].Name)
	assert.Equal(t, "a/b/x.LOG", result.LargestFiles[0].Name)
	assert.Equal(t, "a", result.LargestDirectories[1].Name)
}

func TestRankingsKeepTheLargestAndBreakTiesByPath(t *testing.T) {
	top := tree(t, map[string]int{"many/1": 1, "many/2": 1, "many/3": 1, "big/d": 9, "c": 9, "b": 9, "a": 9})
	result := scan(t, top, func(r *host.ScanRequest) { r.Top = 2 })
	assert.Equal(t, map[string]int64{"a": 9, "b": 9}, bytesByName(result.LargestFiles))
	assert.Equal(t, "big", result.LargestDirectories[1].Name)

	result = scan(t, top, func(r *host.ScanRequest) { r.RankBy = host.ByFiles })
	assert.Equal(t, "many", result.LargestDirectories[1].Name)
}

func TestHardLinksCountOnceAndSparseFilesShowBothSizes(t *testing.T) {
	const mebibyte, sparseBytes = 1 << 20, 10 << 30
	top := tree(t, map[string]int{"data": mebibyte, "links/": 0, "sparse": 0})
	for i := range 4 {
		require.NoError(t, os.Link(top+"/data", fmt.Sprintf("%s/links/%d", top, i)))
	}
	require.NoError(t, os.Truncate(top+"/sparse", sparseBytes))

	result := scan(t, top)
	assert.EqualValues(t, 6, result.Total.Files)
	assert.EqualValues(t, 4, result.ExtraLinks)
	assert.EqualValues(t, sparseBytes+mebibyte, result.Total.Bytes)
	assert.Less(t, result.Total.DiskBytes, int64(2*mebibyte))
	require.Len(t, result.LargestFiles, 2)
	assert.Equal(t, host.NamedTally{Name: "sparse", Tally: host.Tally{Files: 1, Bytes: sparseBytes}}, result.LargestFiles[0])

	assert.Equal(t, "data", scan(t, top, func(r *host.ScanRequest) { r.RankBy = host.ByDisk }).LargestFiles[0].Name)
}

func TestMaxFiles(t *testing.T) {
	top := manyFiles(t, 600, 3)
	require.NoError(t, os.Mkdir(top+"/z", 0o755))
	symlink(t, "nowhere", top, "z", "link")

	exact := scan(t, top, func(r *host.ScanRequest) { r.MaxFiles = 1800 })
	assert.False(t, exact.HitMaxFiles)
	assert.EqualValues(t, 1800, exact.Total.Files)
	assert.EqualValues(t, 602, exact.Directories)

	short := scan(t, top, func(r *host.ScanRequest) { r.MaxFiles = 1799 })
	assert.True(t, short.HitMaxFiles)
	assert.EqualValues(t, 1799, short.Total.Files)
	for range 5 {
		assert.Equal(t, short, scan(t, top, func(r *host.ScanRequest) { r.MaxFiles = 1799 }), "timing must not matter")
	}
}

func TestMaxDepth(t *testing.T) {
	top := tree(t, map[string]int{"top": 1, "a/one": 10, "a/b/large": 1000, "c/empty/": 0})
	for depth, want := range []struct {
		bytes   int64
		tooDeep []string
	}{{1, []string{"a", "c"}}, {11, []string{"a/b"}}, {1011, nil}} {
		result := scan(t, top, func(r *host.ScanRequest) { r.MaxDepth = depth })
		assert.Equal(t, want.bytes, result.Total.Bytes)
		assert.Equal(t, want.tooDeep, result.TooDeep.Examples)
		assert.False(t, result.HitMaxFiles)
	}
}

func TestOddEntriesAreCountedAndNeverOpened(t *testing.T) {
	outside := tree(t, map[string]int{"large": 9999})
	top := tree(t, map[string]int{"line\nbreak": 2})
	if os.WriteFile(top+"/caf\xe9.\xffA", []byte("x"), 0o644) != nil {
		t.Skip("this file system takes only UTF-8 names")
	}
	require.NoError(t, unix.Mkfifo(top+"/fifo", 0o644))
	symlink(t, outside, top, "directory-link")
	symlink(t, outside+"/large", top, "file-link")

	result := scan(t, top)
	assert.Equal(t, map[string]int64{"caf\xe9.\xffA": 1, "line\nbreak": 2}, bytesByName(result.LargestFiles))
	assert.Equal(t, map[string]int64{".\xffa": 1, "": 2}, bytesByName(result.Extensions))
	assert.EqualValues(t, 2, result.SymbolicLinks)
	assert.EqualValues(t, 1, result.SpecialFiles)
}

func TestAnUnreadableDirectoryIsNamed(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every directory; the end-to-end tests cover this as an ordinary user")
	}
	top := tree(t, map[string]int{"closed/hidden": 100, "open/seen": 1})
	require.NoError(t, os.Chmod(top+"/closed", 0))
	defer os.Chmod(top+"/closed", 0o755) //nolint:errcheck // TempDir reports what it cannot remove

	result := scan(t, top)
	assert.Equal(t, host.Skipped{Count: 1, Examples: []string{"closed"}}, result.Unreadable)
	assert.EqualValues(t, 1, result.Total.Bytes)
}

func TestADeepTreeNeedsFewDescriptors(t *testing.T) {
	top := tree(t, map[string]int{strings.Repeat("d/", 256) + "file": 5})
	var limit unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &limit))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 32, Max: limit.Max}))
	defer func() { require.NoError(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)) }()

	result := scan(t, top)
	assert.Zero(t, result.Unreadable.Count)
	assert.EqualValues(t, 5, result.Total.Bytes)
}

func TestStoppingEarly(t *testing.T) {
	top := manyFiles(t, 40, 50)
	scans := within(t, top).Scans
	descriptors := func() int {
		open, err := os.ReadDir("/dev/fd")
		require.NoError(t, err)
		return len(open)
	}
	before := descriptors()

	t.Run("near the deadline gives what there is", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 45*time.Second)
			defer cancel()
			request := everything(top)
			request.Progress = func(int64) { time.Sleep(44*time.Second + time.Millisecond) }
			result, err := scans.Scan(ctx, request)
			require.NoError(t, err)
			assert.True(t, result.HitDeadline)
			assert.Positive(t, result.Total.Files)
			assert.Less(t, result.Total.Files, int64(2000))
		})
	})
	t.Run("on cancellation fails", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			request, reports := everything(top), 0
			request.Progress = func(int64) { reports++; cancel() }
			_, err := scans.Scan(ctx, request)
			assert.ErrorIs(t, err, context.Canceled)
			assert.Equal(t, 1, reports)
		})
	})
	assert.Equal(t, before, descriptors(), "every directory is closed")
}

func BenchmarkScan(b *testing.B) {
	top := manyFiles(b, 300, 100)
	b.ReportAllocs()
	for b.Loop() {
		scan(b, top)
	}
}
