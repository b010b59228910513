package httpserver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"oslens.invalid/oslens.git/adapters/internal/inbound"
	"oslens.invalid/oslens.git/core/policy"
)

const (
	largestBody = 4 << 20
	smallBody   = 32 << 10 // larger ones count against mostLargeBodies
	bodyTimeout = 15 * time.Second
)

// admit authenticates a request, counts it against its agent and reads its body.
func (h *Handler) admit(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter, *http.Request, *request)) {
	token, err := bearerToken(r)
	var caller policy.Caller
	if err == nil {
		caller, err = h.config.Authenticator.Authenticate(r.Context(), token)
	}
	if err != nil {
		h.challenge(w, r, err)
		return
	}
	unknown := stranger(r)
	caller.Peer, caller.TraceID = unknown.Peer, unknown.TraceID

	// Streams cannot be resumed, so a call whose request has gone can reach nobody.
	abort, cancel := context.WithCancel(r.Context())
	defer cancel()
	admitted := &request{Request: inbound.Request{Caller: caller, Abort: abort}, token: token, abort: cancel}
	if err = h.requests.enter(admitted); err == nil {
		defer h.requests.leave(admitted)
		err = h.readBody(w, r, admitted)
	}
	if err != nil {
		h.turnAway(w, caller, err)
		return
	}
	r = r.WithContext(inbound.With(r.Context(), &admitted.Request))
	r.Body = io.NopCloser(bytes.NewReader(admitted.body))
	serve(patientWriter{w}, r, admitted)
}

func stranger(r *http.Request) policy.Caller {
	return policy.Caller{Peer: r.RemoteAddr, TraceID: inbound.TraceID(r.Header.Get("Traceparent"))}
}

// bearerToken never takes a malformed header for none: its sender would silently become anonymous.
func bearerToken(r *http.Request) (string, error) {
	headers := r.Header.Values("Authorization")
	if len(headers) == 0 {
		return "", nil
	}
	words := strings.Fields(headers[0])
	if len(headers) > 1 || len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return "", errors.New(`the Authorization header is not "Bearer TOKEN"`)
	}
	return words[1], nil
}

// challenge tells the audit log why a token was refused, and the caller only that it was.
func (h *Handler) challenge(w http.ResponseWriter, r *http.Request, cause error) {
	if !errors.Is(cause, policy.ErrUnauthenticated) {
		cause = fmt.Errorf("%w: %w", policy.ErrUnauthenticated, cause)
	}
	h.config.Gate.Refuse(stranger(r), cause)
	challenge, message := `Bearer realm="mcp"`, `this server needs the header "Authorization: Bearer TOKEN"`
	if r.Header.Get("Authorization") != "" {
		challenge, message = challenge+`, error="invalid_token"`, "the token is wrong, expired or revoked"
	}
	if h.config.OAuth != nil {
		challenge += fmt.Sprintf(", resource_metadata=%q", h.config.OAuth.metadataURL(r))
	}
	w.Header().Set("WWW-Authenticate", challenge)
	refuse(w, http.StatusUnauthorized, message)
}

var (
	errTooLarge = fmt.Errorf("the body is larger than the limit of %d MiB", largestBody>>20)
	errBadBody  = fmt.Errorf("the body did not arrive whole within %v", bodyTimeout)
	errStopping = errors.New("the server is stopping")
)

func (h *Handler) turnAway(w http.ResponseWriter, caller policy.Caller, err error) {
	status := map[error]int{
		errTooLarge: http.StatusRequestEntityTooLarge, errBadBody: http.StatusRequestTimeout, errStopping: http.StatusServiceUnavailable,
	}[err]
	h.config.Gate.Refuse(caller, err)
	w.Header().Set("Connection", "close") // or the unread body would be waited for
	refuse(w, cmp.Or(status, statusOf(w, err)), err.Error())
}

func (h *Handler) readBody(w http.ResponseWriter, r *http.Request, admitted *request) error {
	if r.ContentLength > largestBody {
		return errTooLarge
	}
	if r.ContentLength == 0 {
		return nil
	}
	// Where deadlines are not supported, as in a test recorder, there is no slow sender either.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	var body bytes.Buffer
	_, err := body.ReadFrom(io.LimitReader(r.Body, smallBody))
	if err == nil && body.Len() == smallBody {
		if err := h.requests.enlarge(r.Context(), admitted); err != nil {
			return err
		}
		body.Grow(max(int(r.ContentLength), 0))
		_, err = body.ReadFrom(io.LimitReader(r.Body, largestBody-smallBody+1))
	}
	switch {
	case err != nil:
		return errBadBody
	case body.Len() > largestBody:
		return errTooLarge
	}
	_ = control.SetReadDeadline(time.Time{})
	admitted.body = body.Bytes()
	return nil
}

// writeTimeout outlasts the gap between a stream's keep-alives, because under
// HTTP/2 a deadline ends the stream even when no write is waiting.
const writeTimeout = mcp.DefaultStreamKeepAlive + 10*time.Second

// patientWriter bounds each write, where a deadline on the whole reply would cut off long calls.
type patientWriter struct{ http.ResponseWriter }

func (w patientWriter) Write(data []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
	return w.ResponseWriter.Write(data)
}

func (w patientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
