// Operator is an example for operator authors: the admission webhooks of a
// controller-runtime operator for RKE2ControlPlane, which ask tagprobe about
// versions in place of a list in code.
//
// It serves /default, /validate and /healthz over TLS, and needs no access to
// the API server. In a whole operator, give the same defaulter and validator to
// ctrl.NewWebhookManagedBy.
package main

import (
	"flag"
	"fmt"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tagprobe/tagprobe/server/client"
)

// lookupTimeout must stay below the webhooks' timeoutSeconds, or the API server
// gives up first and the user sees no reason.
const lookupTimeout = 3 * time.Second

func main() {
	var options webhook.Options
	url := flag.String("tagprobe", "http://127.0.0.1:8585", "tagprobe's URL")
	flag.StringVar(&options.Host, "host", "", "address to listen on (default all)")
	flag.IntVar(&options.Port, "port", webhook.DefaultPort, "port to listen on")
	flag.StringVar(&options.CertDir, "cert-dir", "", "folder that holds tls.crt and tls.key")
	flag.Parse()

	if err := run(*url, options); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(url string, options webhook.Options) error {
	log.SetLogger(klog.Background())
	tagprobe, err := client.New(url, client.Options{Timeout: lookupTimeout})
	if err != nil {
		return err
	}
	server, scheme := webhook.NewServer(options), runtime.NewScheme()
	server.Register("/default", admission.WithDefaulter(scheme, defaulter{tagprobe}))
	server.Register("/validate", admission.WithValidator(scheme, validator{tagprobe}))
	server.Register("/healthz", healthz.CheckHandler{Checker: healthz.Ping})
	return server.Start(signals.SetupSignalHandler())
}
