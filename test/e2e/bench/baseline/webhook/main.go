// Webhook is the usual controller-runtime validator: it decodes both objects as
// unstructured and looks the version up in a fixed set, which its arguments give.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tagprobe/tagprobe/test/e2e/bench/baseline"
	"github.com/tagprobe/tagprobe/test/e2e/harness/review"
)

var releases = sync.OnceValue(func() sets.Set[string] { return sets.New(flag.Args()...) })

type validator struct{}

func (validator) ValidateCreate(_ context.Context, tenant *unstructured.Unstructured) (admission.Warnings, error) {
	version, _, err := unstructured.NestedString(tenant.Object, "spec", "kubernetes", "version")
	if err == nil && !releases().Has(version) {
		err = errors.New(version + " is not a release")
	}
	return nil, err
}

func (v validator) ValidateUpdate(ctx context.Context, _, tenant *unstructured.Unstructured) (admission.Warnings, error) {
	return v.ValidateCreate(ctx, tenant)
}

func (validator) ValidateDelete(context.Context, *unstructured.Unstructured) (admission.Warnings, error) {
	return nil, nil
}

func main() {
	ctrllog.SetLogger(logr.Discard())
	handler, err := admission.StandaloneWebhook(admission.WithValidator(runtime.NewScheme(), validator{}), admission.StandaloneOptions{MetricsPath: review.Path})
	if err != nil {
		log.Fatal(err)
	}
	baseline.Serve(handler)
}
