package httpserver

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"sync/atomic"
)

// Certificates are a server's TLS credentials, replaceable while it runs.
type Certificates struct {
	current atomic.Pointer[tls.Config]
}

// Load reads PEM files. With a client CA, clients need a certificate that it
// signed. On an error, what was loaded before stays in force.
func (c *Certificates) Load(certFile, keyFile, clientCAFile string) error {
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return fmt.Errorf("certificate %s with key %s: %w", certFile, keyFile, err)
	}
	config := &tls.Config{
		Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"},
	}
	if clientCAFile != "" {
		authorities, err := os.ReadFile(clientCAFile)
		if err != nil {
			return fmt.Errorf("client CA: %w", err)
		}
		config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
		if !config.ClientCAs.AppendCertsFromPEM(authorities) {
			return fmt.Errorf("client CA: %s holds no PEM certificate", clientCAFile)
		}
	}
	c.current.Store(config)
	return nil
}

// Leaf returns the server's certificate in force.
func (c *Certificates) Leaf() *x509.Certificate { return c.current.Load().Certificates[0].Leaf }

// Covers reports whether the certificate is for host.
func (c *Certificates) Covers(host string) bool { return c.Leaf().VerifyHostname(host) == nil }

// Listen adds TLS to listener.
func (c *Certificates) Listen(listener net.Listener) net.Listener {
	return tls.NewListener(listener, &tls.Config{
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return c.current.Load(), nil },
	})
}
