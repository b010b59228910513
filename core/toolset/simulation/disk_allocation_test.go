package simulation

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/tool/tooltest"
)

func layOut(t *testing.T, format string, parts ...any) diskAllocationResult {
	t.Helper()
	return tooltest.Call[diskAllocationResult](t, diskAllocation(), fmt.Sprintf(format, parts...))
}

func TestIndexedAllocation(t *testing.T) {
	const arguments = `{"strategy":"indexed","total_blocks":7,"occupied_blocks":[1],"files":[
		{"name":"a","size_bytes":4097},{"name":"empty","size_bytes":0},{"name":"huge","size_bytes":9223372036854775807},{"name":7,"size_bytes":1}]}`
	assert.JSONEq(t, `[
		{"file":"a","size_bytes":4097,"data_blocks_needed":2,"allocated":true,"data_blocks":[2,3],"index_block":0},
		{"file":"empty","size_bytes":0,"data_blocks_needed":0,"allocated":true,"data_blocks":[],"index_block":null},
		{"file":"huge","size_bytes":9223372036854775807,"data_blocks_needed":2251799813685248,"allocated":false,"data_blocks":[],"index_block":null},
		{"file":"7","size_bytes":1,"data_blocks_needed":1,"allocated":true,"data_blocks":[5],"index_block":4}]`, field(t, diskAllocation(), arguments, "allocations"))
	assert.Equal(t, `["a:index","(occupied)","a","a","7:index","7",null]`, field(t, diskAllocation(), arguments, "block_map_preview"))
	out := layOut(t, arguments)
	assert.Equal(t, int64(2*4095), out.InternalFragmentationBytes)
	assert.Contains(t, out.Summary, "3 of 4 files placed; no room for huge")
}

func TestDeletingFragmentsTheDisk(t *testing.T) {
	const arguments = `{"strategy":%q,"fit":%q,"total_blocks":10,"block_size_bytes":1,"files":[
		{"name":"a","size_bytes":4},{"name":"b","size_bytes":3},{"name":"a","delete":true},{"name":"a","size_bytes":%d}]}`
	out := layOut(t, arguments, "contiguous", "first fit", 5)
	assert.True(t, out.Allocations.Items[0].Deleted)
	assert.False(t, out.Allocations.Items[2].Allocated)
	assert.Equal(t, []float64{0.7, 3.0 / 7}, []float64{out.FreeBlockRatio, out.ExternalFragmentationRatio})
	assert.Equal(t, []blockRun{{0, 4, "free", nil}, {4, 3, "data", new("b")}, {7, 3, "free", nil}}, out.BlockMap.Items)

	assert.Equal(t, []int32{7, 8}, layOut(t, arguments, "contiguous", "best", 2).Allocations.Items[2].DataBlocks)
	full := layOut(t, arguments, "linked", "first", 7)
	assert.Equal(t, []int32{0, 1, 2, 3, 7, 8, 9}, full.Allocations.Items[2].DataBlocks)
	assert.Zero(t, full.ExternalFragmentationRatio)
}

func TestALargeFileHidesNoOther(t *testing.T) {
	out := layOut(t, `{"strategy":"linked","total_blocks":100000,"block_size_bytes":1,"files":[{"name":"a","size_bytes":99998},{"name":"b","size_bytes":1}]}`)
	assert.True(t, out.Truncated)
	require.Len(t, out.Allocations.Items, 2)
	assert.Equal(t, []int32{99_998}, out.Allocations.Items[1].DataBlocks)
	assert.Len(t, out.BlockMap.Items, 3)
	assert.Len(t, out.BlockMapPreview, 64)
}

func TestEveryFileIsReachableWithItsBlocks(t *testing.T) {
	for _, nameLength := range []int{3, 128} {
		files := listOf(256, func(i int) string { return fmt.Sprintf(`{"name":"%0*d","size_bytes":8192}`, nameLength, i) })
		for offset := 0; offset < 256; {
			page := layOut(t, `{"strategy":"contiguous","total_blocks":512,"files":%s,"offset":%d}`, files, offset).Allocations.Items
			require.NotEmpty(t, page)
			for _, row := range page {
				require.Equal(t, []int32{int32(2 * offset), int32(2*offset + 1)}, row.DataBlocks)
				offset++
			}
		}
	}
}

func TestDiskAllocationRefusals(t *testing.T) {
	assertRefused(t, diskAllocation(),
		`{"strategy":"linked","occupied_blocks":[128],"files":[{"name":"a"},{"name":"a","size_bytes":1},{"name":"b","delete":true}]}`,
		`"files[0].size_bytes" is required`, `"files[1].name" is "a" again`, `"files[2]" deletes "b"`, `"occupied_blocks[0]" is 128`)
}

func TestDeletingAFileThatDidNotFitFreesNothing(t *testing.T) {
	out := tooltest.Call[diskAllocationResult](t, diskAllocation(),
		`{"files":[{"name":"a","size_bytes":9000},{"name":"a","delete":true}],"strategy":"linked","total_blocks":2}`)
	assert.Equal(t, []allocationRow{{File: "a", SizeBytes: 9000, DataBlocksNeeded: 3, DataBlocks: []int32{}}}, out.Allocations.Items)
}
