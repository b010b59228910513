package identity

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"oslens.invalid/oslens.git/core/policy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type trusting struct{}

func (trusting) Authenticate(context.Context, string) (policy.Caller, error) {
	return policy.Caller{Agent: "outsider"}, nil
}

func TestATokenNamesItsAgent(t *testing.T) {
	token, tokenHash := NewToken()
	next, nextHash := NewToken()
	require.NotEqual(t, token, next)
	directory := &Directory{Fallback: trusting{}}
	directory.Replace(Roster{Agents: map[string]Agent{
		"rotating": {TokenHashes: []string{tokenHash, nextHash}},
		"dotted":   {TokenHashes: []string{hash("a.b.c")}},
		"by hand":  {TokenHashes: []string{"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}},
	}})
	for presented, want := range map[string]string{token: "rotating", next: "rotating", "abc": "by hand", "a.b.c": "dotted", "x.y.z": "outsider"} {
		caller, err := directory.Authenticate(t.Context(), presented)
		require.NoError(t, err)
		assert.Equal(t, want, caller.Agent)
	}
	for _, presented := range []string{"", tokenHash, token[1:], token + " "} {
		_, err := directory.Authenticate(t.Context(), presented)
		assert.ErrorIs(t, err, policy.ErrUnauthenticated)
	}

	directory.Replace(Roster{Agents: map[string]Agent{policy.Anonymous: {}}})
	_, err := directory.Authenticate(t.Context(), token)
	assert.ErrorIs(t, err, policy.ErrUnauthenticated, "a removed token is not anonymous")
	caller, err := directory.Authenticate(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, policy.Anonymous, caller.Agent)
}

func TestPermissionsDoNotCrossBetweenKindsOfCaller(t *testing.T) {
	directory := &Directory{}
	directory.Replace(Roster{Authenticated: []string{"all"}, Agents: map[string]Agent{
		"admin": {Permissions: []string{"own"}}, policy.Anonymous: {Permissions: []string{"public"}},
	}})
	for _, c := range []struct {
		caller policy.Caller
		want   []string
	}{
		{policy.Caller{Agent: "admin"}, []string{"own", "all"}},
		{policy.Caller{Agent: "admin", Issuer: "i", Scopes: []string{"scope"}}, []string{"scope", "all"}},
		{policy.Caller{Agent: policy.Anonymous}, []string{"public"}},
	} {
		got, err := directory.Permissions(t.Context(), c.caller)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}
