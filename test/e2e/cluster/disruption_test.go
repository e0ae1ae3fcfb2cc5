//go:build linux

package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// outcomes counts the applies of one version.
type outcomes struct {
	accepted, refused int
	// failed holds the replies that were no decision on the version.
	failed []string
}

// underLoad applies new tenants with a good and a bad version while disrupt runs.
// It fails the test if a bad one gets in.
func (c *cluster) underLoad(t *testing.T, disrupt func()) (good, bad outcomes) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	wg.Go(func() { good = c.keepApplying(ctx, goodVersion) })
	wg.Go(func() { bad = c.keepApplying(ctx, badVersion) })
	disrupt()
	stop()
	wg.Wait()

	t.Logf("good: %d accepted, %d failed; bad: %d refused, %d failed", good.accepted, len(good.failed), bad.refused, len(bad.failed))
	if bad.accepted > 0 || good.refused > 0 {
		t.Errorf("%d bad versions were accepted and %d good ones refused", bad.accepted, good.refused)
	}
	if good.accepted == 0 || bad.refused == 0 {
		t.Error("the webhook decided nothing")
	}
	return good, bad
}

func (c *cluster) keepApplying(ctx context.Context, version string) (o outcomes) {
	for ; ctx.Err() == nil; time.Sleep(40 * time.Millisecond) {
		switch status, reply := c.applyNewTenant(version); {
		case status == http.StatusCreated:
			o.accepted++
		case status == http.StatusUnprocessableEntity && strings.Contains(reply, notInRegistry):
			o.refused++
		default:
			o.failed = append(o.failed, reply)
		}
	}
	return o
}

// applyNewTenant is a server-side apply. It does without kubectl, which would retry.
func (c *cluster) applyNewTenant(version string) (status int, reply string) {
	name := "t" + strings.ToLower(rand.Text())
	url := c.api.URL + "/apis/kamaji.clastix.io/v1alpha1/namespaces/default/tenantcontrolplanes/" + name + "?fieldManager=test"
	req, err := http.NewRequest(http.MethodPatch, url, strings.NewReader(tenant(name, version)))
	if err != nil {
		return 0, err.Error()
	}
	req.Header.Set("Content-Type", "application/apply-patch+yaml")
	return send(c.api.Client, req)
}

// send returns the status 0 and the error's text if there is no whole reply.
func send(client *http.Client, req *http.Request) (status int, reply string) {
	resp, err := client.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return 0, err.Error()
	}
	return resp.StatusCode, string(body)
}

// rollOut checks that a change replaces both pods, and fails no call meanwhile.
func (c *cluster) rollOut(t *testing.T, change func()) {
	t.Helper()
	before := c.pods(t, release, ".metadata.name")
	good, bad := c.underLoad(t, func() {
		change()
		c.kubectl(t, "-n", release, "rollout", "status", "deployment", release, "--timeout", patience.String())
		c.awaitPods(t, release, 2)
	})
	if failed := slices.Concat(good.failed, bad.failed); len(failed) > 0 {
		t.Errorf("%d applies failed, the first with %s", len(failed), failed[0])
	}
	for _, pod := range c.pods(t, release, ".metadata.name") {
		if slices.Contains(before, pod) {
			t.Errorf("the pod %s was not replaced", pod)
		}
	}
}

// An upgrade that made a new certificate would fail calls here.
func (c *cluster) upgradesToFailClosed(t *testing.T) {
	c.rollOut(t, func() { c.upgrade(t, "--set=webhook.failurePolicy=Fail,api.enabled=true") })
}

func (c *cluster) survivesRollingRestart(t *testing.T) {
	c.rollOut(t, func() { c.kubectl(t, "-n", release, "rollout", "restart", "deployment", release) })
}

// It kills each in turn, since the API server may have connections to one alone.
func (c *cluster) survivesKilledReplica(t *testing.T) {
	c.underLoad(t, func() {
		for i, container := range c.pods(t, release, ".status.containerStatuses[0].containerID") {
			run(t, "ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL", strings.TrimPrefix(container, "containerd://"))
			eventually(t, func() error {
				if restarts := c.pods(t, release, ".status.containerStatuses[0].restartCount"); restarts[i] != "1" {
					return fmt.Errorf("replica %d has not restarted: %v", i, restarts)
				}
				return nil
			})
			c.awaitPods(t, release, 2)
		}
	})
}
