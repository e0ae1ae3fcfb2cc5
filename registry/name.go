package registry

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

const (
	dockerHub = "docker.io"
	// dockerHubAPI is where nodes send their requests for docker.io.
	dockerHubAPI = "registry-1.docker.io"

	// Container runtimes refuse longer names and tags.
	maxNameLength = 255
	maxTagLength  = 128
)

// The grammars of the OCI distribution specification. go-containerregistry
// alone would accept a scheme, "..", and empty path segments.
var (
	hostGrammar   = regexp.MustCompile(`^(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?(?:\.[a-z0-9](?:[a-z0-9-]*[a-z0-9])?)*|\[[0-9a-f:]+\])(?::[0-9]{1,5})?$`)
	pathGrammar   = regexp.MustCompile(`^[a-z0-9]+(?:(?:\.|_|__|-+|/)[a-z0-9]+)*$`)
	digestGrammar = regexp.MustCompile(`^(?:sha256:[0-9a-f]+|sha512:[0-9a-f]+)$`)
)

// Name is a registry host with a path: a repository, or a prefix of some. The
// path of a prefix may be empty. Names are canonical and comparable.
type Name struct{ host, path string }

// ParsePrefix reads "host" or "host/path".
func ParsePrefix(text string) (Name, error) {
	host, path, hasPath := strings.Cut(text, "/")
	host = strings.ToLower(host)
	switch {
	case len(text) > maxNameLength:
		return Name{}, fmt.Errorf("a name has at most %d characters", maxNameLength)
	case strings.Contains(text, "://"):
		return Name{}, fmt.Errorf("%q has a scheme; write host or host/path", text)
	case !isHost(host) || !hostGrammar.MatchString(host):
		return Name{}, fmt.Errorf("%q does not start with a registry host, such as mirror.example.com or localhost:5000", text)
	case hasPath && !pathGrammar.MatchString(path):
		return Name{}, fmt.Errorf("%q has an invalid path; use lower-case letters and digits, joined by . _ - or /", text)
	}
	registry, err := name.NewRegistry(host, name.StrictValidation)
	if err != nil {
		return Name{}, fmt.Errorf("%q has an invalid host: %w", text, err)
	}
	if registry.Name() == name.DefaultRegistry || host == dockerHubAPI {
		host = dockerHub
	}
	return Name{host, path}, nil
}

// ParseRepository reads a repository as a node would, so one without a host is
// on Docker Hub.
func ParseRepository(text string) (Name, error) {
	if first, _, ok := strings.Cut(text, "/"); !ok || !isHost(first) {
		if !pathGrammar.MatchString(text) {
			return Name{}, fmt.Errorf("%.64q is not a repository, such as registry.k8s.io/kube-apiserver", text)
		}
		text = dockerHub + "/" + text
	}
	repository, err := ParsePrefix(text)
	if err == nil && repository.host == dockerHub && !strings.Contains(repository.path, "/") {
		repository.path = "library/" + repository.path
	}
	return repository, err
}

// SplitReference cuts an image reference into its repository and what a node
// would ask for there: the digest if there is one, else the tag, else "latest".
func SplitReference(reference string) (repository, tagOrDigest string) {
	repository, digest, pinned := strings.Cut(reference, "@")
	tagOrDigest = name.DefaultTag
	if colon := strings.LastIndexByte(repository, ':'); colon > strings.LastIndexByte(repository, '/') {
		repository, tagOrDigest = repository[:colon], repository[colon+1:]
	}
	if pinned {
		return repository, "@" + digest
	}
	return repository, tagOrDigest
}

// ValidTag reports whether text can be a tag.
func ValidTag(text string) bool {
	if text == "" || len(text) > maxTagLength || text[0] == '.' || text[0] == '-' {
		return false
	}
	for i := range len(text) {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', c == '.', c == '-', c == '_', 'A' <= c && c <= 'Z':
		default:
			return false
		}
	}
	return true
}

// ValidTagOrDigest reports whether text can be a tag, or is "@" and a digest.
func ValidTagOrDigest(text string) bool {
	if digest, pinned := strings.CutPrefix(text, "@"); pinned {
		return validDigest(digest)
	}
	return ValidTag(text)
}

func validDigest(text string) bool {
	algorithm, hex, _ := strings.Cut(text, ":")
	return digestGrammar.MatchString(text) && (algorithm == "sha256" && len(hex) == 64 || algorithm == "sha512" && len(hex) == 128)
}

func isHost(segment string) bool {
	return strings.ContainsAny(segment, ".:") || segment == "localhost"
}

// Host returns the host, with its port if it has one.
func (n Name) Host() string { return n.host }

// Parent returns the prefix that is one path segment shorter, or the host.
func (n Name) Parent() Name {
	return Name{n.host, n.path[:max(0, strings.LastIndexByte(n.path, '/'))]}
}

func (n Name) String() string {
	if n.path == "" {
		return n.host
	}
	return n.host + "/" + n.path
}

// covers reports whether other is n or lies under it, by whole path segments.
func (n Name) covers(other Name) bool {
	rest, ok := strings.CutPrefix(other.path, n.path)
	return n.host == other.host && ok && (n.path == "" || rest == "" || rest[0] == '/')
}

// moved returns n with the prefix from, which covers it, replaced by to.
func (n Name) moved(from, to Name) Name {
	rest := strings.TrimPrefix(n.path[len(from.path):], "/")
	return Name{to.host, strings.Trim(to.path+"/"+rest, "/")}
}

// apiHost returns the host that requests go to.
func (n Name) apiHost() string {
	if n.host == dockerHub {
		return dockerHubAPI
	}
	return n.host
}
