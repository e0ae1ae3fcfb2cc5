package answer_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // The command line is parsed later, and wins.
		panic(err)
	}
	m.Run()
}

// Every field of a question must have a parameter that carries any value.
func roundTrip[Q any, P interface {
	*Q
	Params() answer.Params
}](t *rapid.T) {
	sent, got := rapid.Make[Q]().Draw(t, "question"), new(Q)
	if err := P(got).Params().Decode(P(&sent).Params().Encode()); err != nil || fmt.Sprintf("%q", any(*got)) != fmt.Sprintf("%q", any(sent)) {
		t.Fatalf("got %+v, %v", *got, err)
	}
}

func TestQuestionsSurviveAQueryString(t *testing.T) {
	rapid.Check(t, roundTrip[answer.Question])
	rapid.Check(t, roundTrip[answer.VersionsQuestion])
	rapid.Check(t, roundTrip[answer.PlanQuestion])
}

func TestDecode(t *testing.T) {
	for query, want := range map[string]string{
		"&prerelease&component=a&component=b+c": "{  [a b c]  true}",
		"registry=a&registry=a&prerelease=+0":   "{ a []  false}",
		"registry=a&registry=b":                 `registry is given twice, the second time as "b"; give it once`,
		"prerelease=perhaps":                    `prerelease takes true or false, not "perhaps"`,
		"constraint=100%":                       `"constraint=100%" has a % that is not an escape; write it as %25`,
		"Registry=a":                            `unknown parameter "Registry"; the parameters are distribution, registry, component, constraint, prerelease, format`,
	} {
		var question answer.VersionsQuestion
		err := append(question.Params(), answer.Param{Name: "format", Text: new(string)}).Decode(query)
		if got := fmt.Sprint(question); err == nil && got != want || err != nil && err.Error() != want {
			t.Errorf("%s: got %s, %v; want %s", query, got, err, want)
		}
	}
}

func TestListInJSON(t *testing.T) {
	for text, want := range map[string]answer.List{`"a"`: {"a"}, `["a","b"]`: {"a", "b"}, `[]`: {}, `7`: nil, `{}`: nil} {
		var got answer.List
		if err := json.Unmarshal([]byte(text), &got); !reflect.DeepEqual(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestOutcome(t *testing.T) {
	for verdict, want := range map[answer.Verdict][2]answer.Outcome{
		answer.Exists: {answer.OK, answer.Refused}, answer.Missing: {answer.NotFound, answer.NotFound}, answer.Unknown: {answer.Undecided, answer.Refused},
	} {
		clean, violating := answer.Answer{Verdict: verdict}, answer.Answer{Verdict: verdict, Violations: make([]answer.Violation, 1)}
		if got := [2]answer.Outcome{clean.Outcome(), violating.Outcome()}; got != want {
			t.Errorf("%s: got %v without and with a violation, want %v", verdict, got, want)
		}
	}
}
