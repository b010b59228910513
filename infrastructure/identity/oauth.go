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
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"oslens.invalid/oslens.git/core/policy"
)

const (
	issuerTimeout = 10 * time.Second
	// askAgainAfter keeps a flood of bad tokens from becoming a flood of requests to the issuer.
	askAgainAfter = time.Second
	// keysLifetime ends trust in a key that the issuer has withdrawn, which go-oidc would keep.
	keysLifetime = 15 * time.Minute
)

// Symmetric algorithms and "none" are absent on purpose.
var signingAlgorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
}

type oauth struct {
	issuer, audience string
	client           *http.Client

	verifier atomic.Pointer[oidc.IDTokenVerifier]

	mu            sync.Mutex // held while asking the issuer
	failure       error
	nextDiscovery time.Time
}

// NewOAuth returns an authenticator for JWTs that issuer signed for audience.
// It finds the issuer's keys when the first token arrives, so a server can
// start while its issuer is down.
func NewOAuth(issuer, audience string) policy.Authenticator {
	return &oauth{issuer: issuer, audience: audience, client: &http.Client{Timeout: issuerTimeout, Transport: http.DefaultTransport}}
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

// discovered renews the keys as they age. Meanwhile, and while the issuer is down, the old ones serve.
func (o *oauth) discovered() (*oidc.IDTokenVerifier, error) {
	known := o.verifier.Load()
	if known == nil {
		o.mu.Lock()
	} else if !o.mu.TryLock() {
		return known, nil
	}
	defer o.mu.Unlock()
	if !time.Now().Before(o.nextDiscovery) {
		o.discover()
	}
	if known = o.verifier.Load(); known == nil {
		return nil, fmt.Errorf("the OAuth issuer's keys cannot be found: %w", o.failure)
	}
	return known, nil
}

func (o *oauth) discover() {
	var keysURL string
	if keysURL, o.failure = o.findKeys(); o.failure == nil {
		paced := &http.Client{Timeout: issuerTimeout, Transport: &pacedTransport{next: o.client.Transport}}
		keys := oidc.NewRemoteKeySet(oidc.ClientContext(context.Background(), paced), keysURL)
		o.verifier.Store(oidc.NewVerifier(o.issuer, keys, &oidc.Config{ClientID: o.audience, SupportedSigningAlgs: signingAlgorithms}))
	}
	o.nextDiscovery = time.Now().Add(keysLifetime)
	if o.verifier.Load() == nil {
		o.nextDiscovery = time.Now().Add(askAgainAfter)
	}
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
	if !strings.HasPrefix(metadata.JWKSURL, "https://") && (metadata.JWKSURL == "" || strings.HasPrefix(o.issuer, "https://")) {
		return "", fmt.Errorf("%s gives the jwks_uri %q, which is not an https URL", address, metadata.JWKSURL)
	}
	return metadata.JWKSURL, nil
}

// pacedTransport spaces fetches of the keys. go-oidc fetches them again for each
// bad signature, though only once for all the requests waiting at the time.
type pacedTransport struct {
	next http.RoundTripper
	mu   sync.Mutex
	last time.Time
}

func (t *pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.mu.Lock()
	time.Sleep(askAgainAfter/4 - time.Since(t.last))
	t.last = time.Now()
	t.mu.Unlock()
	return t.next.RoundTrip(request)
}
