package httpserver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/policy"
)

func TestAPanicCostsOnlyItsCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := serve(t)
		for name, by := range f.ways(t) {
			got := f.post(t.Context(), by, waitCall(-1))
			assert.Contains(t, got.body, "internal error in wait", name)
			assert.NotContains(t, got.body, "backwards", name)
			assert.Contains(t, f.post(t.Context(), by, waitCall(0)).body, "Done waiting", name)
		}
	})
}

func TestADisconnectCancelsTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := serve(t)
		var want []policy.Outcome
		for name, by := range f.ways(t) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			f.post(ctx, by, waitCall(600))
			cancel()
			synctest.Wait()
			want = append(want, policy.OutcomeCancelled)
			assert.Equal(t, want, f.seen(), name)
		}
		assert.Empty(t, f.requests.snapshot())
	})
}

func TestALongCallOutlastsEveryTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := serve(t)
		for name, by := range f.ways(t) {
			assert.Contains(t, f.post(t.Context(), by, waitCall(600)).body, "Done waiting", name)
		}
	})
}

func TestDrainingEndsWithTheLastCallOrAtTheDeadline(t *testing.T) {
	for seconds, want := range map[int]string{3: "Done waiting", 600: "cancelled"} {
		synctest.Test(t, func(t *testing.T) {
			f := serve(t)
			var calls sync.WaitGroup
			for name, by := range f.ways(t) {
				calls.Go(func() { assert.Contains(t, f.post(t.Context(), by, waitCall(seconds)).body, want, name) })
			}
			synctest.Wait()
			began := time.Now()
			time.AfterFunc(2*time.Second, func() { f.dial() })
			f.stop()
			assert.InDelta(t, min(float64(seconds), drainTime.Seconds()), time.Since(began).Seconds(), 0.5)
			calls.Wait()
		})
	}
}

func TestRepliesCloseTheirConnectionWhileDraining(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := serve(t)
		f.Drain(t.Context())
		request, recorder := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/mcp", strings.NewReader(waitCall(0))), httptest.NewRecorder()
		request.Header = http.Header{"Authorization": {"Bearer a"}, "Content-Type": {"application/json"}, "Accept": {"*/*"}}
		f.ServeHTTP(recorder, request)
		assert.Contains(t, recorder.Body.String(), "Done waiting")
		assert.Equal(t, "close", recorder.Header().Get("Connection"))
	})
}
