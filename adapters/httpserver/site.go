package httpserver

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// checkSite keeps out web pages: Origin gives away one on another site, and Host
// one whose own name has been pointed at this server.
func (h *Handler) checkSite(r *http.Request) error {
	if !h.knowsHost(r) {
		return fmt.Errorf("foreign Host %.100q; if it is this server's name, add it to transport.allowed_hosts", r.Host)
	}
	for _, origin := range r.Header.Values("Origin") {
		parsed, err := url.Parse(origin)
		sameSite := err == nil && parsed.Host != "" && strings.EqualFold(parsed.Host, r.Host)
		listed := slices.ContainsFunc(h.config.AllowedOrigins, func(allowed string) bool {
			return strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin)
		})
		if !sameSite && !listed {
			return fmt.Errorf("foreign Origin %.100q; to let that site in, add it to transport.allowed_origins", origin)
		}
	}
	return nil
}

func (h *Handler) knowsHost(r *http.Request) bool {
	name := hostName(r.Host)
	listed := slices.ContainsFunc(h.config.AllowedHosts, func(allowed string) bool {
		return strings.EqualFold(allowed, r.Host) || strings.EqualFold(strings.Trim(allowed, "[]"), name)
	})
	// A browser always names a host; some balancers' health checks do not.
	if listed || name == "localhost" || r.Host == "" {
		return true
	}
	address, err := netip.ParseAddr(name)
	if err != nil {
		return h.config.Certified != nil && h.config.Certified(name)
	}
	// An address cannot be pointed elsewhere, and behind NAT the server does not know its own.
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return address.IsLoopback() || address.IsUnspecified() || local != nil && !local.IP.IsLoopback()
}

func hostName(hostPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: hostPort}).Hostname(), "."))
}

// answeredPreflight lets a browser on an origin that passed checkSite read the replies.
func answeredPreflight(w http.ResponseWriter, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false
	}
	header := w.Header()
	header.Add("Vary", "Origin")
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, Retry-After, WWW-Authenticate")
	if r.Method != http.MethodOptions {
		return false
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Mcp-Method, Mcp-Name, Mcp-Protocol-Version, Mcp-Session-Id, Traceparent")
	w.WriteHeader(http.StatusNoContent)
	return true
}
