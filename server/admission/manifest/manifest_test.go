package manifest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagprobe/tagprobe/server/admission/manifest"
)

func read(t *testing.T, text string) (documents []*manifest.Document) {
	t.Helper()
	for document, err := range manifest.Read([]byte(text)) {
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, document)
	}
	return documents
}

func TestRead(t *testing.T) {
	for name, text := range map[string]string{
		"documents":        "---\n# nothing\n---\nkind: A\n---\njust text\n---\nkind: B\n---\n",
		"Windows":          "\uFEFFkind: A\r\n---\r\nkind: B\r\n",
		"files put in one": "\uFEFFkind: A\n---\n\uFEFFkind: B\n",
		"List":             "kind: List\nitems:\n- kind: A\n- {kind: BList, items: [{kind: B}]}",
		"JSON with tabs":   "{\n\t\"kind\": \"List\",\n\t\"items\": [\n\t\t{\"kind\": \"A\"},\n\t\t{\"kind\": \"B\"}\n\t]\n}",
		"JSON array":       `[{"kind":"A"},{"kind":"B"}]`,
		"JSON stream":      "{\"kind\":\"A\",\"note\":\"\\ud83d\\ude00 a\\/b\"}\n{\"kind\":\"B\"}\n",
		"merged":           "kind: List\nitems:\n- &a {kind: A}\n- {<<: [{x: y}, {kind: B}]}",
	} {
		var kinds []string
		for _, document := range read(t, text) {
			kinds = append(kinds, document.Kind)
		}
		if !slices.Equal(kinds, []string{"A", "B"}) {
			t.Errorf("%s: got the kinds %q, want A and B", name, kinds)
		}
	}
}

func TestJSON(t *testing.T) {
	got, err := read(t, "kind: A\nv: 1.30\non: yes\nquoted: 'no'\n7: ~\nbase: &b {x: 1}\nmerged: {<<: *b}\nhelm: {{ .Values.v }}")[0].JSON()
	const want = `{"7":null,"base":{"x":"1"},"helm":"{{ .Values.v }}","kind":"A","merged":{"x":"1"},"on":true,"quoted":"no","v":"1.30"}`
	if string(got) != want || err != nil {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestObjectsThatCannotBeJSON(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("kind: A\na0: &a0 [x, x]\n")
	for level := range 9 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", level+1, strings.Repeat(fmt.Sprintf("*a%d,", level), 9))
	}
	for text, want := range map[string]string{"kind: A\nv: 1\nv: 2": `line 3: mapping key "v" already defined`, bomb.String(): "excessive aliasing"} {
		if _, err := read(t, text)[0].JSON(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLine(t *testing.T) {
	for name, text := range map[string]string{
		"YAML": "kind: Other\n---\nkind: A\nspec:\n  pools:\n  - name: a\n  - name: b\n    version: v1\n",
		"JSON": "{\"kind\": \"Other\"}\n\n{\"kind\": \"A\",\n\"spec\": {\n\"pools\": [\n{},\n{\n\"version\": \"v1\"}]}}",
	} {
		document := read(t, text)[1]
		for path, want := range map[string]int{"spec.pools[1].version": 8, "spec.pools[1].absent": 7, "spec.pools[9]": 5, "absent": 3} {
			if got := document.Line(path); got != want {
				t.Errorf("%s, %s: got line %d, want %d", name, path, got, want)
			}
		}
	}
}
