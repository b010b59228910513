// Package identity establishes who holds a token: an agent in the
// configuration, or the subject of a JWT from an OAuth issuer.
package identity

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"oslens.invalid/oslens.git/core/policy"
)

// Roster is what a [Directory] knows.
type Roster struct {
	Agents        map[string]Agent // by name
	Authenticated []string         // permissions of every caller but the anonymous one
}

// Agent is one entry of a [Roster].
type Agent struct {
	TokenHashes []string // SHA-256, in lower-case hex
	Permissions []string
}

// Directory is the policy.Authenticator and policy.PermissionProvider for
// configured agents. Its zero value knows nobody.
type Directory struct {
	// Fallback, if set, is asked about a JWT that no agent holds.
	Fallback policy.Authenticator
	roster   atomic.Pointer[Roster]
}

// Replace puts roster in force for all requests from now on.
func (d *Directory) Replace(roster Roster) { d.roster.Store(&roster) }

func (d *Directory) current() Roster {
	if roster := d.roster.Load(); roster != nil {
		return *roster
	}
	return Roster{}
}

// Authenticate compares the token's hash with every known one, in constant time.
func (d *Directory) Authenticate(ctx context.Context, token string) (policy.Caller, error) {
	agents := d.current().Agents
	if token == "" {
		if _, listed := agents[policy.Anonymous]; listed {
			return policy.Caller{Agent: policy.Anonymous}, nil
		}
		return policy.Caller{}, fmt.Errorf("%w: no bearer token", policy.ErrUnauthenticated)
	}
	presented, holder := []byte(hash(token)), ""
	for name, agent := range agents {
		for _, known := range agent.TokenHashes {
			if subtle.ConstantTimeCompare(presented, []byte(known)) == 1 {
				holder = name
			}
		}
	}
	switch {
	case holder != "":
		return policy.Caller{Agent: holder}, nil
	case d.Fallback != nil && strings.Count(token, ".") == 2:
		return d.Fallback.Authenticate(ctx, token)
	}
	return policy.Caller{}, fmt.Errorf("%w: no agent holds this token", policy.ErrUnauthenticated)
}

// Permissions gives a caller its credential's scopes and, unless an issuer
// named it, the permissions of the agent of that name.
func (d *Directory) Permissions(_ context.Context, caller policy.Caller) ([]string, error) {
	roster := d.current()
	switch {
	case caller.Issuer != "":
		return slices.Concat(caller.Scopes, roster.Authenticated), nil
	case caller.Agent == policy.Anonymous:
		return roster.Agents[policy.Anonymous].Permissions, nil
	}
	return slices.Concat(caller.Scopes, roster.Agents[caller.Agent].Permissions, roster.Authenticated), nil
}

// NewToken returns a token of 256 random bits, and the hash to configure for it.
func NewToken() (token, tokenHash string) {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // documented never to fail
	token = "oslens_" + base64.RawURLEncoding.EncodeToString(secret)
	return token, hash(token)
}

func hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
