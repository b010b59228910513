package identity

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"oslens.invalid/oslens.git/core/policy"
)

const (
	issuerTimeout = 10 * time.Second
	// askAgainAfter keeps a flood of bad tokens from becoming a flood of requests to the issuer.
	askAgainAfter = time.Second
)

// Symmetric algorithms and "none" are absent on purpose.
var signingAlgorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
}

type oauth struct {
	issuer, audience string
	client           *http.Client

	mu       sync.Mutex
	verifier *oidc.IDTokenVerifier
	failure  error
	failedAt time.Time
}

// NewOAuth returns an authenticator for JWTs that issuer signed for audience.
// It finds the issuer's keys when the first token arrives, so a server can
// start while its issuer is down.
func NewOAuth(issuer, audience string) policy.Authenticator {
	return &oauth{issuer: issuer, audience: audience, client: &http.Client{Timeout: issuerTimeout}}
}

func (o *oauth) Authenticate(ctx context.Context, token string) (policy.Caller, error) {
	caller, err := o.verify(ctx, token)
	if err != nil {
		return policy.Caller{}, fmt.Errorf("%w: %w", policy.ErrUnauthenticated, err)
	}
	return caller, nil
}

func (o *oauth) verify(ctx context.Context, token string) (policy.Caller, error) {
	verifier, err := o.discovered()
	if err != nil {
		return policy.Caller{}, err
	}
	verified, err := verifier.Verify(ctx, token)
	if err != nil {
		return policy.Caller{}, err
	}
	var claims struct {
		Scope    scopes `json:"scope"`
		SCP      scopes `json:"scp"`
		ClientID string `json:"client_id"`
	}
	if err := verified.Claims(&claims); err != nil {
		return policy.Caller{}, err
	}
	agent := cmp.Or(verified.Subject, claims.ClientID)
	if agent == "" {
		return policy.Caller{}, errors.New("the JWT names no subject")
	}
	return policy.Caller{Agent: agent, Issuer: o.issuer, Scopes: append(claims.Scope, claims.SCP...)}, nil
}

// scopes is a claim that issuers write as one string or as a list.
type scopes []string

func (s *scopes) UnmarshalJSON(data []byte) error {
	var joined string
	if json.Unmarshal(data, &joined) == nil {
		*s = strings.Fields(joined)
		return nil
	}
	return json.Unmarshal(data, (*[]string)(s))
}

func (o *oauth) discovered() (*oidc.IDTokenVerifier, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.verifier != nil || time.Since(o.failedAt) < askAgainAfter {
		return o.verifier, o.failure
	}
	keysURL, err := o.findKeys()
	if err != nil {
		o.failure, o.failedAt = fmt.Errorf("the OAuth issuer's keys cannot be found: %w", err), time.Now()
		return nil, o.failure
	}
	paced := &http.Client{Timeout: issuerTimeout, Transport: &pacedTransport{}}
	keys := oidc.NewRemoteKeySet(oidc.ClientContext(context.Background(), paced), keysURL)
	o.verifier = oidc.NewVerifier(o.issuer, keys, &oidc.Config{ClientID: o.audience, SupportedSigningAlgs: signingAlgorithms})
	o.failure = nil
	return o.verifier, nil
}

// findKeys tries OpenID discovery, then RFC 8414, which go-oidc does not know.
func (o *oauth) findKeys() (string, error) {
	issuer, err := url.Parse(strings.TrimSuffix(o.issuer, "/"))
	if err != nil {
		return "", err
	}
	var failures []error
	for _, address := range []string{
		issuer.String() + "/.well-known/openid-configuration",
		issuer.Scheme + "://" + issuer.Host + "/.well-known/oauth-authorization-server" + issuer.EscapedPath(),
	} {
		keysURL, err := o.readMetadata(address)
		if err == nil {
			return keysURL, nil
		}
		failures = append(failures, err)
	}
	return "", errors.Join(failures...)
}

func (o *oauth) readMetadata(address string) (keysURL string, err error) {
	response, err := o.client.Get(address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered %s", address, response.Status)
	}
	var metadata oidc.ProviderConfig
	if err := json.NewDecoder(http.MaxBytesReader(nil, response.Body, 1<<20)).Decode(&metadata); err != nil {
		return "", fmt.Errorf("%s: %w", address, err)
	}
	if metadata.IssuerURL != o.issuer {
		return "", fmt.Errorf("%s describes the issuer %q, not %q", address, metadata.IssuerURL, o.issuer)
	}
	return metadata.JWKSURL, nil
}

// pacedTransport spaces fetches of the keys. go-oidc fetches them again for each
// bad signature, though only once for all the requests waiting at the time.
type pacedTransport struct {
	mu   sync.Mutex
	last time.Time
}

func (t *pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.mu.Lock()
	time.Sleep(askAgainAfter/4 - time.Since(t.last))
	t.last = time.Now()
	t.mu.Unlock()
	return http.DefaultTransport.RoundTrip(request)
}
