package simulation

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/tool/tooltest"
)

const bookState = `{"allocation":["0 1 0","2 0 0","3 0 2","2 1 1","0 0 2"],"maximum":["7 5 3","3 2 2","9 0 2","2 2 2","4 3 3"],"available":%q,"request":%s}`

func bank(t *testing.T, available, request string) deadlockAvoidanceResult {
	t.Helper()
	return tooltest.Call[deadlockAvoidanceResult](t, deadlockAvoidance(), fmt.Sprintf(bookState, available, request))
}

func TestThePublishedStateIsSafe(t *testing.T) {
	out := bank(t, "3 3 2", "null")
	assert.True(t, out.Safe)
	assert.Equal(t, []int{1, 3, 4, 0, 2}, out.SafeSequence)
	assert.Equal(t, [][]int64{{7, 4, 3}, {1, 2, 2}, {6, 0, 0}, {0, 1, 1}, {4, 3, 1}}, out.Need.Items)
	assert.Equal(t, bankerStep{1, []int64{1, 2, 2}, []int64{3, 3, 2}, []int64{5, 3, 2}}, out.Steps.Items[0])
	assert.Equal(t, "null", field(t, deadlockAvoidance(), fmt.Sprintf(bookState, "3 3 2", "null"), "request_granted"))
}

func TestAnUnsafeStateNamesWhoIsBlocked(t *testing.T) {
	out := bank(t, "0 1 1", "null")
	assert.False(t, out.Safe)
	assert.Empty(t, out.SafeSequence)
	assert.Equal(t, []int{0, 2, 4}, out.Blocked)
	assert.Contains(t, out.Summary, "P0, P2, P4 cannot be met from the [4, 2, 2]")
}

func TestRequests(t *testing.T) {
	for _, c := range []struct {
		request, reason string
		granted         bool
	}{
		{`{"process":1,"resources":[1,0,2]}`, "is granted", true},
		{`{"process":1,"resources":[2,0,0]}`, "exceeds its maximum", false},
		{`{"process":0,"resources":[0,4,0]}`, "4 of resource 1, with only 3 available", false},
		{`{"process":4,"resources":[3,3,0]}`, "unsafe", false},
	} {
		out := bank(t, "3 3 2", c.request)
		assert.True(t, out.Safe, "the state as given")
		assert.Equal(t, &c.granted, out.RequestGranted, c.request)
		assert.Contains(t, *out.RequestReason, c.reason)
	}
}

func TestInconsistentStatesAreRefused(t *testing.T) {
	assertRefused(t, deadlockAvoidance(), `{"available":[1,1],"allocation":[[0,3],[1],[0,0]],"maximum":[[2,2],[1,1]],"request":{"process":3,"resources":[1]}}`,
		`"maximum" has 2 rows`, `"allocation[0][1]" is 3`, `"allocation[1]" has 1 item`, `"request.resources" has 1 item`, `"request.process" is 3`)
}
