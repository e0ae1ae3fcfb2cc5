package server_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/tagprobe/tagprobe/server"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
)

const validate = "/v1/admission/validate"

func streamed(body io.Reader, length int64) *http.Request {
	r := httptest.NewRequest(http.MethodPost, validate, body)
	r.ContentLength = length
	return r
}

func TestBodyLimit(t *testing.T) {
	f := newFixture(t, "", server.Options{})
	largest := review("v1.25.16", strings.Repeat("x", 7<<20-len(review("v1.25.16", ""))))
	for range 3 { // more than the budget holds, unless each is given back
		f.expect(t, request(validate, largest), 200, `"allowed":true`)
		f.expect(t, streamed(strings.NewReader(largest), -1), 200, `"allowed":true`)
		f.expect(t, streamed(strings.NewReader(largest+" "), -1), 413, "limit of 7 MiB")
		f.expect(t, streamed(iotest.ErrReader(io.ErrUnexpectedEOF), 7<<20), 400, "broke off")
	}
	f.expect(t, streamed(iotest.ErrReader(io.ErrUnexpectedEOF), 7<<20+1), 413, "limit of 7 MiB")
}

func TestSmallBodiesNeverWaitForLargeOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "", server.Options{})
		stalled, sender := io.Pipe()
		for range 2 {
			go f.do(streamed(stalled, 7<<20))
		}
		synctest.Wait()
		large := review("v1.25.16", strings.Repeat("x", 1<<20))
		f.expect(t, request(validate, review("v1.25.16", strings.Repeat("x", 100<<10))), 200, `"allowed":true`)
		f.expect(t, request(validate, large), 503, "too many large bodies")
		must(t, sender.Close())
		f.expect(t, request(validate, large), 200, `"allowed":true`)
	})
}

func TestLargeBatchesShareABudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "", server.Options{})
		f.Registry.SetFault(fakeregistry.Hang())
		batch := func(size int) string {
			return `{"checks":[` + strings.Repeat(`{"version":"v1.25.16"},`, size-1) + `{"version":"1"}]}`
		}
		for range 2 {
			go f.do(request("/v1/check", batch(1000)))
		}
		synctest.Wait()
		f.expect(t, request("/v1/check?timeout=100ms", batch(8)), 200)
		f.expect(t, request("/v1/check?timeout=100ms", batch(9)), 503, "too many large batches")
		f.expect(t, request("/v1/check", batch(9)), 200)
	})
}
