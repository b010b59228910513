//go:build linux

package httpe2e

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const largestBody = 4 << 20

func TestTheRateLimitIsOneBucketForEachAgent(t *testing.T) {
	t.Parallel()
	s := start(t, settings{"security.rate_limit.enabled": true, "security.rate_limit.requests_per_minute": 1, "security.rate_limit.burst_size": 4})
	ways := s.ways(t, alice)
	for name, way := range ways {
		assert.NoError(t, s.send(t, way(seek(1)).as(alice)).answers(1), name)
	}
	for name, way := range ways {
		got := s.send(t, way(seek(1)).as(alice))
		assert.Regexp(t, `retry in \d+ s`, got.body, name)
		if name != "invoke" {
			assert.Contains(t, got.body, `"isError":true`)
			continue
		}
		assert.Equal(t, http.StatusTooManyRequests, got.status)
		seconds, err := strconv.Atoi(got.header.Get("Retry-After"))
		require.NoError(t, err)
		assert.InDelta(t, 45, seconds, 15)
	}
	assert.NotEmpty(t, s.Connect(t, alice, "", nil).Tools, "listing is free")
	assert.NoError(t, s.send(t, invoke(seek(1)).as(bob)).answers(1))
	s.awaitOutcomes(t, map[string]int{"ok": 5, "rate_limited": 4})
}

func TestCallsInFlightAreBoundedForEachAgent(t *testing.T) {
	t.Parallel()
	s := start(t, settings{"security.rate_limit.calls_in_flight": 2})
	s.running(t, modern(watch(30)).as(alice))
	s.running(t, old(watch(30)).as(alice))
	got := s.send(t, invoke(seek(1)).as(alice))
	assert.Equal(t, http.StatusTooManyRequests, got.status)
	assert.Contains(t, got.body, "2 calls are already running")
	assert.NoError(t, s.send(t, invoke(seek(1)).as(bob)).answers(1))
}

func TestOpenRequestsAreBoundedForEachAgent(t *testing.T) {
	t.Parallel()
	s, body := start(t, nil), seek(1).message("")
	var finish func(string) reply
	for range 256 {
		finish = s.upload(t, alice, len(body))
	}
	assert.Equal(t, http.StatusTooManyRequests, s.send(t, invoke(seek(1)).as(alice)).status)
	assert.NoError(t, s.send(t, invoke(seek(1)).as(bob)).answers(1))
	assert.NoError(t, finish(body).answers(1))
	assert.NoError(t, s.send(t, invoke(seek(1)).as(alice)).answers(1))
}

func TestAnAgentsStalestSessionMakesRoomForItsNewest(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	others, used, stale := s.openSession(t, bob), s.openSession(t, alice), s.openSession(t, alice)
	s.send(t, inSession(used)(seek(1)).as(alice))
	for range 255 {
		s.openSession(t, alice)
	}
	assert.Equal(t, http.StatusNotFound, s.send(t, inSession(stale)(seek(1)).as(alice)).status)
	assert.NoError(t, s.send(t, inSession(used)(seek(1)).as(alice)).answers(1))
	assert.NoError(t, s.send(t, inSession(others)(seek(1)).as(bob)).answers(1))
}

func TestBodiesEndAtFourMiB(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	for name, way := range s.ways(t, alice) {
		r := way(seek(1)).as(alice)
		r.body += strings.Repeat(" ", largestBody-len(r.body))
		assert.NoError(t, s.send(t, r).answers(1), name)
		r.body += " "
		assert.Equal(t, http.StatusRequestEntityTooLarge, s.send(t, r).status, name)
	}
	excess := strings.Repeat(" ", largestBody+1)
	for name, text := range map[string]string{
		"only announced":       invokeHead(alice, 1<<40),
		"sent before any read": invokeHead(alice, 3*len(excess)) + excess + excess + excess,
		"chunked":              strings.Replace(invokeHead(alice, 0), "Content-Length: 0", "Transfer-Encoding: chunked", 1) + "400001\r\n" + excess + "\r\n0\r\n\r\n",
	} {
		got, err := replyOn(s.dial(t, text))
		require.NoError(t, err, name)
		assert.Equal(t, http.StatusRequestEntityTooLarge, got.status, name)
	}
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, s.send(t, get("/health").with(header{"Cookie": strings.Repeat("x", 40<<10)})).status)
}

// The limits on time themselves are tested in adapters/httpserver, on a false clock.
func TestAStrangerCannotHoldAConnectionWithAnUnfinishedBody(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	conn := s.dial(t, invokeHead("wrong", 1000)+"{")
	all, err := io.ReadAll(conn)
	require.NoError(t, err, "the server closes it")
	assert.Contains(t, string(all), "401 Unauthorized")
}
