package policy_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"oslens.invalid/oslens.git/core/policy"
	"oslens.invalid/oslens.git/core/tool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type sink struct {
	mu      sync.Mutex
	records []policy.Record
	full    bool
}

func (s *sink) Write(record policy.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.full {
		return errors.New("no space")
	}
	s.records = append(s.records, record)
	return nil
}

type grants map[string][]string

func (g grants) Permissions(_ context.Context, caller policy.Caller) ([]string, error) {
	if caller.Agent == "unlucky" {
		return []string{policy.AllTools}, errors.New("the directory is down")
	}
	return g[caller.Agent], nil
}

type limiterFunc func(string) time.Duration

func (f limiterFunc) Spend(identity string) time.Duration { return f(identity) }

type script struct {
	Do string `json:"do,omitempty"`
}

type fixture struct {
	*policy.Gate
	sink *sink
	ran  int
}

func newFixture(t *testing.T, change func(*policy.Config)) *fixture {
	t.Helper()
	f := &fixture{sink: &sink{}}
	var mu sync.Mutex
	act := tool.New(tool.Spec{Name: "act", Toolset: "stage", Description: "Acts.", Effect: tool.ReadOnly},
		func(ctx context.Context, in script) (tool.Result, error) {
			mu.Lock()
			f.ran++
			mu.Unlock()
			switch in.Do {
			case "panic":
				panic("boom")
			case "fail":
				return tool.Result{}, errors.New("no such \x1b[31mthing")
			case "read":
				return tool.Result{Summary: policy.CallerOf(ctx).Agent}, policy.Require(ctx, policy.ReadFiles)
			case "wait":
				<-ctx.Done()
				return tool.Result{}, ctx.Err()
			case "hang":
				time.Sleep(time.Hour)
			}
			return tool.Result{Summary: policy.CallerOf(ctx).Agent}, nil
		})
	tools, err := tool.NewRegistry(act)
	require.NoError(t, err)
	config := policy.Config{Tools: tools, Audit: f.sink, Log: slog.New(slog.DiscardHandler), Permissions: grants{
		"all": {policy.AllTools, policy.ReadFiles}, "set": {"tools:stage"}, "one": {"tools:act"}, "other": {"tools:memory", "act", "*"},
	}}
	if change != nil {
		change(&config)
	}
	f.Gate = policy.NewGate(config)
	t.Cleanup(f.Close)
	return f
}

func (f *fixture) do(ctx context.Context, agent, what string) error {
	_, err := f.Call(ctx, policy.Caller{Agent: agent}, "act", json.RawMessage(fmt.Sprintf(`{"do":%q}`, what)))
	return err
}

func TestEachCallHasOneRecordOfItsOutcome(t *testing.T) {
	for _, c := range []struct {
		agent, tool, arguments string
		outcome                policy.Outcome
		message                string
	}{
		{"all", "act", `{"do":"read"}`, policy.OutcomeOK, ""},
		{"set", "act", `{}`, policy.OutcomeOK, ""},
		{"one", "act", ``, policy.OutcomeOK, ""},
		{"other", "act", `{}`, policy.OutcomeDenied, `lacks "tools:act" or "tools:stage"`},
		{"stranger", "act", `{"bad":1}`, policy.OutcomeDenied, "permission denied"},
		{"set", "act", `{"do":"read"}`, policy.OutcomeDenied, `lacks "files:read"`},
		{"unlucky", "act", `{}`, policy.OutcomeError, "could not be checked"},
		{"all", "act", `{"bad":1}`, policy.OutcomeInvalid, "unknown argument"},
		{"all", "cat", `{}`, policy.OutcomeInvalid, "unknown tool"},
		{"all", "act", `{"do":"fail"}`, policy.OutcomeError, `no such \x1b[31mthing`},
		{"all", "act", `{"do":"panic"}`, policy.OutcomeError, "internal error in act"},
	} {
		f := newFixture(t, nil)
		result, err := f.Call(t.Context(), policy.Caller{Agent: c.agent}, c.tool, json.RawMessage(c.arguments))
		if c.message == "" {
			require.NoError(t, err)
			assert.Contains(t, string(result), c.agent)
		} else {
			assert.ErrorContains(t, err, c.message)
		}
		require.Len(t, f.sink.records, 1)
		record := f.sink.records[0]
		assert.Equal(t, []string{c.agent, c.tool, c.arguments, string(c.outcome)},
			[]string{record.Caller.Agent, record.Tool, string(record.Arguments), string(record.Outcome)})
	}
}

func TestOnlyTheOwnerIsExempt(t *testing.T) {
	f := newFixture(t, func(c *policy.Config) {
		c.Limiter = limiterFunc(func(string) time.Duration { return 1500 * time.Millisecond })
	})
	assert.ErrorContains(t, f.do(t.Context(), "all", ""), "retry in 2 s")
	_, err := f.Call(t.Context(), policy.Caller{Owner: true}, "act", json.RawMessage(`{"do":"read"}`))
	require.NoError(t, err)
	for agent, want := range map[string]int{"one": 1, "other": 0} {
		tools, err := f.Tools(t.Context(), policy.Caller{Agent: agent})
		require.NoError(t, err)
		assert.Len(t, tools, want)
	}
}

func TestNoCallOutlivesItsDeadlineOrItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, func(c *policy.Config) { c.CallsInFlight = 1 })
		start := time.Now()
		assert.ErrorContains(t, f.do(t.Context(), "all", "wait"), "within its limit of 45s")
		assert.Equal(t, tool.DefaultTimeout, time.Since(start))

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start = time.Now()
		require.ErrorIs(t, f.do(ctx, "all", "hang"), context.Canceled)
		assert.Less(t, time.Since(start), 1100*time.Millisecond)
		assert.Equal(t, policy.OutcomeCancelled, f.sink.records[1].Outcome)

		require.ErrorAs(t, f.do(t.Context(), "all", ""), new(*policy.LimitError), "the stuck call keeps its place")
		require.NoError(t, f.do(t.Context(), "set", ""), "which is not another agent's")
		time.Sleep(time.Hour)
		require.NoError(t, f.do(t.Context(), "all", ""))
	})
}

func TestNoResultLeavesWithoutItsRecord(t *testing.T) {
	f := newFixture(t, nil)
	f.sink.full = true
	for range 3 {
		result, err := f.Call(t.Context(), policy.Caller{Agent: "all"}, "act", nil)
		require.ErrorIs(t, err, policy.ErrUnaudited)
		assert.Nil(t, result)
	}
	assert.Equal(t, 1, f.ran, "nothing runs once the log is known to fail")
	require.Error(t, f.Healthy())

	f.sink.full = false
	require.NoError(t, f.Healthy())
	require.Len(t, f.sink.records, 1)
	assert.Equal(t, 3, f.sink.records[0].Count)
	require.NoError(t, f.do(t.Context(), "all", ""))
}

func TestFloodsOfRefusalsAreCountedInFewRecords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		observed := 0
		f := newFixture(t, func(c *policy.Config) { c.Observe = func(policy.Record) { observed++ } })
		for i := range 5000 {
			f.Refuse(policy.Caller{Peer: fmt.Sprint(i)}, policy.ErrUnauthenticated)
			require.Error(t, f.do(t.Context(), "other", ""))
			time.Sleep(2 * time.Millisecond)
		}
		f.Close()
		counted := 0
		for _, record := range f.sink.records {
			counted += max(record.Count, 1)
		}
		assert.Equal(t, []int{10_000, 10_000}, []int{counted, observed})
		assert.Less(t, len(f.sink.records), 60)
	})
}

func TestRecordedArgumentsAreRedactedAndBounded(t *testing.T) {
	for _, arguments := range []string{
		`{"password":"hunter2"}`, `{"api_key":["hunter2"]}`, `{"do":"db --password=hunter2"}`, `{"a":{"b":"postgres://app:hunter2@db/x"}}`,
		`"{\"token\":\"hunter2\"}"`, `{"--password=hunter2":1}`,
		`{"do":"` + strings.Repeat("x", 1<<20) + `"}`, `{"do":[` + strings.Repeat("1,", 1<<19) + `1]}`,
		strings.Repeat(`{"a":[`, 400) + strings.Repeat("]}", 400),
	} {
		f := newFixture(t, nil)
		_, _ = f.Call(t.Context(), policy.Caller{Agent: "all"}, "act", json.RawMessage(arguments))
		record := f.sink.records[0]
		assert.True(t, json.Valid(record.Arguments), string(record.Arguments))
		assert.Less(t, len(record.Arguments), 4096)
		assert.NotContains(t, string(record.Arguments)+record.Reason, "hunter2")
	}
}
