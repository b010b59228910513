//go:build linux

package httpe2e

import (
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSIGTERMLetsCallsFinish(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	finishes := []func() reply{s.running(t, modern(watch(2)).as(alice)), s.running(t, inSession(s.openSession(t, bob))(watch(2)).as(bob))}
	// This unfinished upload keeps the server draining for as long as the test needs.
	body := seek(3).message("")
	upload := s.upload(t, alice, len(body))
	require.NoError(t, s.Process.Signal(syscall.SIGTERM))
	s.AwaitLog(t, "draining")

	health := s.send(t, get("/health"))
	assert.Equal(t, http.StatusServiceUnavailable, health.status)
	assert.Contains(t, health.body, `"draining"`)
	assert.NoError(t, s.send(t, modern(seek(2)).as(alice)).answers(2), "a balancer may not have noticed yet")
	assert.NoError(t, upload(body).answers(3))
	for _, finish := range finishes {
		assert.True(t, finish().hasResult())
	}
	assert.Zero(t, s.Wait(t))
	assert.Equal(t, map[string]int{"ok": 4}, s.outcomes(t))
}

// upload returns once the server has admitted a request and waits for its body.
func (s *server) upload(t *testing.T, token string, length int) (finish func(body string) reply) {
	t.Helper()
	conn := s.dial(t, strings.Replace(invokeHead(token, length), "\r\n", "\r\nExpect: 100-continue\r\n", 1))
	invitation, err := replyOn(conn)
	require.NoError(t, err)
	require.Equal(t, http.StatusContinue, invitation.status)
	return func(body string) reply {
		_, err := io.WriteString(conn, body)
		require.NoError(t, err)
		got, err := replyOn(conn)
		require.NoError(t, err)
		return got
	}
}

func TestSIGTERMCancelsWhatOutlastsTheDeadline(t *testing.T) {
	t.Parallel()
	s := start(t, settings{"transport.drain_seconds": 0})
	finish := s.running(t, modern(watch(30)).as(alice))
	s.dial(t, "")
	s.stop(t)
	assert.Contains(t, finish().body, "cancelled")
	assert.Equal(t, map[string]int{"cancelled": 1}, s.outcomes(t))
}

func TestSIGHUPWithdrawsATokenEverywhereAtOnce(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	ways, body := s.ways(t, alice), seek(1).message("")
	revoked := []func() reply{s.running(t, modern(watch(30)).as(alice)), s.running(t, ways["session"](watch(30)).as(alice))}
	spared, upload := s.running(t, modern(watch(1)).as(bob)), s.upload(t, alice, len(body))

	assert.Contains(t, s.reload(t, settings{"security.agents.alice": agent("alice-renewed", "tools:*")}), "reloaded")
	assert.Equal(t, http.StatusUnauthorized, upload(body).status)
	for _, finish := range revoked {
		got := finish()
		assert.False(t, got.hasResult())
		assert.Contains(t, got.body, "cancelled")
	}
	for name, way := range ways {
		assert.Equal(t, http.StatusUnauthorized, s.send(t, way(seek(1)).as(alice)).status, name)
		assert.NoError(t, s.send(t, way(seek(2)).as(tokenOf("alice-renewed"))).answers(2), name)
	}
	assert.True(t, spared().hasResult())
}

func TestSIGHUPChangesPermissionsInOpenSessions(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	gains, loses := inSession(s.openSession(t, powerless)), inSession(s.openSession(t, alice))
	said := s.reload(t, settings{
		"security.agents.powerless": agent("powerless", "tools:simulation"), "security.agents.alice": agent("alice"), "transport.port": 1,
	})
	assert.Regexp(t, `needs a restart.*transport\.port`, said)
	assert.NoError(t, s.send(t, gains(seek(1)).as(powerless)).answers(1))
	assert.Contains(t, s.send(t, loses(seek(1)).as(alice)).body, "permission denied")
}

func TestSIGHUPWithABadFileKeepsTheAgents(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	said := s.reload(t, settings{"security.agents.alice": nil, "security.agents.dave": agent("dave", "tools:*"), "security.sandbx": false})
	assert.Regexp(t, `reload failed.*config\.json.*sandbx`, said)
	assert.NoError(t, s.send(t, invoke(seek(1)).as(alice)).answers(1))
	assert.Equal(t, http.StatusUnauthorized, s.send(t, invoke(seek(1)).as(tokenOf("dave"))).status)

	assert.Contains(t, s.reload(t, settings{"security.sandbx": nil}), "reloaded")
	assert.NoError(t, s.send(t, invoke(seek(1)).as(tokenOf("dave"))).answers(1))
}

func TestRemovingEveryAgentOpensNothing(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	assert.NotContains(t, s.reload(t, settings{"security.agents.alice": nil, "security.agents.bob": nil, "security.agents.powerless": nil}), "Bearer")
	for _, token := range []string{"", alice} {
		assert.Equal(t, http.StatusUnauthorized, s.send(t, invoke(seek(1)).as(token)).status)
	}
}
