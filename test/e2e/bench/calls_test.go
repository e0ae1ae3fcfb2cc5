//go:build bench

package bench_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
)

var errWrong = errors.New("wrong answer")

// typos are versions that were never released. They are few enough for tagprobe
// to confirm each again as it expires, within its default limit on requests.
var typos = func() (versions []string) {
	for i := range 18 {
		versions = append(versions, fmt.Sprintf("v1.%d.%d", 28+i%9, 90+i/9))
	}
	return versions
}()

// each makes one call for each text.
func each(texts []string, makeCall func(string) call) (calls []call) {
	for _, text := range texts {
		calls = append(calls, makeCall(text))
	}
	return calls
}

// decoded checks a JSON reply.
func decoded[T any](right func(*T) bool) func([]byte) error {
	return func(body []byte) error {
		var reply T
		if err := json.Unmarshal(body, &reply); err != nil || right(&reply) {
			return err
		}
		return errWrong
	}
}

// minorOf returns "v1.33" for "v1.33.4".
func minorOf(version string) string { return version[:strings.LastIndexByte(version, '.')] }

func isFound(a *answer.Answer, version string) bool {
	return a.Verdict == answer.Exists && a.Allowed && !a.Stale && a.Version == version && len(a.Images) == 4
}

func hit(version string) call {
	return call{path: "/v1/check?version=" + version, check: decoded(func(a *answer.Answer) bool { return isFound(a, version) })}
}

func miss(version string) call {
	return call{path: "/v1/check?version=" + version, check: decoded(func(a *answer.Answer) bool {
		return a.Verdict == answer.Missing && a.Version == version && len(a.Suggestions) > 0 && minorOf(a.Suggestions[0]) == minorOf(version)
	})}
}

func resolve(version string) call {
	return call{path: "/v1/resolve?version=" + minorOf(version), check: decoded(func(a *answer.Answer) bool {
		return isFound(a, a.Version) && minorOf(a.Version) == minorOf(version)
	})}
}

// terse returns the same requests for a baseline that only says "exists".
func terse(calls []call) []call {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].check = decoded(func(a *answer.Answer) bool { return a.Verdict == answer.Exists })
	}
	return calls
}

// upgrade is the review of a move to a version from another patch of its minor.
func upgrade(version string) call {
	from := minorOf(version) + ".0"
	if from == version {
		from = minorOf(version) + ".1"
	}
	return admit(review.Upgrade(from, version), !slices.Contains(typos, version))
}

func admit(body string, allow bool) call {
	return call{path: review.Path, body: body, check: func(reply []byte) error {
		response, err := review.Decode(reply)
		if err == nil && (response.Allowed != allow || len(response.Warnings) > 0) {
			return errWrong
		}
		return err
	}}
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
