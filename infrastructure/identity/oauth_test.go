package identity

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/policy"
)

const (
	issuerURL = "https://issuer.invalid/tenant"
	openID    = "/tenant/.well-known/openid-configuration"
)

var encode = base64.RawURLEncoding.EncodeToString

// issuer answers in memory. Forged and stale tokens are tried on the real binary, in tests/httpe2e.
type issuer struct {
	key      ed25519.PrivateKey
	pages    map[string]string
	requests int
}

func newIssuer(metadataPath string) (*issuer, policy.Authenticator) {
	i := &issuer{pages: map[string]string{metadataPath: `{"issuer":"` + issuerURL + `","jwks_uri":"https://issuer.invalid/keys"}`}}
	i.changeKey()
	authenticator := NewOAuth(issuerURL, "us")
	authenticator.(*oauth).client.Transport = i
	return i, authenticator
}

func (i *issuer) changeKey() {
	public, private, _ := ed25519.GenerateKey(nil)
	i.key, i.pages["/keys"] = private, fmt.Sprintf(`{"keys":[{"kty":"OKP","crv":"Ed25519","x":%q}]}`, encode(public))
}

func (i *issuer) RoundTrip(request *http.Request) (*http.Response, error) {
	i.requests++
	recorder := httptest.NewRecorder()
	if page, ok := i.pages[request.URL.Path]; ok {
		_, _ = recorder.WriteString(page)
	} else {
		recorder.WriteHeader(http.StatusNotFound)
	}
	return recorder.Result(), nil
}

func (i *issuer) token(claims string) string {
	signed := encode([]byte(`{"alg":"EdDSA"}`)) + "." + encode(fmt.Appendf(nil, `{"iss":%q,"aud":["them","us"],"exp":99999999999,%s}`, issuerURL, claims))
	return signed + "." + encode(ed25519.Sign(i.key, []byte(signed)))
}

func refusal(t *testing.T, authenticator policy.Authenticator, token string) error {
	t.Helper()
	_, err := authenticator.Authenticate(t.Context(), token)
	return err
}

func TestClaimsAsIssuersWriteThem(t *testing.T) {
	for _, path := range []string{openID, "/.well-known/oauth-authorization-server/tenant"} {
		i, authenticator := newIssuer(path)
		for _, claims := range []string{`"sub":"s","scope":"a  b"`, `"sub":"s","scp":["a","b"]`, `"client_id":"s","scp":"a b"`, `"sub":"s","client_id":"c","scope":["a","b"]`} {
			caller, err := authenticator.Authenticate(t.Context(), i.token(claims))
			require.NoError(t, err)
			assert.Equal(t, policy.Caller{Agent: "s", Issuer: issuerURL, Scopes: []string{"a", "b"}}, caller)
		}
		assert.ErrorContains(t, refusal(t, authenticator, i.token(`"scope":"a"`)), "no subject")
		assert.ErrorIs(t, refusal(t, authenticator, i.token(`"sub":"s","scope":7`)), policy.ErrUnauthenticated)
	}
}

func TestWrongMetadataIsNamed(t *testing.T) {
	for page, want := range map[string]string{
		`{"issuer":"https://other.invalid"}`:                                     "describes the issuer",
		`{"issuer":"` + issuerURL + `","jwks_uri":"http://issuer.invalid/keys"}`: "not an https URL",
		`<html>`: "invalid character",
	} {
		i, authenticator := newIssuer(openID)
		i.pages[openID] = page
		assert.ErrorContains(t, refusal(t, authenticator, i.token(`"sub":"s"`)), want)
	}
}

func TestAnIssuerThatIsDownIsAskedOnceASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i, authenticator := newIssuer(openID)
		token, pages := i.token(`"sub":"s"`), i.pages
		i.pages = nil
		for range 50 {
			assert.ErrorContains(t, refusal(t, authenticator, token), "404")
		}
		assert.Equal(t, 2, i.requests, "one for each kind of metadata")
		i.pages = pages
		time.Sleep(time.Second)
		assert.NoError(t, refusal(t, authenticator, token))

		i.pages = nil
		time.Sleep(2 * keysLifetime)
		assert.NoError(t, refusal(t, authenticator, token), "the keys outlast an outage")
	})
}

func TestKeysFollowTheIssuer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i, authenticator := newIssuer(openID)
		first := i.token(`"sub":"s"`)
		require.NoError(t, refusal(t, authenticator, first))
		synctest.Wait()
		i.changeKey()
		second := i.token(`"sub":"s"`)
		assert.NoError(t, refusal(t, authenticator, second), "a new key is fetched at once")
		synctest.Wait()

		i.changeKey()
		time.Sleep(keysLifetime)
		i.requests = 0
		for began := time.Now(); time.Since(began) < 2*time.Second; synctest.Wait() {
			require.Error(t, refusal(t, authenticator, second), "a withdrawn key ages out")
		}
		assert.LessOrEqual(t, i.requests, 10, "bad signatures cause four fetches a second at most")
	})
}
