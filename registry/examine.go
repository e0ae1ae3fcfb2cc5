package registry

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

func step(name string, began time.Time, result answer.Result, detail, fix string) answer.Step {
	return answer.Step{Name: name, Result: result, Seconds: time.Since(began).Seconds(), Detail: detail, Fix: fix}
}

// Setting words the advice to set something for this endpoint.
func (e *Endpoint) Setting(what string) string {
	key := e.connector.key
	if key == "" {
		key = e.name.Parent().String()
	}
	return fmt.Sprintf("set %s under registries[%q]", what, key)
}

// ExamineAccess signs in and asks for a tag, which need not exist. It fails only
// if the endpoint does not let it in.
func (e *Endpoint) ExamineAccess(ctx context.Context, tag string) answer.Step {
	began := time.Now()
	_, err := e.get(ctx, &ManifestRequest{Tag: tag, Lane: Refresh})
	return e.accessStep(began, err)
}

// ExamineLogin is [Endpoint.ExamineAccess] for a prefix of which no repository is
// known. It tries the credentials, if there are any, as "docker login" does.
func (e *Endpoint) ExamineLogin(ctx context.Context) answer.Step {
	began := time.Now()
	if login, err := e.connector.settings.Auth.credentials(ctx, e.name); err == nil && login == anonymous {
		return step("auth", began, answer.Skipped, "there are no credentials to try", "")
	}
	request, err := pingRequest(ctx, e.url("", nil))
	if err != nil {
		return e.accessStep(began, Classify(e.name.host, err))
	}
	return e.accessStep(began, e.do(ctx, &call{
		operation: OpPing, lane: Refresh, method: http.MethodGet, url: request.URL, accept: "*/*", limit: maxManifestBytes,
		read: func(r *reply) *Error {
			if r.status != http.StatusOK {
				return statusFailure(e.name.host, r.status)
			}
			return nil
		},
	}))
}

func (e *Endpoint) accessStep(began time.Time, err *Error) answer.Step {
	held := e.session.held(e.name.apiHost())
	if err != nil && (held == nil || err.Reason == answer.Unauthorized) {
		return step("auth", began, answer.Failed, err.Detail, e.fix(err))
	}
	detail := "anonymous"
	if held != nil && held.credentialed {
		detail = "signed in"
	}
	if held != nil && strings.HasPrefix(held.header, "Bearer ") {
		detail += ", with a token"
	}
	return step("auth", began, answer.Passed, detail, "")
}

// ExamineRepository lists the tags, then asks for the one that choose picks, if
// any, and for an invented one.
func (e *Endpoint) ExamineRepository(ctx context.Context, choose func(*Tags) string, invented string) []answer.Step {
	const withoutList = "checks work without a list, but suggestions, versions, resolve and plan need it"
	began, listed := time.Now(), ""
	list, err := e.List(ctx, Refresh)
	listing := step("list", began, answer.Warned, "", "")
	switch {
	case err != nil && err.Reason == answer.Unauthorized:
		listing.Detail, listing.Fix = err.Detail, "let the login list tags; "+withoutList
	case err != nil:
		listing.Detail, listing.Fix = err.Detail, withoutList
	case list.Tags.Len() == 0:
		listing.Detail, listing.Fix = e.name.path+" has no tags", "check the path, and that the images were pushed there"
	case list.Partial != "" && !e.PullThrough():
		listing.Detail, listing.Fix = "the list of "+e.name.path+" is partial: "+list.Partial, "check that any proxy passes on the query and the Link header"
	default:
		listing.Result, listing.Detail = answer.Passed, fmt.Sprintf("tags of %s: %d", e.name.path, list.Tags.Len())
	}
	if list != nil {
		listed = choose(&list.Tags)
	}
	return []answer.Step{listing, e.examineManifests(ctx, listed, invented)}
}

func (e *Endpoint) examineManifests(ctx context.Context, listed, invented string) answer.Step {
	began, detail := time.Now(), e.name.path+" denies an invented tag"
	for _, tag := range []string{invented, listed} {
		if tag == "" {
			break
		}
		manifest, err := e.Manifest(ctx, ManifestRequest{Tag: tag, Lane: Refresh})
		switch found := manifest.Presence == Present; {
		case err != nil:
			return step("manifest", began, answer.Failed, "asked for "+e.name.path+":"+tag+", "+err.Detail, e.fix(err))
		case found && tag == invented:
			return step("manifest", began, answer.Failed, e.name.path+" serves the invented tag "+tag, "something answers in the registry's place; check the host and the path")
		case !found && tag == listed:
			return step("manifest", began, answer.Warned, e.name.path+" lists "+tag+" but does not serve it", "the registry's list is out of date, or a cache cannot reach its source")
		case found:
			detail += ", and serves " + tag
		}
	}
	return step("manifest", began, answer.Passed, detail, "")
}

// fix returns the likely remedy for a failed request.
func (e *Endpoint) fix(err *Error) string {
	switch {
	case err.Reason == answer.Unauthorized && err.Status == 0:
		return "mount the secret or install the helper, and check that it has a login for " + e.name.host
	case err.Reason == answer.Unauthorized:
		return "check the path, since an absent repository can look like this; then " + e.Setting("auth") + " to a login that may pull"
	case err.Reason == answer.NotARegistry:
		return "an ingress, a login page or another service answers here; check the host, the port and the path"
	case err.Reason == answer.RateLimited:
		return "sign in, use a mirror, or " + e.Setting("a lower requestsPerSecond")
	case err.Reason == answer.TLSError:
		return "add the authority of the host that it points to, and " + e.Setting("caFile")
	case err.Status == http.StatusBadRequest && e.connector.settings.PlainHTTP:
		return "the port may want TLS; remove plainHTTP"
	case err.Reason == answer.Unreachable, err.Reason == answer.Timeout:
		return "check the registry's health, and that its token service and the hosts it redirects to can be reached"
	default:
		return "see the registry's own log"
	}
}
