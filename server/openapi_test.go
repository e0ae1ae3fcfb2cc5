package server_test

import (
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/tagprobe/tagprobe/server"
)

func loadDocument(t *testing.T, f *fixture) *openapi3.T {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(f.do(request("/openapi.yaml", "")).Body.Bytes())
	must(t, err)
	must(t, document.Validate(t.Context()))
	return document
}

func TestRepliesMatchTheOpenAPIDocument(t *testing.T) {
	f := newFixture(t, blocking, server.Options{})
	document := loadDocument(t, f)
	for _, schema := range document.Components.Schemas {
		forbidOtherProperties(schema.Value)
	}
	untried := document.Paths.Map()
	for _, e := range exchanges {
		r := request(e.target, e.body)
		got, path := f.do(r), document.Paths.Value(r.URL.Path)
		delete(untried, r.URL.Path)
		err := openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{
				Request: r, Route: &routers.Route{Spec: document, PathItem: path, Operation: path.GetOperation(r.Method)},
			},
			Status: got.Code, Header: got.Header(), Body: io.NopCloser(got.Body), Options: &openapi3filter.Options{IncludeResponseStatus: true},
		})
		if err != nil {
			t.Errorf("%s: %v", e.target, err)
		}
	}
	if len(untried) > 0 {
		t.Errorf("no exchange tries %v", slices.Collect(maps.Keys(untried)))
	}
}

// forbidOtherProperties makes an undocumented field an error. The document itself
// leaves room for later ones.
func forbidOtherProperties(schema *openapi3.Schema) {
	if schema.Items != nil {
		forbidOtherProperties(schema.Items.Value)
	}
	for _, property := range schema.Properties {
		schema.AdditionalProperties.Has = new(false)
		forbidOtherProperties(property.Value)
	}
}

// The service names its routes and parameters when it refuses an unknown one.
func TestTheOpenAPIDocumentHasEveryRouteAndParameter(t *testing.T) {
	f := newFixture(t, "", server.Options{})
	document := loadDocument(t, f)
	named := func(target, lead string) []string {
		_, list, _ := strings.Cut(f.do(request(target, "")).Body.String(), lead)
		return slices.Sorted(strings.SplitSeq(strings.TrimSuffix(list, "\"}\n"), ", "))
	}
	if got, want := slices.Sorted(maps.Keys(document.Paths.Map())), named("/nowhere", "listener has "); !slices.Equal(got, want) {
		t.Errorf("got the paths %q, want %q", got, want)
	}
	for _, path := range []string{"/v1/check", "/v1/resolve", "/v1/versions", "/v1/plan"} {
		var got []string
		for _, parameter := range document.Paths.Value(path).Get.Parameters {
			got = append(got, parameter.Value.Name)
		}
		if path == "/v1/resolve" { // it reads these only to say that they are for checks
			got = append(got, "image", "exact")
		}
		if want := named(path+"?unknown=1", "parameters are "); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("%s: got the parameters %q, want %q", path, got, want)
		}
	}
}
