package files

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/host"
)

func TestExtensionsStayBoundedAndKeepALateLargeOne(t *testing.T) {
	const files = 3 * maxExtensions
	table := extensions{tallies: map[string]*host.Tally{}}
	for i := range files {
		table.add(fmt.Appendf(nil, "file.%d", i), host.Tally{Files: 1, Bytes: 1})
	}
	table.add([]byte("late.iso"), host.Tally{Files: 1, Bytes: 1000})

	rows := table.ranked()
	assert.LessOrEqual(t, len(rows), maxExtensions)
	assert.Equal(t, ".iso", rows[0].Name)
	assert.EqualValues(t, files+1, int64(len(rows))+table.other.Files)
}

func TestSizesSaturate(t *testing.T) {
	sum := host.Tally{Bytes: math.MaxInt64 - 1}
	addTally(&sum, host.Tally{Bytes: math.MaxInt64})
	assert.Equal(t, int64(math.MaxInt64), sum.Bytes)
}
