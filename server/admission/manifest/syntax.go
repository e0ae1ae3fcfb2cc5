package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// Trees yields the top-level values of a file, and ends at the first error of
// syntax. YAML takes most JSON, but neither one value after another, as jq writes
// them, nor every escape.
func Trees(text []byte) iter.Seq2[*yaml.Node, error] {
	// Files that are joined with cat can each bring a byte order mark.
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if inner := []byte("\n\uFEFF"); bytes.Contains(text, inner) {
		text = bytes.ReplaceAll(text, inner, []byte("\n"))
	}
	if isJSON(text) {
		return jsonTrees(text)
	}
	return yamlTrees(text)
}

func yamlTrees(text []byte) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
			var document yaml.Node
			if err := decoder.Decode(&document); err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, explain(text, err))
				}
				return
			}
			if !yield(document.Content[0], nil) {
				return
			}
		}
	}
}

// unseen holds the usual causes of syntax errors that the eye cannot find.
var unseen = []struct {
	pattern, advice string
}{
	{`(?m)^ *\t`, "is indented with a tab; use spaces"},
	{`(?m)(?:^ *|[:-])\x{A0}`, "has a no-break space; use a plain one"},
	{"(?m)^```", "is a Markdown fence; remove it"},
}

func explain(text []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	for _, cause := range unseen {
		if at := regexp.MustCompile(cause.pattern).FindIndex(text); at != nil {
			return fmt.Errorf("%s (line %d %s)", message, 1+bytes.Count(text[:at[0]], []byte("\n")), cause.advice)
		}
	}
	return errors.New(message)
}

func isJSON(text []byte) bool {
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(text)); ; {
		if _, err := decoder.ReadValue(); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

func jsonTrees(text []byte) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		r := jsonReader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text)), text: text, line: 1}
		for r.PeekKind() != 0 {
			if !yield(r.node(), nil) {
				return
			}
		}
	}
}

// jsonReader reads text that is known to be valid, so it meets no errors.
type jsonReader struct {
	*jsontext.Decoder
	text []byte
	// line is the line at offset.
	line   int
	offset int64
}

func (r *jsonReader) node() *yaml.Node {
	token, _ := r.ReadToken()
	r.line += bytes.Count(r.text[r.offset:r.InputOffset()], []byte("\n"))
	r.offset = r.InputOffset()
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line, Value: token.String()}
	switch token.Kind() {
	case '{':
		node.Kind, node.Value = yaml.MappingNode, ""
	case '[':
		node.Kind, node.Value = yaml.SequenceNode, ""
	case '"':
		node.Style = yaml.DoubleQuotedStyle
		return node
	default:
		return node
	}
	for kind := r.PeekKind(); kind != '}' && kind != ']'; kind = r.PeekKind() {
		node.Content = append(node.Content, r.node())
	}
	_, _ = r.ReadToken()
	return node
}
