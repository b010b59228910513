package filesystem

import (
	"context"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/mock/gomock"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/core/host/hostmock"
	"oslens.invalid/oslens.git/core/tool/tooltest"
)

func named(name string, files, bytes, diskBytes int64) host.NamedTally {
	return host.NamedTally{Name: name, Tally: host.Tally{Files: files, Bytes: bytes, DiskBytes: diskBytes}}
}

func distributionOf(t *testing.T, scan host.Scan, arguments string) (distribution, host.ScanRequest) {
	t.Helper()
	var asked host.ScanRequest
	scans := hostmock.NewMockScanSource(gomock.NewController(t))
	scans.EXPECT().Scan(gomock.Any(), gomock.Any()).DoAndReturn(func(_ context.Context, request host.ScanRequest) (host.Scan, error) {
		asked, asked.Progress = request, nil
		return scan, nil
	})
	return tooltest.Call[distribution](t, fileDistribution(scans), arguments), asked
}

func TestDistributionNamesTheLargest(t *testing.T) {
	root := named(".", 2, 10*gibibyte, 8192)
	result, asked := distributionOf(t, host.Scan{
		Root: "/srv", Total: root.Tally,
		LargestDirectories: []host.NamedTally{root, named("vm", 1, 10*gibibyte, 4096)},
		LargestFiles:       []host.NamedTally{named("vm/disk", 1, 10*gibibyte, 0), named("empty", 1, 0, 0)},
		Extensions:         []host.NamedTally{named("", 2, 10*gibibyte, 0)},
	}, `{"top_n": 1}`)

	assert.Equal(t, host.ScanRequest{Path: ".", MaxDepth: 3, MaxFiles: 100_000, Top: 2}, asked)
	assert.Equal(t, "/srv holds 10.0 GiB in 2 files (8.0 KiB on disk). "+
		"The largest file is vm/disk (10.0 GiB, 0 B on disk) and the largest directory vm (10.0 GiB, 4.0 KiB on disk).", result.Summary)
	assert.Equal(t, []rankedPath{{Path: "vm/disk", SizeBytes: 10 * gibibyte}}, result.LargestFiles)
	assert.Len(t, result.LargestDirectories, 1)
	assert.Equal(t, "<no_ext>", result.Extensions[0].Extension)
	assert.False(t, result.Truncated || result.ScanTruncated || result.DepthLimited)
	assert.Empty(t, result.Notes)
}

func TestWhatAScanLeftOutIsSaid(t *testing.T) {
	skipped := host.Skipped{Count: 3, Examples: []string{"a", "b"}}
	for want, scan := range map[string]host.Scan{
		"stopped at max_files (7)":           {HitMaxFiles: true},
		"ran out of time":                    {HitDeadline: true},
		"below max_depth 0: a, b and 1 more": {TooDeep: skipped},
		"other mounts: a, b and 1 more":      {Mounts: skipped},
		"3 paths could not be read":          {Unreadable: skipped},
		"2 symbolic links":                   {SymbolicLinks: 2},
		"1 FIFO":                             {SpecialFiles: 1},
		"4 hard links":                       {ExtraLinks: 4},
		"more than once":                     {HitMaxLinks: true},
	} {
		result, asked := distributionOf(t, scan, `{"max_files": 7, "max_depth": 0, "rank_by": "files"}`)
		assert.Equal(t, host.ScanRequest{Path: ".", MaxFiles: 7, Top: 6, RankBy: host.ByFiles}, asked)
		require.Len(t, result.Notes, 1, want)
		assert.Contains(t, result.Notes[0], want)
		assert.Equal(t, scan.HitMaxFiles || scan.HitDeadline, result.ScanTruncated, want)
		assert.Equal(t, scan.TooDeep.Count > 0, result.DepthLimited, want)
		assert.Equal(t, result.ScanTruncated || result.DepthLimited || scan.Unreadable.Count > 0, strings.Contains(result.Summary, "at least"), want)
	}
}

func TestFiveThousandExtensionsAreBoundedCountedAndNoted(t *testing.T) {
	var scan host.Scan
	for i := range 5000 {
		scan.Extensions = append(scan.Extensions, named(fmt.Sprint(".", i), 1, 2, 3))
	}
	result, _ := distributionOf(t, scan, `{}`)
	assert.Len(t, result.Extensions, 50)
	assert.Equal(t, &fileGroup{FileCount: 4950, TotalBytes: 9900, DiskBytes: 14850}, result.OtherExtensions)
	assert.Contains(t, result.Notes[0], "50 of 5,000")
}

func TestAPathIsTriedUnescapedAndThenAsItStands(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a backslash separates names here")
	}
	scanOf := func(path string) gomock.Matcher {
		return gomock.Cond(func(r host.ScanRequest) bool { return r.Path == path })
	}
	scans := hostmock.NewMockScanSource(gomock.NewController(t))
	gomock.InOrder(
		scans.EXPECT().Scan(gomock.Any(), scanOf("by-uuid")).Return(host.Scan{}, fs.ErrNotExist),
		scans.EXPECT().Scan(gomock.Any(), scanOf(`by\x2duuid`)).Return(host.Scan{Root: `/by\x2duuid`}, nil),
	)
	assert.Equal(t, `/by\\x2duuid`, tooltest.Call[distribution](t, fileDistribution(scans), `{"path": "by\\x2duuid"}`).Root)
}
