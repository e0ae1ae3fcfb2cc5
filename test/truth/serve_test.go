package truth_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestReloadKeepsTheCacheAndTheLastGoodFile(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	s := serve(t, h)
	s.Expect(t, "version="+present, answer.Found)
	h.ResetLog()
	awaitGauge := func(want float64) {
		t.Helper()
		if err := s.WaitUntil(func() bool { return s.Metrics(t).Sum("tagprobe_config_last_reload_successful", "") == want }); err != nil {
			t.Fatal(err)
		}
	}
	good := config(h.plain(), h.prefix())
	strict := good + "\nonUnknown: deny\n"
	const elsewhere = "image=other.example.com/a:1"

	service.Replace(t, s.ConfigFile, strict)
	s.Await(t, elsewhere, func(a answer.Answer) bool { return !a.Allowed })
	service.Replace(t, s.ConfigFile, "onUnkown: warn")
	awaitGauge(0)
	if s.Check(t, elsewhere).Allowed || !strings.Contains(s.Log(), "onUnkown: unknown key") {
		t.Errorf("after a bad file, the last good one is not in use, or the log does not say why:\n%s", s.Log())
	}
	service.Replace(t, s.ConfigFile, good)
	if err := s.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	awaitGauge(1)
	if s.Expect(t, "version="+present, answer.Found); !s.Check(t, elsewhere).Allowed || h.Count() > 0 {
		t.Errorf("the good file is not in use, or the reloads cost %d requests", h.Count())
	}
}

func TestLintAgreesWithTheService(t *testing.T) {
	t.Parallel()
	const manifests = `{apiVersion: v1, kind: Secret}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
spec: {topology: {version: v1.25.90}}
---
{apiVersion: controlplane.cluster.x-k8s.io/v1alpha2, kind: KamajiControlPlane, spec: {version: v1.33.7, registry: other.example.com}}`
	s := service.Start(t, service.Options{Args: []string{"--demo"}})
	local := service.Run(t, service.Options{Args: []string{"lint", "--demo"}, Stdin: manifests})
	remote := service.Run(t, service.Options{Args: []string{"lint", "--server", s.URL}, Stdin: manifests})
	if !strings.HasPrefix(local.Stdout, "-:5: error") || !strings.Contains(local.Stderr, "1 denied, 1 unknown") || remote != local {
		t.Errorf("on its own, got %+v\nthrough the service, got %+v", local, remote)
	}
}

func TestReloadInAnOutageKeepsWatchedVersions(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	watching := func(versions string) string {
		return config(h.plain(), h.prefix(), "watch: ["+versions+"]") + "cache: {missTTL: 1ms}\n"
	}
	s := service.Start(t, service.Options{Config: watching(absent + ", " + present)})
	series := func(version string) bool {
		metrics, err := s.Do("GET", "/metrics", "")
		return err == nil && strings.Contains(metrics.Body, `tagprobe_version_available{distribution="kubernetes",version="`+version+`"}`)
	}
	await := func(done func() bool) {
		t.Helper()
		if err := s.WaitUntil(done); err != nil {
			t.Fatal(err)
		}
	}
	await(func() bool { return series(absent) && series(present) })
	h.SetFault(fake.Unavailable())
	service.Replace(t, s.ConfigFile, watching(absent))
	if await(func() bool { return !series(present) }); !series(absent) {
		t.Error("the missing version's series ended with the reload")
	}
}
