package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/server/client"
	"github.com/tagprobe/tagprobe/test/service"
)

func TestMain(m *testing.M) { service.Main(m) }

func connect(t *testing.T, url, token string) *client.Client {
	t.Helper()
	c, err := client.New(url, client.Options{Token: token})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAgainstTheService(t *testing.T) {
	s := service.Start(t, service.Options{Args: []string{"--demo", "--token-file", service.WriteFile(t, "token", "secret")}})
	c, ctx := connect(t, s.URL+"/", "secret"), t.Context()
	if got, err := c.Check(ctx, answer.Question{Version: "v1.33.7+k3s1", Distribution: "k3s", Exact: true}); err != nil || !got.Allowed {
		t.Errorf("Check: got %+v, %v", got, err)
	}
	if got, err := c.Resolve(ctx, answer.Question{Version: ">=1.25 <1.26"}); err != nil || got.Version != "v1.25.16" {
		t.Errorf("Resolve: got %+v, %v", got, err)
	}
	if got, err := c.Versions(ctx, answer.VersionsQuestion{Constraint: "1.34"}); err != nil || len(got.Versions) != 4 || got.Versions[0].Complete {
		t.Errorf("Versions: got %+v, %v", got, err)
	}
	if got, err := c.Plan(ctx, answer.PlanQuestion{From: "v1.31.0", To: "1.33"}); err != nil || !slices.Equal(got.Steps, []string{"v1.32.11", "v1.33.7"}) {
		t.Errorf("Plan: got %+v, %v", got, err)
	}
	if got, err := c.CheckAll(ctx, []answer.Question{{Version: "v1.25.90"}, {Version: "v1.25.16"}}); err != nil || got[0].Allowed || !got[1].Allowed {
		t.Errorf("CheckAll: got %+v, %v", got, err)
	}
	if got, err := c.CheckAll(ctx, nil); err != nil || len(got) != 0 {
		t.Errorf("CheckAll of nothing: got %+v, %v", got, err)
	}
	for token, want := range map[string]client.Error{"secret": {Status: 400, Detail: "version is missing"}, "": {Status: 401, Detail: "token"}} {
		_, err := connect(t, s.URL, token).Check(ctx, answer.Question{})
		if got, ok := errors.AsType[*client.Error](err); !ok || got.Status != want.Status || !strings.Contains(got.Detail, want.Detail) {
			t.Errorf("got %v, want %+v", err, want)
		}
	}
}

func TestTheServiceIsToldTheDeadline(t *testing.T) {
	fake := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"verdict":"unknown","message":%q}`, r.URL.Query().Get("timeout"))
	}))
	defer fake.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
	defer cancel()
	got, err := connect(t, fake.URL, "").Check(ctx, answer.Question{Version: "v1.25.16"})
	if err != nil {
		t.Fatal(err)
	}
	if told, err := time.ParseDuration(got.Message); err != nil || told <= 0 || told > 4*time.Second {
		t.Errorf("the service was told %q", got.Message)
	}
}

func TestAnotherServersReplyIsNoAnswer(t *testing.T) {
	for _, body := range []string{"{}", "<html>"} {
		fake := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
		defer fake.Close()
		if got, err := connect(t, fake.URL, "").Check(t.Context(), answer.Question{Version: "v1.25.16"}); err == nil {
			t.Errorf("%s: got %+v", body, got)
		}
	}
	if _, err := client.New("localhost:8585", client.Options{}); err == nil {
		t.Error("an address without a scheme was accepted")
	}
}

func TestImportsNoLibrary(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.Name}}{{end}}").Output()
	if got := strings.Fields(string(out)); err != nil || !slices.Equal(got, []string{"answer", "client"}) {
		t.Errorf("got the packages %q, %v", got, err)
	}
}
