package ratelimit

import (
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestABucketRefillsAtItsRateUpToItsBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New(30, 3)
		for range 2 {
			for range 3 {
				assert.Zero(t, l.Spend("a"))
			}
			for range 100 {
				assert.Equal(t, 2*time.Second, l.Spend("a"), "a refusal costs nothing")
			}
			assert.Zero(t, l.Spend("b"))
			time.Sleep(2 * time.Second)
			assert.Zero(t, l.Spend("a"))
			assert.Positive(t, l.Spend("a"))
			time.Sleep(time.Hour)
		}
	})
}

func TestManyIdentitiesNeitherGrowItNorResetABucket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New(1, 1)
		admitted := 0
		for i := range mostBuckets + 100 {
			if l.Spend(strconv.Itoa(i)) == 0 {
				admitted++
			}
		}
		assert.Equal(t, mostBuckets+1, admitted, "the rest share one bucket")
		assert.Len(t, l.(*limiter).buckets, mostBuckets)
		assert.Positive(t, l.Spend("0"))

		time.Sleep(time.Minute)
		assert.Zero(t, l.Spend("0"))
		assert.Zero(t, l.Spend("new"))
		assert.Len(t, l.(*limiter).buckets, 2, "the full ones have gone")
		assert.Positive(t, l.Spend("0"))
	})
}
