package registry

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// Presence is what a registry said of something that it was asked for.
type Presence int

// The presences.
const (
	Present Presence = iota
	// NoTag is the registry's own not-found for a tag.
	NoTag
	// NoRepository is the registry's own not-found for the whole repository.
	NoRepository
)

// absence interprets a reply other than 200 to a GET whose path ends in suffix.
// A 404 counts only if it is worded as a registry words it, and comes from that
// path: ingresses, login pages and wrong ports send 404 too.
func (e *Endpoint) absence(r *reply, suffix string) (Presence, *Error) {
	if r.status != http.StatusNotFound {
		return Present, statusFailure(e.name.host, r.status)
	}
	if strings.HasSuffix(r.url.Path, suffix) {
		if presence := notFoundWording(r); presence != Present {
			return presence, nil
		}
	}
	err := failure(answer.NotARegistry, "%s answered 404, but not as a registry does", e.name.host)
	err.Status = r.status
	return Present, err
}

func notFoundWording(r *reply) Presence {
	if len(r.body) == 0 && r.header.Get("Docker-Distribution-Api-Version") != "" {
		return NoTag
	}
	var body struct{ Errors []transport.Diagnostic }
	if json.Unmarshal(r.body, &body) != nil || len(body.Errors) == 0 {
		return Present
	}
	presence := NoTag
	for _, diagnostic := range body.Errors {
		switch diagnostic.Code {
		case transport.ManifestUnknownErrorCode, "TAG_EXPIRED": // the second is Quay's
		case transport.NameUnknownErrorCode:
			presence = NoRepository
		case "NOT_FOUND": // Harbor's code for both; only the message differs
			if strings.HasPrefix(diagnostic.Message, "repository ") || strings.HasPrefix(diagnostic.Message, "project ") {
				presence = NoRepository
			}
		default:
			return Present
		}
	}
	return presence
}
