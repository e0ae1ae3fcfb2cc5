package registry

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTagsAreASet(t *testing.T) {
	tag := rapid.StringMatching(`[ab][aq1.]{0,3}[abq12A]?|v{128}`)
	rapid.Check(t, func(t *rapid.T) {
		var (
			tags, reversed Tags
			model          []string
		)
		for _, added := range rapid.SliceOfN(tag, 0, 200).Draw(t, "tags") {
			fresh := !slices.Contains(model, added)
			before := tags.Fingerprint()
			if tags.Has(added) == fresh || tags.add(added) != fresh || !tags.Has(added) || (tags.Fingerprint() != before) != fresh {
				t.Fatalf("%q was mishandled after %q", added, model)
			}
			if fresh {
				model = append(model, added)
			}
		}
		for _, added := range slices.Backward(model) {
			reversed.add(added)
		}
		if got := slices.Collect(tags.All()); !slices.Equal(got, model) || tags.Len() != len(model) || reversed.Fingerprint() != tags.Fingerprint() {
			t.Fatalf("got %q, want %q and one fingerprint in any order", got, model)
		}
	})
}
