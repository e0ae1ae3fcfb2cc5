package harness

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/pki"
)

// tokenParty is both the issuer and the audience of tokens.
const tokenParty = "test"

// startTokenService serves Docker's token protocol and returns its realm. It
// grants the login a pull of any repository.
func startTokenService(t testing.TB, ca *pki.CA, login fakeregistry.Login) string {
	t.Helper()
	pair := ca.Issue(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Basic "+login.Basic() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		token, err := signToken(pair, strings.TrimSuffix(strings.TrimPrefix(r.FormValue("scope"), "repository:"), ":pull"))
		if err != nil {
			t.Error(err)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"token":%q,"expires_in":300}`, token)
	}))
	server.TLS = pair.TLS()
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL + "/token"
}

// signToken returns a JWT that carries its signer's certificate.
func signToken(signer pki.Pair, repository string) (string, error) {
	encode := base64.RawURLEncoding.EncodeToString
	header := fmt.Appendf(nil, `{"typ":"JWT","alg":"ES256","x5c":[%q]}`, base64.StdEncoding.EncodeToString(signer.Certificate.Raw))
	claims := fmt.Appendf(nil, `{"iss":%q,"aud":%[1]q,"exp":%d,"access":[{"type":"repository","name":%q,"actions":["pull"]}]}`,
		tokenParty, time.Now().Add(5*time.Minute).Unix(), repository)
	signed := encode(header) + "." + encode(claims)
	hash := sha256.Sum256([]byte(signed))
	r, s, err := ecdsa.Sign(rand.Reader, signer.Key, hash[:])
	if err != nil {
		return "", err
	}
	return signed + "." + encode(append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...)), nil
}
