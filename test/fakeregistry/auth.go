package fakeregistry

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
)

// Login is a registry account.
type Login struct{ Username, Password string }

// DefaultLogin is the one account of a new registry.
var DefaultLogin = Login{Username: "puller", Password: "fake-registry-password"}

// Basic returns the login as it stands in a Docker configuration's auth field.
func (l Login) Basic() string {
	return base64.StdEncoding.EncodeToString([]byte(l.Username + ":" + l.Password))
}

// SetLogin replaces the account and ends the tokens issued so far.
func (reg *Registry) SetLogin(login Login) {
	reg.mu.Lock()
	defer reg.mu.Unlock()
	reg.login = login
	reg.tokenEpoch++
}

// ExpireTokens ends the tokens issued so far.
func (reg *Registry) ExpireTokens() {
	reg.mu.Lock()
	defer reg.mu.Unlock()
	reg.tokenEpoch++
}

func (reg *Registry) hasLogin(r *Request) bool {
	reg.mu.RLock()
	defer reg.mu.RUnlock()
	return r.Header.Get("Authorization") == "Basic "+reg.login.Basic()
}

func (reg *Registry) token(repository string, signedIn bool) string {
	reg.mu.RLock()
	defer reg.mu.RUnlock()
	return fmt.Sprintf("fake-token.%d.%t.%x", reg.tokenEpoch, signedIn, repository)
}

// BasicAuth wants the login on every request.
func BasicAuth() Trait {
	return func(reg *Registry, next Handler) Handler {
		return func(w http.ResponseWriter, r *Request) {
			if r.signedIn = reg.hasLogin(r); r.signedIn {
				next(w, r)
				return
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="fake"`)
			writeError(w, http.StatusUnauthorized, "UNAUTHORIZED")
		}
	}
}

// TokenAuth wants a token for the repository, and gives one at /token for the login.
func TokenAuth() Trait {
	anonymous := func(reg *Registry, r *Request) bool { return r.Route == Token && !reg.hasLogin(r) }
	return Compose(When(anonymous, Fail(http.StatusUnauthorized, "UNAUTHORIZED")), AnonymousToken())
}

// AnonymousToken wants a token too, but gives one to all except a wrong login.
func AnonymousToken() Trait {
	return func(reg *Registry, next Handler) Handler {
		return func(w http.ResponseWriter, r *Request) {
			token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
			r.signedIn = token == reg.token(r.Repository, true)
			switch {
			case r.Route == Token:
				reg.issueToken(w, r)
			case r.signedIn, token == reg.token(r.Repository, false):
				next(w, r)
			default:
				challenge(w, r, "")
			}
		}
	}
}

func (reg *Registry) issueToken(w http.ResponseWriter, r *Request) {
	signedIn := reg.hasLogin(r)
	if !signedIn && r.Header.Get("Authorization") != "" {
		writeError(w, http.StatusUnauthorized, "UNAUTHORIZED")
		return
	}
	write(w, http.StatusOK, jsonType, fmt.Appendf(nil, `{"token":%q,"expires_in":300}`, reg.token(r.Repository, signedIn)))
}

// InsufficientScope answers 401 although the token is valid.
func InsufficientScope() Trait {
	return Answer(func(w http.ResponseWriter, r *Request) { challenge(w, r, `,error="insufficient_scope"`) })
}

func challenge(w http.ResponseWriter, r *Request, extra string) {
	header := fmt.Sprintf(`Bearer realm="%s/token",service="fake"`, r.origin())
	if r.Repository != "" {
		header += fmt.Sprintf(`,scope="repository:%s:pull"`, r.Repository)
	}
	w.Header().Set("WWW-Authenticate", header+extra)
	writeError(w, http.StatusUnauthorized, "UNAUTHORIZED")
}
