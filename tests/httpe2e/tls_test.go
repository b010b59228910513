//go:build linux

package httpe2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

type authority struct{ tls.Certificate }

func newAuthority(t *testing.T) authority {
	t.Helper()
	return authority{authority{}.issue(t, "authority")}
}

// issue signs a certificate for name and for loopback. The zero authority makes one that signs itself.
func (a authority) issue(t *testing.T, name string) tls.Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotAfter: time.Now().Add(time.Hour), IsCA: a.Leaf == nil, BasicConstraintsValid: true,
	}
	if a.Leaf == nil {
		a.Leaf, a.PrivateKey = template, key
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, a.Leaf, key.Public(), a.PrivateKey)
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(signed)
	require.NoError(t, err)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key, Leaf: leaf}
}

func savePEM(t *testing.T, kind string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.pem")
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
	return path
}

func (a authority) serverSettings(t *testing.T, name string) settings {
	t.Helper()
	issued := a.issue(t, name)
	key, err := x509.MarshalPKCS8PrivateKey(issued.PrivateKey)
	require.NoError(t, err)
	return settings{"transport.tls.cert_file": savePEM(t, "CERTIFICATE", issued.Leaf.Raw), "transport.tls.key_file": savePEM(t, "PRIVATE KEY", key)}
}

func (a authority) clientConfig() *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AddCert(a.Leaf)
	return config
}

// through returns the server as seen by a new client.
func (s *server) through(t *testing.T, config *tls.Config) *server {
	t.Helper()
	view := *s.HTTPServer
	view.Transport = &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}
	return &server{HTTPServer: &view}
}

func TestTLSServesBothHTTPVersionsAndTheCertifiedName(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	s := start(t, ca.serverSettings(t, "oslens.example.com"))
	s.Transport.TLSClientConfig = ca.clientConfig()
	named := modern(seek(1)).as(alice).with(header{"Host": "oslens.example.com"})
	for major, client := range map[int]*server{1: s.through(t, ca.clientConfig()), 2: s} {
		response, err := client.begin(t.Context(), named)
		require.NoError(t, err)
		got, err := readReply(response)
		require.NoError(t, err)
		assert.NoError(t, got.answers(1))
		assert.Equal(t, major, response.ProtoMajor)
	}

	outdated := ca.clientConfig()
	outdated.MinVersion, outdated.MaxVersion = tls.VersionTLS10, tls.VersionTLS11
	_, err := s.through(t, outdated).try(t.Context(), get("/health"))
	assert.ErrorContains(t, err, "protocol version")
}

func TestClientCertificatesAreDemandedAndTheirAuthorityReloaded(t *testing.T) {
	t.Parallel()
	ca, other := newAuthority(t), newAuthority(t)
	changes := ca.serverSettings(t, "localhost")
	changes["transport.tls.client_ca_file"] = savePEM(t, "CERTIFICATE", ca.Leaf.Raw)
	s := start(t, changes)
	holder := func(certificates ...tls.Certificate) *server {
		config := ca.clientConfig()
		config.Certificates, config.ClientSessionCache = certificates, tls.NewLRUClientSessionCache(1)
		return s.through(t, config)
	}
	enters := func(client *server) bool {
		got, err := client.try(t.Context(), invoke(seek(1)).as(alice))
		return err == nil && got.answers(1) == nil
	}
	ours, theirs := holder(ca.issue(t, "client")), holder(other.issue(t, "client"))
	assert.True(t, enters(ours))
	assert.False(t, enters(theirs))
	assert.False(t, enters(holder()))
	assert.Equal(t, http.StatusUnauthorized, ours.send(t, invoke(seek(1))).status, "a certificate is no token")

	s.reload(t, settings{"transport.tls.client_ca_file": savePEM(t, "CERTIFICATE", other.Leaf.Raw)})
	assert.False(t, enters(ours), "not even by resuming its TLS session")
	assert.True(t, enters(theirs))
}

func TestReloadReplacesTheCertificateOrChangesNothing(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	s := start(t, ca.serverSettings(t, "first"))
	served := func() string {
		conn, err := tls.Dial("tcp", s.Address(), ca.clientConfig())
		require.NoError(t, err)
		defer conn.Close()
		return conn.ConnectionState().PeerCertificates[0].Subject.CommonName
	}
	assert.Equal(t, "first", served())
	s.reload(t, ca.serverSettings(t, "second"))
	assert.Equal(t, "second", served())

	halfRenewed := settings{"transport.tls.cert_file": ca.serverSettings(t, "third")["transport.tls.cert_file"], "security.agents.alice": nil}
	assert.Contains(t, s.reload(t, halfRenewed), "does not match")
	assert.Equal(t, "second", served())
	assert.NoError(t, s.through(t, ca.clientConfig()).send(t, invoke(seek(1)).as(alice)).answers(1))
}

func TestPlainHTTPOffLoopbackNeedsAProxy(t *testing.T) {
	t.Parallel()
	harness.Isolate(t, func(t *testing.T) {
		exit := harness.Run(t, harness.Command(t, "--http", "0.0.0.0:0"))
		assert.Equal(t, 2, exit.Status)
		assert.Contains(t, exit.Stderr, "transport.behind_proxy")

		s := start(t, settings{"transport.host": "0.0.0.0", "transport.port": 5050, "transport.behind_proxy": true})
		s.URL = "http://127.0.0.1:5050"
		assert.NoError(t, s.send(t, invoke(seek(1)).as(alice)).answers(1))
	})
}
