package truth_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

const (
	exitOK      = 0
	exitMissing = 1
	exitUsage   = 2
	exitUnknown = 3
)

func TestCommandLineAgreesWithTheService(t *testing.T) {
	t.Parallel()
	healthy, impostor := newHost(t), newHost(t, fake.DefaultBackend())
	for name, tc := range map[string]struct {
		host    host
		version string
		status  int
		reason  answer.Reason
	}{
		"exists":  {healthy, present, exitOK, answer.Found},
		"missing": {healthy, absent, exitMissing, answer.VersionNotFound},
		"unknown": {impostor, present, exitUnknown, answer.NotARegistry},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, tc.host)
			want := s.Expect(t, "version="+tc.version, tc.reason)
			for _, source := range [][]string{{"--registry", "http://" + tc.host.prefix()}, {"--server", s.URL}} {
				result := service.Run(t, service.Options{Args: slices.Concat([]string{"check", tc.version, "-o", "json"}, source)})
				var got answer.Answer
				err := json.Unmarshal([]byte(result.Stdout), &got)
				if err != nil || result.Status != tc.status || got.Reason != want.Reason || !slices.Equal(got.Suggestions, want.Suggestions) {
					t.Errorf("%s: got %+v, want status %d and %+v", source[0], result, tc.status, want)
				}
			}
		})
	}
}
