package files

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPathThatHangsIsLookedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var paths turns
		endHung, err := paths.take(t.Context(), "hung")
		require.NoError(t, err)

		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = paths.take(impatient, "hung")
		assert.ErrorIs(t, err, context.DeadlineExceeded)

		time.AfterFunc(time.Minute, endHung)
		start := time.Now()
		_, err = paths.take(t.Context(), "well")
		require.NoError(t, err)
		assert.Zero(t, time.Since(start))
		_, err = paths.take(t.Context(), "hung")
		require.NoError(t, err)
		assert.Equal(t, time.Minute, time.Since(start))
	})
}
