//go:build linux

package httpe2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

// recordedSeeks counts the records of each seek, by its id.
func (s *server) recordedSeeks(t *testing.T) map[int]int {
	t.Helper()
	counts := map[int]int{}
	for _, r := range s.records(t) {
		if r.Tool == seek(0).tool {
			var arguments struct{ Head int }
			require.NoError(t, json.Unmarshal(r.Arguments, &arguments))
			require.Equal(t, "ok", r.Outcome)
			counts[arguments.Head]++
		}
	}
	return counts
}

// A crowd is clients, spread over two agents and every way of calling.
type crowd []func(call) request

func (s *server) crowd(t *testing.T, size int) (clients crowd) {
	t.Helper()
	for i := range size {
		token := []string{alice, bob}[i%2]
		ways := s.ways(t, token)
		way := ways[slices.Sorted(maps.Keys(ways))[i/2%len(ways)]]
		clients = append(clients, func(c call) request { return way(c).as(token) })
	}
	return clients
}

// run has each client repeat work until it returns false.
func (c crowd) run(work func(ask func(call) request) bool) {
	var all sync.WaitGroup
	for _, ask := range c {
		all.Go(func() {
			for work(ask) {
				continue
			}
		})
	}
	all.Wait()
}

func TestLoad(t *testing.T) {
	t.Parallel()
	checkLoad(t, 2_000)
}

func checkLoad(t *testing.T, calls int) {
	t.Helper()
	const rounds = 5
	s := start(t, nil)
	clients := s.crowd(t, 64)
	var resident []int
	var abandoned atomic.Int64
	began := time.Now()
	for round := range rounds {
		var last atomic.Int64
		last.Store(int64(round * calls / rounds))
		clients.run(func(ask func(call) request) bool {
			id := int(last.Add(1))
			if id > (round+1)*calls/rounds {
				return false
			}
			if id%50 == 0 {
				abandoned.Add(1)
				assert.NoError(t, s.abandon(t.Context(), id))
			}
			got, err := s.sendAtItsPace(t.Context(), id, ask)
			return assert.NoError(t, err) && assert.NoError(t, got.answers(id))
		})
		resident = append(resident, harness.StatusBytes(t, s.Process.Pid, "VmRSS")>>20)
	}
	peak := harness.StatusBytes(t, s.Process.Pid, "VmHWM") >> 20
	t.Log(regexp.MustCompile(`(?m)^process_cpu_seconds_total .*`).FindString(s.send(t, get("/metrics").as(alice)).body))
	t.Logf("%d calls and %d abandoned in %v; MiB after each round %v, at the peak %d", calls, abandoned.Load(), time.Since(began), resident, peak)
	assert.Less(t, peak, 100)
	assert.Less(t, slices.Min(resident[3:]), slices.Max(resident[:2])+10, "memory is flat")

	s.stop(t)
	recorded := s.recordedSeeks(t)
	for id := 1; id <= calls; id++ {
		require.Equal(t, 1, recorded[id], "records of call %d", id)
	}
	assert.Equal(t, map[string]int{"ok": calls, "cancelled": int(abandoned.Load())}, s.outcomes(t))
}

// abandon disconnects in the middle of a call.
func (s *server) abandon(ctx context.Context, id int) error {
	response, err := s.begin(ctx, []func(call) request{modern, old}[id/50%2](watch(30)).as(alice))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// sendAtItsPace sends one call in a hundred a few bytes at a time.
func (s *server) sendAtItsPace(ctx context.Context, id int, ask func(call) request) (reply, error) {
	if id%100 != 1 {
		return s.try(ctx, ask(seek(id)))
	}
	conn, err := net.Dial("tcp", s.Address())
	if err != nil {
		return reply{}, err
	}
	defer conn.Close()
	body := seek(id).message("")
	for piece := range slices.Chunk([]byte(invokeHead(bob, len(body))+body), 16) {
		if _, err := conn.Write(piece); err != nil {
			return reply{}, fmt.Errorf("a slow sender: %w", err)
		}
		time.Sleep(5 * time.Millisecond)
	}
	return replyOn(conn)
}

func TestAfterKill9EveryReplyHasItsRecord(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	const clients = 16
	var last atomic.Int64
	var received sync.Map
	s.crowd(t, clients).run(func(ask func(call) request) bool {
		id := int(last.Add(1))
		if id == 400 {
			assert.NoError(t, s.Process.Kill())
		}
		got, err := s.try(t.Context(), ask(seek(id)))
		if got.hasResult() {
			received.Store(id, true)
		}
		return err == nil
	})
	s.Wait(t)
	recorded, replies := s.recordedSeeks(t), 0
	for id := range received.Range {
		replies++
		assert.Equal(t, 1, recorded[id.(int)], "records of call %d", id)
	}
	assert.GreaterOrEqual(t, replies, 400-clients)
}
