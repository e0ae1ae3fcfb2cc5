// Bare is the most that net/http can do: it reads a request and returns a constant.
package main

import (
	"io"
	"net/http"

	"github.com/tagprobe/tagprobe/test/e2e/bench/baseline"
)

func main() {
	reply := []byte(`{"verdict":"exists"}`)
	baseline.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); err != nil {
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply)
	}))
}
