package bounded

import (
	"context"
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
			reads Reads[int, int]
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
		start := time.Now()
		for range 100 {
			assert.Equal(t, map[int]int{4: 40}, reads.Each(t.Context(), []int{1, 2, 3, 4}, read))
		}
		assert.Equal(t, eachPatience+headStart, time.Since(start), "what is known to be stuck is not waited for again")
		assert.EqualValues(t, 2, stuck.Load())

		close(release)
		synctest.Wait()
		assert.Equal(t, map[int]int{1: 10}, reads.Each(t.Context(), []int{1}, read))
	})
}

func TestDoWaitsItsTurnAndSharesNoResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads Reads[int, string]
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		_, err := reads.Do(impatient, 1, func() (string, error) { time.Sleep(time.Minute); return "first", nil })
		assert.ErrorIs(t, err, context.DeadlineExceeded)

		got, _ := reads.Do(t.Context(), 1, func() (string, error) { return "second", nil })
		assert.Equal(t, "second", got)
		assert.Equal(t, time.Minute, time.Since(start))
	})
}
