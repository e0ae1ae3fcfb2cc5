package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/singleflight"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

const (
	// defaultGrantLife is what the token specification gives a token that states
	// none. It is also how long credentials are used before they are read again.
	defaultGrantLife = time.Minute
	maxGrantLife     = 5 * time.Minute
	// maxGrants bounds the hosts, reached by redirect, that a session remembers.
	maxGrants = 8

	pingPath = "/v2/"
)

// grant is the means to be let in by one host.
type grant struct {
	// header is the Authorization header, or empty to send none.
	header string
	// credentialed says that the grant came from credentials.
	credentialed bool
	challenge    *transport.Challenge
	made, expiry time.Time
}

// session authorizes the requests for one repository, hop by hop. The
// repository's own host gets its credentials, and any host that a redirect
// leads to gets anonymous access. It is safe for concurrent use.
type session struct {
	endpoint   *Endpoint
	handshakes singleflight.Group

	mu     sync.Mutex
	grants map[string]*grant // by host
}

// RoundTrip sends a request, and once more with a new grant if it is refused.
func (s *session) RoundTrip(request *http.Request) (*http.Response, error) {
	began := time.Now()
	held := s.held(request.URL.Host)
	if held == nil || began.After(held.expiry) {
		var err error
		if held, err = s.renew(request, held, nil); err != nil {
			return nil, err
		}
	}
	response, err := s.send(request, held)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return response, nil
	}
	if held.header != "" && !held.made.Before(began) {
		return response, nil // a new grant was refused, and so would the next be
	}
	renewed, err := s.renew(request, held, challengeOf(response))
	if err == nil && renewed.header == held.header {
		return response, nil
	}
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	return s.send(request, renewed)
}

func (s *session) send(request *http.Request, with *grant) (*http.Response, error) {
	request = request.Clone(request.Context())
	if with.header != "" {
		request.Header.Set("Authorization", with.header)
	}
	return s.endpoint.connector.RoundTrip(request)
}

func (s *session) held(host string) *grant {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.grants[host]
}

// freshen drops the grants that are past half their life. A listing calls it, so
// that background refreshes pay for new tokens and waiting callers seldom do.
func (s *session) freshen() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for host, held := range s.grants {
		if held != nil && time.Since(held.made) > time.Until(held.expiry) {
			expired := *held
			expired.expiry = time.Time{}
			s.grants[host] = &expired
		}
	}
}

// credentialed reports whether the repository's own host is sent credentials.
func (s *session) credentialed() bool {
	held := s.held(s.endpoint.name.apiHost())
	return held != nil && held.credentialed
}

// renew replaces the grant old, once for all the requests that found it wanting.
func (s *session) renew(request *http.Request, old *grant, challenge *transport.Challenge) (*grant, error) {
	host := request.URL.Host
	if challenge == nil && old != nil {
		challenge = old.challenge
	}
	key := host
	if challenge == nil {
		key += " unchallenged" // its grant would be of no use to a challenged request
	}
	renewed, err, _ := s.handshakes.Do(key, func() (any, error) {
		if current := s.held(host); current != old && current != nil && (challenge == nil || current.challenge != nil) {
			return current, nil
		}
		made, err := s.handshake(request.Context(), request.URL, challenge)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.grants == nil || len(s.grants) > maxGrants {
			s.grants = map[string]*grant{}
		}
		s.grants[host] = made // nil on failure, so that the next try starts afresh
		return made, err
	})
	made, _ := renewed.(*grant)
	return made, err
}

func (s *session) handshake(ctx context.Context, target *url.URL, challenge *transport.Challenge) (*grant, error) {
	e := s.endpoint
	var credentials authn.AuthConfig
	if target.Host == e.name.apiHost() {
		var err error
		if credentials, err = e.connector.settings.Auth.credentials(ctx, e.name); err != nil {
			return nil, failure(answer.Unauthorized, "the credentials for %s cannot be read: %v", e.name, err)
		}
	}
	made := &grant{credentialed: credentials != anonymous, challenge: challenge}
	// Anonymous access saves a round trip by waiting to be challenged. Credentials
	// cannot wait: some registries tell strangers that a private tag is not found.
	if made.credentialed && challenge == nil {
		var err error
		if made.challenge, err = s.ping(ctx, target); err != nil {
			return nil, err
		}
	}
	life := defaultGrantLife
	switch {
	case credentials.RegistryToken != "":
		made.header = "Bearer " + credentials.RegistryToken
	case made.challenge != nil && strings.EqualFold(made.challenge.Scheme, "bearer"):
		token, err := s.exchange(ctx, target, credentials, made.challenge)
		if err != nil {
			return nil, err
		}
		made.header = "Bearer " + cmp.Or(token.AccessToken, token.Token)
		if token.ExpiresIn > 0 {
			life = time.Duration(min(token.ExpiresIn, int(maxGrantLife.Seconds()))) * time.Second
		}
	case credentials.Password != "":
		made.header = "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials.Username+":"+credentials.Password))
	}
	made.made = time.Now()
	made.expiry = made.made.Add(life - life/10)
	return made, nil
}

// ping returns the host's challenge, if it has one. No status of the ping is a
// failure, since nodes never send it, and a challenge by another host is ignored.
func (s *session) ping(ctx context.Context, target *url.URL) (*transport.Challenge, error) {
	request, err := pingRequest(ctx, target)
	if err != nil {
		return nil, err
	}
	response, err := s.endpoint.connector.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	_, _, _ = readBody(response, maxErrorBytes) // frees the connection for the next request
	return challengeOf(response), nil
}

func pingRequest(ctx context.Context, target *url.URL) (*http.Request, error) {
	return http.NewRequestWithContext(ctx, http.MethodGet, target.Scheme+"://"+target.Host+pingPath, nil)
}

func (s *session) exchange(ctx context.Context, target *url.URL, credentials authn.AuthConfig, challenge *transport.Challenge) (*transport.Token, error) {
	e := s.endpoint
	scopes := []string{"repository:" + e.name.path + ":" + transport.PullScope}
	if asked := challenge.Parameters["scope"]; strings.HasPrefix(asked, "repository:") && strings.HasSuffix(asked, ":"+transport.PullScope) {
		scopes[0] = asked // a proxy or a redirect target can know the repository by another name
	}
	if target.Path == pingPath {
		scopes = nil // a login alone is about no repository
	}
	// The library refuses a token service at a private address unless it is the
	// registry itself. Another port of the same machine is as safe.
	trusted := target.Host
	if realm, err := url.Parse(challenge.Parameters["realm"]); err == nil && (realm.Hostname() == target.Hostname() || isLocal(realm) && isLocal(target)) {
		trusted = realm.Host
	}
	registry, err := name.NewRegistry(trusted)
	if err != nil {
		return nil, failure(answer.RegistryError, "%s names an invalid token service", e.name.host)
	}
	authenticator := authn.Anonymous
	if credentials != anonymous {
		authenticator = authn.FromConfig(credentials)
	}
	asking := *challenge
	asking.Insecure = e.connector.settings.PlainHTTP
	token, err := transport.Exchange(ctx, registry, authenticator, e.connector, scopes, &asking)
	if err != nil {
		return nil, tokenFailure("the token service of "+e.name.host, err)
	}
	return token, nil
}

// tokenFailure drops the library's text, which can quote the service's reply.
func tokenFailure(who string, err error) *Error {
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return statusFailure(who, refusal.StatusCode)
	}
	if request, ok := errors.AsType[*url.Error](err); ok && request.Op != "parse" {
		return Classify(who, err)
	}
	return failure(answer.RegistryError, "%s is at an unsafe address or gave no token", who)
}

// challengeOf reads the challenge of a 401 reply. go-containerregistry exports
// its parser only through Ping, so Ping is shown the reply that we already have.
func challengeOf(response *http.Response) *transport.Challenge {
	if response.StatusCode != http.StatusUnauthorized {
		return nil
	}
	challenge, _ := transport.Ping(context.Background(), name.Registry{}, replay(response.Header))
	return challenge
}

// replay answers every request with a 401 that has these headers.
type replay http.Header

func (r replay) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header(r), Body: http.NoBody}, nil
}
