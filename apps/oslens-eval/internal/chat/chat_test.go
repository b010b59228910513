package chat

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const greeting = `{"choices":[{"message":{"role":"assistant","content":"hello"}}]}`

// answer is a reply or, without a status, a lost connection.
type answer struct {
	status int
	header http.Header
	body   string
}

// script gives its answers in turn, and then the last again.
type script struct {
	answers []answer
	times   []time.Time
}

func (s *script) RoundTrip(*http.Request) (*http.Response, error) {
	next := s.answers[min(len(s.times), len(s.answers)-1)]
	if s.times = append(s.times, time.Now()); next.status == 0 {
		return nil, errors.New("connection reset")
	}
	return &http.Response{StatusCode: next.status, Header: next.header, Body: io.NopCloser(strings.NewReader(next.body))}, nil
}

func (s *script) complete(ctx context.Context) (Reply, error) {
	client := Client{URL: "http://127.0.0.1/", APIKey: "sk-very-secret", MaxRetries: 6, HTTP: &http.Client{Transport: s}, OnRetry: func(error, time.Duration) {}}
	return client.Complete(ctx, nil, nil)
}

func TestOnlyWhatMayPassIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for status, retried := range map[int]bool{0: true, 408: true, 409: true, 429: true, 500: true, 503: true, 529: true, 400: false, 401: false, 404: false, 422: false} {
			s := &script{answers: []answer{{status: status}, {status: 200, body: greeting}}}
			_, err := s.complete(t.Context())
			assert.Equal(t, retried, err == nil, "status %d: %v", status, err)
		}
	})
}

func TestBackoffDoublesUpToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{answers: []answer{{status: 500, body: `{"error":{"message":"bad key sk-very-secret"}}`}}}
		_, err := s.complete(t.Context())
		assert.EqualError(t, err, "the endpoint answered 500 Internal Server Error: bad key [redacted]")
		require.Len(t, s.times, 7)
		for i, seconds := range []float64{0.5, 1, 2, 4, 8, 8} {
			assert.InDelta(t, seconds*0.875, s.times[i+1].Sub(s.times[i]).Seconds(), seconds*0.125)
		}
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	for want, header := range map[time.Duration]http.Header{
		0:                      {"Retry-After": {"0"}},
		20 * time.Second:       {"Retry-After": {"20"}},
		250 * time.Millisecond: {"Retry-After": {"1"}, "Retry-After-Ms": {"250"}},
		90 * time.Second:       {"Retry-After": {"Sat, 01 Jan 2000 00:01:30 GMT"}}, // synctest starts at midnight
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &script{answers: []answer{{status: 429, header: header}, {status: 200, body: greeting}}}
			_, err := s.complete(t.Context())
			require.NoError(t, err)
			assert.Equal(t, want, s.times[1].Sub(s.times[0]))
		})
	}
}

func TestWaitingEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		waiting := func(seconds string) *script {
			return &script{answers: []answer{{status: 429, header: http.Header{"Retry-After": {seconds}}}}}
		}
		_, err := waiting("7200").complete(t.Context())
		assert.ErrorContains(t, err, "asks to wait 2h0m0s")

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = waiting("60").complete(ctx)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestRepliesOfOtherServersAreRead(t *testing.T) {
	for message, want := range map[string]Reply{
		`{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}`:     {Text: "ab"},
		`{"content":null,"refusal":"no","tool_calls":null}`:                       {Text: "no"},
		`{"tool_calls":[{"id":"1","function":{"name":"t","arguments":{"a":1}}}]}`: {Calls: []Call{{"1", "t", `{"a":1}`}}},
		`{"tool_calls":[{"id":"1","function":{"name":"t","arguments":""}}]}`:      {Calls: []Call{{"1", "t", `{}`}}},
		`{"tool_calls":[{"id":"1","function":{"name":"t"}}]}`:                     {Calls: []Call{{"1", "t", `{}`}}},
	} {
		reply, err := parseReply([]byte(`{"choices":[{"message":` + message + `}]}`))
		require.NoError(t, err)
		want.Message.received = []byte(message)
		assert.Equal(t, want, reply)
	}
	for _, body := range []string{"<html>", `{"choices":[]}`, `{"choices":[{"message":null}]}`, `{"error":{"message":"busy"}}`} {
		_, err := parseReply([]byte(body))
		assert.ErrorContains(t, err, "not a chat completion")
	}
}

func TestCompletionsURL(t *testing.T) {
	for _, base := range []string{"http://127.0.0.1/v1?v=2", "http://127.0.0.1/v1/?v=2", "http://127.0.0.1/v1/chat/completions?v=2"} {
		address, err := CompletionsURL(base)
		require.NoError(t, err)
		assert.Equal(t, "http://127.0.0.1/v1/chat/completions?v=2", address)
	}
	for _, base := range []string{"", "localhost:8000", "ftp://127.0.0.1"} {
		_, err := CompletionsURL(base)
		assert.ErrorContains(t, err, "is not a URL")
	}
}
