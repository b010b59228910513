package chat

import (
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	firstBackoff   = 500 * time.Millisecond
	longestBackoff = 8 * time.Second
	// An endpoint that asks for longer is out of quota: stop, and resume later.
	longestWait = 10 * time.Minute
)

// StatusError is a reply other than a success.
type StatusError struct {
	Code    int
	message string
	header  http.Header
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("the endpoint answered %d %s", e.Code, http.StatusText(e.Code))
	if wait, asked := e.askedWait(); asked && wait > longestWait {
		text += fmt.Sprintf(" and asks to wait %s", wait.Round(time.Second))
	}
	if e.message != "" {
		text += ": " + e.message
	}
	return text
}

// AffectsAll reports whether any other request would meet the same answer.
func (e *StatusError) AffectsAll() bool {
	wait, _ := e.askedWait()
	return e.Code == http.StatusUnauthorized || e.Code == http.StatusForbidden || e.Code == http.StatusNotFound || wait > longestWait
}

func (e *StatusError) mayPass() bool {
	return e.Code == http.StatusRequestTimeout || e.Code == http.StatusConflict || e.Code == http.StatusTooManyRequests || e.Code >= 500
}

func (e *StatusError) askedWait() (time.Duration, bool) {
	if wait, ok := parseWait(e.header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	value := e.header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0), true
	}
	return parseWait(value, time.Second)
}

func parseWait(text string, unit time.Duration) (time.Duration, bool) {
	const most = 1e9 // of any unit, it still fits a Duration
	count, err := strconv.ParseFloat(text, 64)
	if err == nil && count >= 0 {
		return time.Duration(min(count, most) * float64(unit)), true
	}
	return 0, false
}

// retryDelay returns how long to wait after a failed request, and whether to try again at all.
func retryDelay(cause error, retries int) (time.Duration, bool) {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](cause); untrusted {
		return 0, false
	}
	if status, ok := errors.AsType[*StatusError](cause); ok {
		if wait, asked := status.askedWait(); asked || !status.mayPass() {
			return wait, status.mayPass() && wait <= longestWait
		}
	}
	backoff := min(firstBackoff<<min(retries, 16), longestBackoff)
	return backoff - rand.N(backoff/4), true
}
