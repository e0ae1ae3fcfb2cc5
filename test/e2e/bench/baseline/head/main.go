// Head is the check without a cache: one manifest HEAD of one image for each
// request, with go-containerregistry, over connections that it keeps.
package main

import (
	"flag"
	"io"
	"log"
	"net/http"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/tagprobe/tagprobe/test/e2e/bench/baseline"
)

func main() {
	repository := flag.String("repository", "", "repository to ask, on plain HTTP")
	puller, err := remote.NewPuller()
	if err != nil {
		log.Fatal(err)
	}
	baseline.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tag, err := name.NewTag(*repository+":"+r.FormValue("version"), name.Insecure, name.StrictValidation)
		if err == nil {
			_, err = puller.Head(r.Context(), tag)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"verdict":"exists"}`)
	}))
}
