package bounded

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAStuckReadHoldsOneThreadAndDelaysNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			reads Reads[int]
			stuck atomic.Int32
		)
		release := make(chan struct{})
		read := func(pid int) (int, error) {
			switch pid {
			case 1, 2:
				stuck.Add(1)
				<-release
			case 3:
				return 0, errors.New("gone")
			}
			return pid * 10, nil
		}
		for range 100 {
			start := time.Now()
			assert.Equal(t, map[int]int{4: 40}, reads.Each(t.Context(), []int{1, 2, 3, 4}, read))
			assert.Equal(t, patience+headStart, time.Since(start))
		}
		assert.EqualValues(t, 2, stuck.Load())

		close(release)
		assert.Equal(t, map[int]int{1: 10}, reads.Each(t.Context(), []int{1}, read))
	})
}
