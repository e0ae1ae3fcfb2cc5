package server

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"
)

// tokenHash stands for the token, so that comparing takes the same time whatever
// the lengths.
type tokenHash [sha256.Size]byte

func hashToken(contents [][]byte) (*tokenHash, error) {
	words := bytes.Fields(contents[0])
	if len(words) != 1 {
		return nil, errors.New("the file must hold one token, with no spaces in it")
	}
	return new(tokenHash(sha256.Sum256(words[0]))), nil
}

// admit returns why a request may not use a group of routes, or nil. A verified
// client certificate counts as a token, since Gatekeeper can send nothing else.
func (s *Server) admit(group Routes, w http.ResponseWriter, r *http.Request) *problem {
	switch {
	case group == probeRoutes || r.TLS != nil && len(r.TLS.VerifiedChains) > 0:
		return nil
	case r.TLS != nil && s.options.TLS.ClientCAFile != "":
		return &problem{http.StatusForbidden, "this listener needs a client certificate"}
	case group != lookupRoutes || s.token == nil:
		return nil
	}
	if given := sha256.Sum256([]byte(tokenOf(r))); subtle.ConstantTimeCompare(given[:], s.token.Get()[:]) == 1 {
		return nil
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="tagprobe"`)
	if r.URL.Path == "/" {
		w.Header().Add("WWW-Authenticate", `Basic realm="tagprobe: give the token as the password"`)
	}
	return &problem{http.StatusUnauthorized, `this route needs the service's token, as "Authorization: Bearer TOKEN"`}
}

// tokenOf also takes the token as a password, which is all that a browser can send.
func tokenOf(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	_, password, _ := r.BasicAuth()
	return password
}
