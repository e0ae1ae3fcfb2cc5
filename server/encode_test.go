package server

import (
	"flag"
	"reflect"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// Answers are drawn by reflection, so a field that appendAnswer lacks fails this.
func TestAppendAnswerFollowsTheTags(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	answers := rapid.MakeCustom[answer.Answer](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[string]():         rapid.OneOf(rapid.String(), rapid.Just("\xff\"<\u2028")).AsAny(),
		reflect.TypeFor[answer.Verdict](): rapid.Just(answer.Missing).AsAny(),
		reflect.TypeFor[answer.Reason]():  rapid.Just(answer.NotMirrored).AsAny(),
		reflect.TypeFor[time.Time]():      rapid.SampledFrom([]time.Time{{}, time.Unix(1800000000, 5).UTC(), time.Unix(1800000001, 0).UTC()}).AsAny(),
	}})
	rapid.Check(t, func(t *rapid.T) {
		a := answers.Draw(t, "answer")
		want, err := json.Marshal(a, lenient)
		if got := appendAnswer(nil, &a); err != nil || string(got) != string(want) {
			t.Fatalf("got  %s\nwant %s, %v", got, want, err)
		}
	})
}
