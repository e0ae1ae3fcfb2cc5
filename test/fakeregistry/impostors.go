package fakeregistry

import (
	"net/http"
	"strings"
)

const webPage = "<!doctype html><html><body>" + BodyMarker + "</body></html>"

// Reply answers every request alike, with none of a registry's headers.
func Reply(status int, contentType, body string) Trait {
	return Compose(NoVersionHeader(), Answer(func(w http.ResponseWriter, _ *Request) {
		write(w, status, contentType, []byte(body))
	}))
}

// DefaultBackend is an ingress with no route: a plain 404 on everything.
func DefaultBackend() Trait { return Reply(http.StatusNotFound, "text/plain", BodyMarker+" - 404") }

// NotFoundPage is a web server on the wrong port: an HTML 404 on everything.
func NotFoundPage() Trait { return Reply(http.StatusNotFound, htmlType, webPage) }

// LoginPage is a web interface or a captive proxy: 200 and HTML on everything.
func LoginPage() Trait { return Reply(http.StatusOK, htmlType, webPage) }

// JSONGateway answers everything with 200 and a JSON document of its own.
func JSONGateway() Trait {
	return Reply(http.StatusOK, jsonType, `{"status":"blocked","by":"`+BodyMarker+`"}`)
}

// LoginRedirect sends every request to /login, where page answers.
func LoginRedirect(page Trait) Trait {
	const path = "/login"
	return Compose(
		When(func(_ *Registry, r *Request) bool { return r.URL.Path == path }, page),
		NoVersionHeader(),
		redirect(http.StatusFound, func(*Request) string { return path }))
}

// Firewall answers everything with 403 and a page of more than 64 KiB.
func Firewall() Trait { return Reply(http.StatusForbidden, htmlType, strings.Repeat(webPage, 2000)) }
