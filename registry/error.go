package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// Error is a failure to learn something from a registry. Its text is written
// here and never quotes a reply or a secret, so it can be shown to anyone.
type Error struct {
	Reason answer.Reason
	// Detail is one line that names the host and what went wrong.
	Detail string
	// Status is the HTTP status, if a reply caused the failure.
	Status int
	// Local marks a refusal by our own limits. It says nothing of the registry.
	Local bool
	// OverLimit marks a reply that is too large, and will be again.
	OverLimit bool
}

func (e *Error) Error() string { return e.Detail }

// Transient reports whether the host as a whole seems to be out for the moment.
func (e *Error) Transient() bool {
	switch e.Status {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return e.Reason == answer.Unreachable || e.Reason == answer.Timeout || e.Reason == answer.RateLimited
}

func failure(reason answer.Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func overLimit(format string, args ...any) *Error {
	err := failure(answer.RegistryError, format, args...)
	err.OverLimit = true
	return err
}

// statusFailure describes a reply whose status is no answer to the question.
func statusFailure(who string, status int) *Error {
	err := failure(answer.RegistryError, "%s answered %d %s", who, status, http.StatusText(status))
	err.Status, err.Detail = status, strings.TrimSpace(err.Detail)
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		err.Reason = answer.Unauthorized
	case http.StatusTooManyRequests:
		err.Reason = answer.RateLimited
	}
	return err
}

// Classify turns any error from a request to host into an [Error].
func Classify(host string, err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if problem := tlsProblem(err); problem != "" {
		return failure(answer.TLSError, "%s %s", host, problem)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return failure(answer.Unreachable, "%s cannot be reached: the DNS lookup failed", host)
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() || errors.Is(err, context.Canceled) {
		return failure(answer.Timeout, "%s did not answer in time", host)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return failure(answer.Unreachable, "%s cannot be reached: %s", host, errno)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return failure(answer.Unreachable, "%s closed the connection before the end of its reply", host)
	}
	return failure(answer.Unreachable, "the connection to %s failed", host)
}

func tlsProblem(err error) string {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "has a TLS certificate that is untrusted, expired or for another name"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return "does not speak TLS, and plainHTTP is not set for it"
	}
	// crypto/tls reports the peer's alerts with this operation and no type.
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" {
		return "refused the TLS handshake, and may want a client certificate"
	}
	return ""
}
