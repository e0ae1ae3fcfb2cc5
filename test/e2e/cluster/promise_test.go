//go:build linux

package cluster

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/server/client"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
)

// agreesWithNode asks tagprobe about images, and has the kubelet pull them with the same secret.
func (c *cluster) agreesWithNode(t *testing.T) {
	const namespace = "pulls"
	c.newNamespace(t, namespace)
	c.registry.PushImage(t, "k8s/mainframe", fakeregistry.Index("linux/s390x"), goodVersion)
	// One pod, because each replica has its own cache.
	tagprobe, err := client.New("https://"+c.pods(t, release, ".status.podIP")[0]+":10250",
		client.Options{HTTPClient: caller(t, c.ca.Issue(t).TLS(), c.ca.CertPEM)})
	must(t, err)
	ask := func(image string) *answer.Answer {
		got, err := tagprobe.Check(t.Context(), answer.Question{Image: image, Platform: answer.List{"linux/" + runtime.GOARCH}})
		must(t, err)
		return got
	}

	pulls := []struct {
		name, image string
		want        answer.Verdict
	}{
		{"present-tag", registryHost + "/k8s/kube-apiserver:" + goodVersion, answer.Exists},
		{"absent-tag", registryHost + "/k8s/kube-apiserver:" + badVersion, answer.Missing},
		{"absent-repository", registryHost + "/k8s/kube-apisever:" + goodVersion, answer.Missing},
		{"wrong-platform", registryHost + "/k8s/mainframe:" + goodVersion, answer.Missing},
	}
	for _, pull := range pulls {
		c.runPod(t, namespace, pull.name, pull.image)
	}
	for _, pull := range pulls {
		node, event := c.pullOutcome(t, namespace, pull.name)
		if got := ask(pull.image); got.Verdict != node || node != pull.want {
			t.Errorf("%s: tagprobe says %s (%s) and the node %s (%s), want %s", pull.name, got.Verdict, got.Message, node, event, pull.want)
		}
	}

	c.registry.Stop()
	c.runPod(t, namespace, "outage", pulls[0].image)
	if node, event := c.pullOutcome(t, namespace, "outage"); node != answer.Unknown {
		t.Errorf("with the registry stopped the node says %s (%s)", node, event)
	}
	for _, pull := range pulls {
		eventually(t, func() error { // The cached answer must expire first.
			got := ask(pull.image)
			switch wasThere := pull.want == answer.Exists; {
			case wasThere && got.Verdict != answer.Exists:
				t.Fatalf("%s: got %s (%s), want the past answer", pull.name, got.Verdict, got.Message)
			case wasThere && !got.Stale, !wasThere && got.Verdict != answer.Unknown:
				return fmt.Errorf("%s: got %s (%s), want a past hit to be stale and a past miss unknown", pull.name, got.Verdict, got.Message)
			}
			return nil
		})
	}
	c.awaitPods(t, release, 2)
}

// pullOutcome waits for the kubelet's event about a pod's pull, and reads it as a verdict.
func (c *cluster) pullOutcome(t *testing.T, namespace, pod string) (verdict answer.Verdict, event string) {
	t.Helper()
	eventually(t, func() error {
		events := c.kubectl(t, "-n", namespace, "get", "events", "--field-selector=involvedObject.name="+pod, "-o", `jsonpath={range .items[*]}{.message}{"\n"}{end}`)
		for event = range strings.Lines(events) {
			switch failed := strings.HasPrefix(event, "Failed to pull image"); {
			case strings.HasPrefix(event, "Successfully pulled image"):
				verdict = answer.Exists
			case failed && strings.Contains(event, "code = NotFound"):
				verdict = answer.Missing
			case failed:
				verdict = answer.Unknown
			default:
				continue
			}
			return nil
		}
		return fmt.Errorf("the pull for %s has not ended:\n%s", pod, events)
	})
	return verdict, strings.TrimSpace(event)
}
