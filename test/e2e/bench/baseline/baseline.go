// Package baseline serves the programs that tagprobe is measured against. Each is
// a binary of its own, so that none carries another's libraries.
package baseline

import (
	"flag"
	"log"
	"net/http"
)

// Serve reads the command line and serves a handler until the process is killed.
func Serve(handler http.Handler) {
	address := flag.String("listen", "127.0.0.1:0", "address to listen on")
	cert, key := flag.String("cert", "", "certificate file, for TLS"), flag.String("key", "", "its key file")
	flag.Parse()
	if *cert != "" {
		log.Fatal(http.ListenAndServeTLS(*address, *cert, *key, handler))
	}
	log.Fatal(http.ListenAndServe(*address, handler))
}
