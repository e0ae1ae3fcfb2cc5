package truth_test

import (
	"net/http"
	"slices"
	"time"

	"github.com/tagprobe/tagprobe/resolver/answer"
	fake "github.com/tagprobe/tagprobe/test/fakeregistry"
)

// row is a registry without a login.
func row(trait fake.Trait, present, absentTag, absentRepository reasons, list listing) personality {
	return personality{trait: trait, present: present, absentTag: absentTag, absentRepository: absentRepository, list: list}
}

// sound is a registry whose manifest route is right, whatever its lists do.
func sound(trait fake.Trait, list listing) personality {
	return row(trait, found, notFound, noRepository, list)
}

// failing is a registry that proves nothing.
func failing(trait fake.Trait, why reasons) personality { return row(trait, why, why, why, none) }

// badManifests is a registry whose lists prove presence, and whose misses prove nothing.
func badManifests(trait fake.Trait, why reasons) personality {
	return row(fake.On(fake.Manifest, trait), found, why, why, whole)
}

// withLogin signs in. "No such repository" may then hide a lack of access, unless
// the repositories that did answer are taken as its siblings.
func (p personality) withLogin() personality {
	p.login = true
	if slices.Contains(p.absentRepository, answer.RepositoryNotFound) {
		p.absentRepository = slices.Concat(p.absentRepository, unconfirmed)
	}
	return p
}

func (p personality) hanging() personality {
	p.hangs = true
	return p
}

func personalities() map[string]personality {
	// Where the manifest route has one code for both, a list may tell which is absent.
	either := slices.Concat(notFound, noRepository)
	noList := func(trait fake.Trait) fake.Trait { return fake.Compose(fake.ForbiddenList(), trait) }
	miss := fake.Fail(http.StatusNotFound, "MANIFEST_UNKNOWN")

	table := map[string]personality{
		"origin/by the book":          sound(fake.Compose(), whole),
		"origin/registry.k8s.io":      row(fake.RegistryK8sIO(""), found, notFound, either, whole),
		"origin/Artifact Registry":    row(fake.ArtifactRegistry(), found, notFound, either, whole),
		"origin/ghcr":                 row(fake.GHCR(), found, notFound, unauthorized, whole),
		"origin/ghcr signed in":       sound(fake.GHCR(), whole).withLogin(),
		"origin/Docker Hub":           row(fake.DockerHub(), found, notFound, unauthorized, whole),
		"origin/Docker Hub signed in": row(fake.DockerHub(), found, notFound, unauthorized, whole).withLogin(),
		"origin/Quay":                 row(fake.Quay(), found, notFound, unauthorized, whole),
		"origin/ECR":                  sound(fake.ECR(), none).withLogin(),
		"origin/ECR without a login":  failing(fake.ECR(), unauthorized),
		"origin/ECR Public":           sound(fake.ECRPublic(), whole),
		"origin/ACR":                  sound(fake.ACR(true), whole).withLogin(),
		"origin/ACR pull only":        sound(fake.ACR(false), none).withLogin(),
		"origin/Harbor":               row(fake.Harbor(), found, notFound, either, whole),
		"origin/GitLab":               sound(fake.GitLab(), whole),
		"origin/GitLab without lists": sound(noList(fake.GitLab()), none),
		"origin/distribution 2":       row(fake.Distribution2(), found, notFound, either, whole),
		"origin/distribution 3":       row(fake.Distribution3(), found, notFound, either, whole),
		"origin/Spegel without ns":    failing(fake.Spegel(), broken),

		"list/leaves a tag out":        sound(fake.Unlisted(present), partial|whole|short),
		"list/empty":                   sound(fake.EmptyList(), partial|none),
		"list/empty object":            sound(fake.ListBody("{}"), none),
		"list/null":                    sound(fake.ListBody("null"), none),
		"list/errors with 200":         sound(fake.ListBody(`{"errors":[{"code":"DENIED"}]}`), none),
		"list/tags of the wrong type":  sound(fake.ListBody(`{"tags":"`+absent+`"}`), none),
		"list/forbidden":               sound(fake.ForbiddenList(), none),
		"list/no route":                sound(fake.NoListRoute(), none),
		"list/denies the repository":   sound(fake.On(fake.List, fake.Fail(http.StatusNotFound, "NAME_UNKNOWN")), partial),
		"list/500":                     sound(fake.On(fake.List, fake.Fail(http.StatusInternalServerError, "UNKNOWN")), none),
		"list/dropped":                 sound(fake.On(fake.List, fake.Down()), none),
		"list/web page":                sound(fake.On(fake.List, fake.LoginPage()), none),
		"list/cut off":                 sound(fake.On(fake.List, fake.CutOff()), none),
		"list/truncated":               sound(fake.On(fake.List, fake.Truncated()), none),
		"list/full page without Link":  sound(fake.NoLink(), whole),
		"list/short page without Link": sound(fake.Compose(fake.PageSize(100), fake.NoLink()), whole|partial),
		"list/no Link, ignores last":   sound(fake.Compose(fake.NoLink(), fake.IgnoresLast()), partial),
		"list/Link loops":              sound(fake.IgnoresLast(), partial|none),
		"list/Link loses the prefix":   sound(fake.LinkLosesPrefix(), whole|partial),
		"list/Link is garbage":         sound(fake.Link(func(string) string { return "<%zz; rel" }), whole|partial),
		"list/Link to prev first": sound(fake.Link(func(next string) string {
			return `</v2/nosuch/tags/list>; rel="prev", <` + next + `>; rel="next"`
		}), whole),
		"list/second page is 404": sound(fake.LaterPages(fake.Fail(http.StatusNotFound, "NAME_UNKNOWN")), partial|none),
		"list/second page is 503": sound(fake.LaterPages(fake.Unavailable()), partial|none),
		"list/refuses n=1000":     sound(fake.RefusesLargePages(100), whole|none),
		"list/endless":            sound(fake.EndlessList(10_000), none),

		"redirect/loses the query":       sound(fake.RedirectLosesQuery(), whole),
		"redirect/loses it, small pages": sound(fake.Compose(fake.RedirectLosesQuery(), fake.PageSize(100)), partial|none),
		"redirect/loops":                 failing(fake.RedirectLoop(), broken),
		"redirect/to a login page":       failing(fake.LoginRedirect(fake.LoginPage()), notARegistry),
		"redirect/to a plain 404":        failing(fake.LoginRedirect(fake.NotFoundPage()), notARegistry),
		"redirect/to a 404 with a code":  failing(fake.LoginRedirect(fake.Fail(http.StatusNotFound, "NOT_FOUND")), broken),

		"token/wants a login": failing(fake.TokenAuth(), unauthorized),
		"token/403":           failing(tokenService(fake.Fail(http.StatusForbidden, "DENIED")), unauthorized),
		"token/404":           failing(tokenService(fake.Fail(http.StatusNotFound, "NAME_UNKNOWN")), slices.Concat(broken, unauthorized)),
		"token/404 signed in": failing(tokenService(fake.Fail(http.StatusNotFound, "NOT_FOUND")), slices.Concat(broken, unauthorized)).withLogin(),
		"token/429":           failing(tokenService(fake.Throttle("")), rateLimited),
		"token/503":           failing(tokenService(fake.Unavailable()), serverError),
		"token/web page":      failing(tokenService(fake.LoginPage()), slices.Concat(broken, unauthorized)),
		"token/none in reply": failing(tokenService(fake.JSONGateway()), slices.Concat(broken, unauthorized)),
		"token/hangs":         failing(tokenService(fake.Hang()), timeout).hanging(),
		"token/never enough":  failing(fake.Compose(fake.AnonymousToken(), fake.InsufficientScope()), unauthorized),

		"manifest/HEAD denies, GET serves": sound(noList(fake.OnMethod(http.MethodHead, miss)), none),
		"manifest/HEAD is 405":             sound(noList(fake.OnMethod(http.MethodHead, fake.Fail(http.StatusMethodNotAllowed, "UNSUPPORTED"))), none),
		"manifest/HEAD is always 200":      sound(noList(fake.OnMethod(http.MethodHead, fake.LoginPage())), none),
		"manifest/HEAD denies, GET fails":  badManifests(fake.Compose(fake.OnMethod(http.MethodHead, miss), fake.Unavailable()), serverError),
		"manifest/no digest":               sound(noList(fake.NoDigest()), none),
		"manifest/no version header":       sound(noList(fake.NoVersionHeader()), none),
		"manifest/expired tag":             row(fake.NotFoundCodes("TAG_EXPIRED", ""), found, notFound, noRepository, whole),
		"manifest/empty 404":               row(fake.AbsentManifest(fake.EmptyNotFound()), found, notFound, either, whole),
		"manifest/404 from a web server":   badManifests(fake.NotFoundPage(), notARegistry),
		"manifest/404 that says denied":    badManifests(fake.Fail(http.StatusNotFound, "DENIED"), slices.Concat(broken, unauthorized)),
		"manifest/500 that says unknown":   badManifests(fake.Fail(http.StatusInternalServerError, "MANIFEST_UNKNOWN"), serverError),
		"manifest/200 that says unknown":   badManifests(fake.Fail(http.StatusOK, "MANIFEST_UNKNOWN"), broken),
		"manifest/web page":                badManifests(fake.LoginPage(), notARegistry),
		"manifest/404 cut off":             badManifests(fake.CutOff(), broken),
		"manifest/404 truncated":           badManifests(fake.Truncated(), broken),

		"impostor/default backend": failing(fake.DefaultBackend(), notARegistry),
		"impostor/HTML 404":        failing(fake.NotFoundPage(), notARegistry),
		"impostor/JSON 404":        failing(fake.Reply(http.StatusNotFound, "application/json", `{"message":"no Route matched"}`), notARegistry),
		"impostor/empty 404":       failing(fake.Reply(http.StatusNotFound, "", ""), notARegistry),
		"impostor/empty 200":       failing(fake.Reply(http.StatusOK, "", ""), notARegistry),
		"impostor/login page":      failing(fake.LoginPage(), notARegistry),
		"impostor/JSON gateway":    failing(fake.JSONGateway(), notARegistry),
		"impostor/firewall":        failing(fake.Firewall(), slices.Concat(unauthorized, notARegistry)),

		"outage/down":      failing(fake.Down(), reasons{answer.Unreachable}),
		"outage/503":       failing(fake.Unavailable(), serverError),
		"outage/throttled": failing(fake.Throttle("30"), rateLimited),
		"outage/slow":      sound(fake.Slow(200*time.Millisecond), whole),
		"outage/hangs":     failing(fake.Hang(), timeout).hanging(),
		"outage/stalls":    failing(fake.Stall(), timeout).hanging(),
	}
	addCaches(table)
	return table
}

func tokenService(trait fake.Trait) fake.Trait {
	return fake.Compose(fake.On(fake.Token, trait), fake.AnonymousToken())
}

// addCaches gives each cache three rows. Its 404 counts only when upstream
// agrees, and never hides a release that it failed to fetch.
func addCaches(table map[string]personality) {
	zot := func(upstream *fake.Registry) fake.Trait { return fake.Zot(upstream, 100*time.Millisecond) }
	for name, p := range map[string]personality{
		"distribution":      {cache: fake.DistributionProxy},
		"Harbor":            {cache: fake.HarborProxy},
		"Quay":              {cache: fake.QuayProxy},
		"zot":               {cache: zot},
		"ECR":               {cache: fake.ECRPullThrough, login: true},
		"ACR":               {cache: fake.ACRCache, login: true},
		"Artifact Registry": {cache: fake.ArtifactRegistryRemote},
		"Artifactory":       {cache: fake.Artifactory},
		"Nexus proxy":       {cache: fake.NexusProxy},
		"Nexus group":       {cache: fake.NexusGroup},
		"GitLab":            {cache: fake.GitLabProxy, list: none},
	} {
		if p.list == 0 {
			p.list = partial
		}
		p.present, p.absentTag, p.absentRepository = found, unconfirmed, unconfirmed
		table["cache/"+name] = p

		p.upstream, p.absentTag = true, notFound
		table["cache/"+name+" with upstream"] = p

		p.behindCache, p.present = fake.Down(), unconfirmed
		if name == "Nexus proxy" {
			p.present, p.absentTag, p.absentRepository = serverError, serverError, serverError
		}
		table["cache/"+name+" cut off from its source"] = p
	}
	throttled := failing(nil, rateLimited)
	throttled.cache, throttled.behindCache, throttled.list = fake.HarborProxy, fake.Throttle(""), partial|none
	table["cache/Harbor with its source throttled"] = throttled
}
