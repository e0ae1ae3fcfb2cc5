// Package review writes AdmissionReviews as kube-apiserver sends them, and reads
// the replies.
package review

import (
	"encoding/json"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Path is the route of tagprobe's webhook.
const Path = "/v1/admission/validate"

const uid = "7f0b2c1e-5d3a-4c8e-9a61-2b7d4e90c3f5"

// Encode returns the review of an update, or of a creation if old is nil.
func Encode(object, old *unstructured.Unstructured) string {
	gvk := object.GroupVersionKind()
	kind := metav1.GroupVersionKind(gvk)
	resource := metav1.GroupVersionResource{Group: gvk.Group, Version: gvk.Version, Resource: strings.ToLower(gvk.Kind) + "s"}
	request := &admissionv1.AdmissionRequest{
		UID: uid, Kind: kind, RequestKind: &kind, Resource: resource, RequestResource: &resource,
		Name: object.GetName(), Namespace: object.GetNamespace(), Operation: admissionv1.Create, DryRun: new(false),
		UserInfo: authenticationv1.UserInfo{Username: "kubernetes-admin", Groups: []string{"kubeadm:cluster-admins", "system:authenticated"}},
		Object:   runtime.RawExtension{Object: object},
	}
	if old != nil {
		request.Operation, request.OldObject.Object = admissionv1.Update, old
	}
	return encode(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
		Request:  request,
	})
}

// Decode returns the response in a reply to [Encode], if the API server would take it.
func Decode(body []byte) (*admissionv1.AdmissionResponse, error) {
	var reply admissionv1.AdmissionReview
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, err
	}
	if reply.GroupVersionKind() != admissionv1.SchemeGroupVersion.WithKind("AdmissionReview") || reply.Response == nil || reply.Response.UID != uid {
		return nil, fmt.Errorf("%.200s is no reply to the review", body)
	}
	return reply.Response, nil
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // Every value here came from JSON.
	}
	return string(data)
}
