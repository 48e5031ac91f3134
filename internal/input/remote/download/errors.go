package download

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// A failure is already in the user's terms: what libraries wrap it in is dropped.
type failure string

func (f failure) Error() string { return string(f) }

func failuref(format string, args ...any) error { return failure(fmt.Sprintf(format, args...)) }

// A lack is a server's own word that it does not have something. Where private
// things are hidden behind the same answer, as whole repositories are, it is a failure.
type lack struct {
	failure
	part remote.Part
}

func lacksf(part remote.Part, format string, args ...any) error {
	return lack{failure(fmt.Sprintf(format, args...)), part}
}

// lackIfNotFound is for the answer to a request for one file.
func lackIfNotFound(err error, part remote.Part) error {
	if status, ok := errors.AsType[refusal](err); ok && (status == http.StatusNotFound || status == http.StatusGone) {
		return lacksf(part, "%v", status)
	}
	return err
}

const (
	errCut    = failure("the download was cut short")
	errDigest = failure("the download does not match the digest that the server lists for it")
	errURL    = failure("this is not a valid URL")
)

// A refusal is an HTTP status that is not a success. The server's own words
// are left out, since they may repeat what it was sent.
type refusal int

func (r refusal) Error() string {
	answer := fmt.Sprintf("the server answered %d %s", int(r), http.StatusText(int(r)))
	if r == http.StatusUnauthorized || r == http.StatusForbidden {
		return answer + "; check the credentials for this host"
	}
	return answer
}

// explain words an error for the user, with no credentials in it.
func explain(err error) remote.Absence {
	if lacking, ok := errors.AsType[lack](err); ok {
		return remote.Absence{Reason: secret.Address(lacking.Error()), Lacks: lacking.part}
	}
	return remote.Absence{Reason: secret.Address(cause(err).Error())}
}

// cause picks what went wrong out of the layers that libraries put around it.
func cause(err error) error {
	if known, ok := errors.AsType[failure](err); ok {
		return known
	}
	if status, ok := errors.AsType[refusal](err); ok {
		return status
	}
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return refusal(response.StatusCode)
	}
	if errors.Is(err, content.ErrMismatchedDigest) {
		return errDigest
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return connectionCause(err)
}

func connectionCause(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return failuref("cannot find the host %s", lookup.Name)
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failuref("the server's certificate is not trusted: %s", strings.TrimPrefix(certificate.Err.Error(), "x509: "))
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return failuref("cannot reach the server: %v", call.Err)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		switch {
		case request.Op == "parse": // it quotes the part it could not read, which may be a password
			return errURL
		case errors.Is(err, io.EOF):
			return failure("the server closed the connection without an answer")
		}
		return request.Err
	}
	return err
}
