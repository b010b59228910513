package simulation

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/tool/tooltest"
)

func TestOnlyBestFitPlacesThePublishedRequests(t *testing.T) {
	const arguments = `{"holes":[100,500,200,300,600],"requests":[212,417,112,426],"algorithm":"first fit","compare":"best worst next"}`
	assert.JSONEq(t, `[{"request":212,"hole_index":1,"remainder":288},{"request":417,"hole_index":4,"remainder":183},
		{"request":112,"hole_index":1,"remainder":176},{"request":426,"hole_index":null,"remainder":null}]`, field(t, memoryAllocation(), arguments, "placements"))
	out := tooltest.Call[memoryAllocationResult](t, memoryAllocation(), arguments)
	assert.Equal(t, []int64{100, 176, 200, 300, 183}, out.RemainingHoles.Items)
	assert.InDelta(t, 1-300.0/959, out.ExternalFragmentationRatio, 1e-12)
	assert.Equal(t, []int{3, 4, 3, 3}, convert(out.Comparison, func(row memoryComparison) int { return row.Placed }))
	assert.Equal(t, []*int{new(3), new(1), new(2), new(4)}, out.Comparison[1].HoleIndexes)
	assert.Contains(t, out.Summary, "no room for 426")
	assert.Contains(t, out.Summary, "Best fit wins with 4 requests placed: 1 more than first fit.")
}
