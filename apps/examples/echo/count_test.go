package main

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/tool"
	"oslens.invalid/oslens.git/core/tool/tooltest"
)

func TestCount(t *testing.T) {
	out := tooltest.Call[countOutput](t, countTool(), `{"to": 3, "pause_ms": 0}`)
	assert.Equal(t, 3, out.Counted)
	assert.ErrorContains(t, tooltest.Fail(t, countTool(), `{"to": 101}`), "100")
}

func TestCountStopsWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(1200*time.Millisecond, cancel)
		var reported []float64
		ctx = tool.WithProgress(ctx, func(done, _ float64, _ string) { reported = append(reported, done) })

		_, err := countTool().Call(ctx, []byte(`{}`))

		assert.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, []float64{1, 2}, reported)
	})
}
