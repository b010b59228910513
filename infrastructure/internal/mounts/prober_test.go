package mounts_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/bounded"
	"oslens.invalid/oslens.git/infrastructure/internal/mounts"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAMountThatNeverAnswersIsAskedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var prober mounts.Prober[int32]
		var asked [3]atomic.Int32
		recovered, start := make(chan struct{}), time.Now()
		askAll := func() []bounded.Answer[int32] {
			answers, err := prober.Ask(t.Context(), []string{"hung", "also hung", "well"}, func(i int) (int32, error) {
				times := asked[i].Add(1)
				if i < 2 {
					<-recovered
				}
				return times, nil
			})
			require.NoError(t, err)
			return answers
		}

		for round := range int32(100) {
			assert.Equal(t, []bounded.Answer[int32]{{Err: host.ErrHungMount}, {Err: host.ErrHungMount}, {Value: round + 1}}, askAll())
		}
		assert.EqualValues(t, 1, asked[0].Load())
		assert.InDelta(t, 1, time.Since(start).Seconds(), 0.01, "one second for them all, and only once")

		close(recovered)
		synctest.Wait()
		assert.Equal(t, bounded.Answer[int32]{Value: 2}, askAll()[0], "a fresh answer, not the late one")
	})
}

func TestWaitingEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		start := time.Now()
		_, err := new(mounts.Prober[int]).Ask(ctx, []string{"hung"}, func(int) (int, error) { <-t.Context().Done(); return 0, nil })
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, 10*time.Millisecond, time.Since(start))
	})
}
