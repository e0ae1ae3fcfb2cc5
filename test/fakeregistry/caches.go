package fakeregistry

import (
	"net/http"
	"slices"
	"sync"
	"time"
)

// The caches below copy a tag from upstream when it is first pulled. They call
// upstream in memory and anonymously, so its faults and its log work as usual.

// DistributionProxy lists upstream's tags. With upstream down it lists its own,
// and answers 404 for the rest.
func DistributionProxy(upstream *Registry) Trait {
	return Compose(listsUpstream(upstream), pulls(upstream, nil), Distribution2())
}

// HarborProxy is [DistributionProxy] with Harbor's codes, except that it passes
// on upstream's 429.
func HarborProxy(upstream *Registry) Trait {
	return Compose(AnonymousToken(), harborCodes(), listsUpstream(upstream),
		pulls(upstream, map[int]Trait{http.StatusTooManyRequests: Throttle("")}))
}

// QuayProxy lists only the tags that it holds.
func QuayProxy(upstream *Registry) Trait {
	return Compose(AnonymousToken(), PageSize(100), AbsentRepository(EmptyList()), pulls(upstream, nil), noRepositoryError())
}

// Zot syncs on demand: each manifest request first waits for sync, and a list is
// 404 until a tag has been pulled.
func Zot(upstream *Registry, sync time.Duration) Trait {
	return Compose(On(Manifest, Slow(sync)), pulls(upstream, nil))
}

// ECRPullThrough wants the login and lists only the tags that it holds. A missing
// IAM permission looks like upstream being down.
func ECRPullThrough(upstream *Registry) Trait {
	return Compose(BasicAuth(), ecrHabits(), pulls(upstream, nil))
}

// ACRCache wants the login and lists only the tags that it holds.
func ACRCache(upstream *Registry) Trait {
	return Compose(ACR(true), AbsentManifest(before(func(w http.ResponseWriter, _ *Request) {
		w.Header().Set("X-Azure-Origin", "upstream")
	})), pulls(upstream, nil), noRepositoryError())
}

// ArtifactRegistryRemote is [ArtifactRegistry] as a remote or virtual repository.
func ArtifactRegistryRemote(upstream *Registry) Trait {
	return Compose(pulls(upstream, nil), ArtifactRegistry())
}

// Artifactory keeps upstream's list for 2 hours and a miss for 30 minutes. Its
// Link header loses the repository's prefix.
func Artifactory(upstream *Registry) Trait {
	return Compose(StaleList(2*time.Hour), PageSize(100), LinkLosesPrefix(), listsUpstream(upstream),
		remembersMisses(30*time.Minute), pulls(upstream, nil), noRepositoryError())
}

// NexusProxy keeps upstream's list and a miss for a day, and answers 502 while
// upstream is down.
func NexusProxy(upstream *Registry) Trait {
	badGateway := Reply(http.StatusBadGateway, htmlType, webPage)
	return nexus(upstream, map[int]Trait{0: badGateway, http.StatusServiceUnavailable: badGateway})
}

// NexusGroup is a group, or a proxy that has blocked its upstream: 404 while
// upstream is down, and pages without a Link header.
func NexusGroup(upstream *Registry) Trait { return Compose(NoLink(), nexus(upstream, nil)) }

func nexus(upstream *Registry, failures map[int]Trait) Trait {
	const day = 24 * time.Hour
	return Compose(StaleList(day), listsUpstream(upstream), remembersMisses(day), pulls(upstream, failures), noRepositoryError())
}

// GitLabProxy is the dependency proxy, which has no list route.
func GitLabProxy(upstream *Registry) Trait {
	return Compose(NoListRoute(), pulls(upstream, nil), noRepositoryError())
}

// Spegel serves only what was pushed to it, has no list route, and answers an
// empty 404 to a miss and to any tag request without ns=.
func Spegel() Trait {
	noNamespace := func(_ *Registry, r *Request) bool { return r.Route == Manifest && !r.URL.Query().Has("ns") }
	return Compose(NoVersionHeader(), On(List, EmptyNotFound()), When(noNamespace, EmptyNotFound()), AbsentManifest(EmptyNotFound()))
}

// pulls copies an absent tag from upstream. failures holds the reply to each of
// upstream's statuses, with 0 for no reply; any other failure looks like a miss.
func pulls(upstream *Registry, failures map[int]Trait) Trait {
	return AbsentManifest(func(reg *Registry, next Handler) Handler {
		return func(w http.ResponseWriter, r *Request) {
			status := upstream.status(r)
			if failure := failures[status]; failure != nil {
				failure(reg, next)(w, r)
				return
			}
			if image, _ := upstream.image(r.Repository, r.Reference); status == http.StatusOK && image != nil {
				reg.PushImage(r.Repository, image, r.Reference)
			}
			next(w, r)
		}
	})
}

// listsUpstream adds upstream's tags to the list while upstream answers.
func listsUpstream(upstream *Registry) Trait {
	return On(List, func(reg *Registry, next Handler) Handler {
		return func(w http.ResponseWriter, r *Request) {
			tags := reg.tags(r.Repository, false)
			switch upstream.status(r) {
			case http.StatusOK:
				tags = slices.Concat(tags, upstream.tags(r.Repository, false))
				slices.Sort(tags)
				serveList(w, r, slices.Compact(tags))
			case http.StatusNotFound:
				next(w, r)
			default:
				serveList(w, r, tags)
			}
		}
	})
}

// remembersMisses answers 404 for a while after a miss, without asking again.
func remembersMisses(ttl time.Duration) Trait {
	return AbsentManifest(func(_ *Registry, next Handler) Handler {
		var mu sync.Mutex
		expires := map[string]time.Time{}
		return func(w http.ResponseWriter, r *Request) {
			mu.Lock()
			remembered := time.Now().Before(expires[r.URL.Path])
			mu.Unlock()
			if remembered {
				writeError(w, http.StatusNotFound, "MANIFEST_UNKNOWN")
				return
			}
			reply := &statusWriter{ResponseWriter: w}
			if next(reply, r); reply.status == http.StatusNotFound {
				mu.Lock()
				defer mu.Unlock()
				expires[r.URL.Path] = time.Now().Add(ttl)
			}
		}
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// status replays a request without its credentials, and returns 0 for no reply.
func (reg *Registry) status(r *Request) int {
	replay := r.Clone(r.Context())
	replay.Header.Del("Authorization")
	resp, err := reg.RoundTrip(replay)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}
