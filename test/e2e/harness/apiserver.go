package harness

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/test/pki"
	"github.com/tagprobe/tagprobe/test/process"
	"github.com/tagprobe/tagprobe/test/service"
)

// StartEtcd starts an empty etcd and returns its client URL.
func StartEtcd(t testing.TB) string {
	t.Helper()
	clients, peers := "http://"+FreeAddress(t), "http://"+FreeAddress(t)
	etcd := process.Start(t, exec.Command(Program(t, "etcd"),
		"--data-dir", t.TempDir(), "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls", clients, "--advertise-client-urls", clients,
		"--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers))
	client := &http.Client{Timeout: 10 * time.Second}
	must(t, etcd.WaitUntil(func() bool { return status(client, clients+"/health") == http.StatusOK }))
	return clients
}

// APIServerOptions sets up a kube-apiserver. The zero value works.
type APIServerOptions struct {
	// Binary defaults to the first kube-apiserver on PATH.
	Binary string
	// Etcd is a URL from [StartEtcd], and defaults to a new one. Servers that share
	// an etcd do not share objects.
	Etcd string
	Args []string
}

// APIServer is a kube-apiserver with no nodes and no controllers.
type APIServer struct {
	*process.Process
	URL string
	// Client and Kubeconfig, a file's path, sign in as a cluster administrator.
	Client     *http.Client
	Kubeconfig string
}

// StartAPIServer starts a kube-apiserver and waits until it is ready.
func StartAPIServer(t testing.TB, options APIServerOptions) *APIServer {
	t.Helper()
	server, err := TryAPIServer(t, options)
	must(t, err)
	return server
}

// TryAPIServer is [StartAPIServer] for a server that may refuse to start. The
// error then ends with the server's last words.
func TryAPIServer(t testing.TB, options APIServerOptions) (*APIServer, error) {
	t.Helper()
	if options.Binary == "" {
		options.Binary = Program(t, "kube-apiserver")
	}
	if options.Etcd == "" {
		options.Etcd = StartEtcd(t)
	}
	ca, address := pki.NewCA(t), FreeAddress(t)
	serving, client := ca.Issue(t), ca.Issue(t, "admin")
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	cmd := exec.Command(options.Binary, append([]string{
		"--etcd-servers=" + options.Etcd, "--etcd-prefix=/" + rand.Text(),
		"--bind-address=" + host, "--secure-port=" + port,
		"--advertise-address=" + host, "--endpoint-reconciler-type=none", // The reconciler refuses loopback.
		"--tls-cert-file=" + serving.CertFile, "--tls-private-key-file=" + serving.KeyFile,
		"--client-ca-file=" + ca.CertFile, "--authorization-mode=AlwaysAllow",
		"--service-account-key-file=" + serving.KeyFile, "--service-account-signing-key-file=" + serving.KeyFile,
		"--service-account-issuer=https://" + address, "--service-cluster-ip-range=10.96.0.0/24",
	}, options.Args...)...)

	transport := &http.Transport{TLSClientConfig: client.TLS()}
	transport.TLSClientConfig.RootCAs = ca.Pool()
	server := &APIServer{
		Process:    process.Start(t, cmd),
		URL:        "https://" + address,
		Client:     &http.Client{Timeout: time.Minute, Transport: transport},
		Kubeconfig: service.WriteFile(t, "kubeconfig", fmt.Sprintf(kubeconfig, address, ca.CertFile, client.CertFile, client.KeyFile)),
	}
	return server, server.WaitUntil(func() bool {
		time.Sleep(50 * time.Millisecond) // Each failed probe costs the server a page of log.
		return status(server.Client, server.URL+"/readyz") == http.StatusOK
	})
}

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: %q}}]
users: [{name: admin, user: {client-certificate: %q, client-key: %q}}]
`

// Kubectl runs kubectl against the server, and returns all that it printed.
func (s *APIServer) Kubectl(t testing.TB, stdin string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Program(t, "kubectl"), args...)
	cmd.Env = []string{"KUBECONFIG=" + s.Kubeconfig, "HOME=" + t.TempDir()}
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// MustKubectl is [APIServer.Kubectl] for a command that has to succeed.
func (s *APIServer) MustKubectl(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	out, err := s.Kubectl(t, stdin, args...)
	if err != nil {
		t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Install creates custom resource definitions, and waits until they are served.
func (s *APIServer) Install(t testing.TB, definitions ...string) {
	t.Helper()
	s.MustKubectl(t, strings.Join(definitions, "\n---\n"), "create", "--validate=false", "-f-")
	must(t, s.WaitUntil(func() bool {
		// This fails at once, and does not wait, on a definition with no status yet.
		_, err := s.Kubectl(t, "", "wait", "--for=condition=Established", "crd", "--all")
		return err == nil
	}))
}
