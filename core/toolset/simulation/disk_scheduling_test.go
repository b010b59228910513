package simulation

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/tool/tooltest"
)

const bookQueue = `{"head":53,"requests":"98 183 37 122 14 124 65 67",`

func TestPublishedHeadMovement(t *testing.T) {
	for policy, want := range map[string][2]int64{
		`"FCFS"`: {640, 640}, `"SSTF"`: {236, 236}, `"elevator","direction":"down"`: {236, 236},
		`"LOOK","direction":"down"`: {208, 208}, `"c look"`: {322, 153}, `"cscan"`: {382, 183},
	} {
		out := tooltest.Call[diskSchedulingResult](t, diskScheduling(), bookQueue+`"algorithm":`+policy+"}")
		assert.Equal(t, want, [2]int64{out.TotalMovement, out.MovementWithoutReturn}, policy)
	}
}

func TestThePathShowsEdgesAndTheReturn(t *testing.T) {
	out := tooltest.Call[diskSchedulingResult](t, diskScheduling(), bookQueue+`"algorithm":"C-SCAN","compare":["SSTF"]}`)
	assert.Equal(t, []int64{65, 67, 98, 122, 124, 183, 14, 37}, out.Order.Items)
	assert.Equal(t, []int64{53, 65, 67, 98, 122, 124, 183, 199, 0, 14, 37}, out.Path.Items)
	assert.Equal(t, new(8), out.ReturnIndex)
	assert.Contains(t, out.Summary, "382 cylinders (183 without the circular return)")
	assert.Contains(t, out.Summary, "SSTF wins with 236 cylinders: 146 fewer than C-SCAN.")
}

func TestCylindersOffTheDiskAreRefused(t *testing.T) {
	assertRefused(t, diskScheduling(), `{"head":200,"requests":[199,4999],"algorithm":"SCAN"}`, `"head" is 200`, `"requests[1]" is 4999`, "0 to 199")
}
