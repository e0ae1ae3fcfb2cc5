package main

import (
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// The steps themselves are tested through the binary, in test/truth.
func TestPrintDiagnosis(t *testing.T) {
	var stdout, stderr strings.Builder
	printDiagnosis(&stdout, &stderr, &answer.Diagnosis{Warnings: []string{"sample data"}, Sections: []answer.Section{{
		Subject: "mirror.test/k8s",
		Steps: []answer.Step{
			{Name: "connect", Result: answer.Passed, Seconds: 0.0124, Detail: "10.0.0.1:443"},
			{Name: "list", Result: answer.Warned, Seconds: 15, Detail: "a has no tags", Fix: "push some"},
			{Name: "list", Result: answer.Warned, Detail: "b has no tags", Fix: "push some"},
		},
	}}})
	const want = `mirror.test/k8s
  ok       connect     12 ms  10.0.0.1:443
  warning  list     15000 ms  a has no tags
                         fix: push some
  warning  list         0 ms  b has no tags
not healthy
warning: sample data
`
	if got := stdout.String() + stderr.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
