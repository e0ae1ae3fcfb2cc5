package server

import (
	_ "embed"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

//go:embed openapi.yaml
var openAPI []byte

// Routes is a set of groups of routes.
type Routes int

// The groups. Every listener serves the probes.
const (
	probeRoutes Routes = 1 << iota
	metricsRoute
	admissionRoute
	lookupRoutes
	documentRoute

	// MetricsRoutes is for a listener that Prometheus and the kubelet reach.
	MetricsRoutes = probeRoutes | metricsRoute
	// AdmissionRoutes is for a listener that the API server reaches.
	AdmissionRoutes = probeRoutes | admissionRoute
	// AllRoutes is every route.
	AllRoutes = MetricsRoutes | admissionRoute | lookupRoutes | documentRoute
)

// handler answers a request and returns its status.
type handler func(http.ResponseWriter, *http.Request) int

type route struct {
	group     Routes
	get, post handler
	// refuse words an error. It defaults to [writeProblem].
	refuse func(http.ResponseWriter, *problem) int
	record func(status int, took time.Duration)
}

func (s *Server) routes() map[string]*route {
	scrape := s.options.Metrics.Handler()
	return map[string]*route{
		"/v1/check":              {group: lookupRoutes, get: lookup(s, (*answer.Question).Params, (*resolver.Resolver).CheckInto), post: s.checkAll},
		"/v1/resolve":            {group: lookupRoutes, get: lookup(s, (*answer.Question).Params, afresh((*resolver.Resolver).Resolve))},
		"/v1/versions":           {group: lookupRoutes, get: lookup(s, (*answer.VersionsQuestion).Params, afresh((*resolver.Resolver).Versions))},
		"/v1/plan":               {group: lookupRoutes, get: lookup(s, (*answer.PlanQuestion).Params, afresh((*resolver.Resolver).Plan))},
		"/v1/gatekeeper":         {group: lookupRoutes, post: s.gatekeeper, refuse: refuseGatekeeper},
		"/":                      {group: lookupRoutes, get: s.page},
		"/v1/admission/validate": {group: admissionRoute, post: s.validate},
		"/healthz":               {group: probeRoutes, get: healthy},
		"/readyz":                {group: probeRoutes, get: s.readiness},
		"/openapi.yaml": {group: documentRoute, get: func(w http.ResponseWriter, _ *http.Request) int {
			return write(w, http.StatusOK, yamlType, openAPI)
		}},
		"/metrics": {group: metricsRoute, get: func(w http.ResponseWriter, r *http.Request) int {
			scrape.ServeHTTP(w, r)
			return http.StatusOK
		}},
	}
}

// Handler returns the handler for some routes.
func (s *Server) Handler(groups Routes) http.Handler {
	routes := s.routes()
	var paths []string
	for path, route := range routes {
		if route.group&groups == 0 {
			delete(routes, path)
			continue
		}
		if route.refuse == nil {
			route.refuse = writeProblem
		}
		route.record, paths = s.options.Metrics.Route(path), append(paths, path)
	}
	slices.Sort(paths)
	notFound := &problem{http.StatusNotFound, "there is no such route here; this listener has " + strings.Join(paths, ", ")}
	other := s.options.Metrics.Route("other")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		if s.draining.Load() {
			// The caller's next connection goes to another replica. Closing an idle
			// one from here could cross with its next request.
			w.Header().Set("Connection", "close")
		}
		if route := routes[r.URL.Path]; route != nil {
			route.record(s.serve(route, w, r), time.Since(began))
		} else {
			other(writeProblem(w, notFound), time.Since(began))
		}
	})
}

func (s *Server) serve(route *route, w http.ResponseWriter, r *http.Request) int {
	if refusal := s.admit(route.group, w, r); refusal != nil {
		return route.refuse(w, refusal)
	}
	switch {
	case route.get != nil && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		return route.get(w, r)
	case route.post != nil && r.Method == http.MethodPost:
		return route.post(w, r)
	}
	var methods []string
	if route.get != nil {
		methods = append(methods, http.MethodGet, http.MethodHead)
	}
	if route.post != nil {
		methods = append(methods, http.MethodPost)
	}
	w.Header().Set("Allow", strings.Join(methods, ", "))
	return route.refuse(w, &problem{http.StatusMethodNotAllowed, "this route takes " + strings.Join(methods, ", ")})
}

func healthy(w http.ResponseWriter, _ *http.Request) int {
	return write(w, http.StatusOK, textType, []byte("ok\n"))
}

func (s *Server) readiness(w http.ResponseWriter, r *http.Request) int {
	if !s.ready.Load() || s.draining.Load() {
		return write(w, http.StatusServiceUnavailable, textType, []byte("starting or draining\n"))
	}
	return healthy(w, r)
}
