package admission

import (
	"slices"
	"strings"
)

// Resource names a kind of object to the API server.
type Resource struct {
	Group string `yaml:"group"`
	Kind  string `yaml:"kind"`
	// Resource is the plural name. Only webhook rules need it.
	Resource string `yaml:"resource"`
	// Versions holds the API versions whose fields are known. Empty means all.
	Versions []string `yaml:"versions"`
}

func (r *Resource) knows(apiVersion string) bool {
	_, version := splitAPIVersion(apiVersion)
	return len(r.Versions) == 0 || slices.Contains(r.Versions, version)
}

func splitAPIVersion(apiVersion string) (group, version string) {
	slash := strings.LastIndexByte(apiVersion, '/')
	return apiVersion[:max(0, slash)], apiVersion[slash+1:]
}

// kind describes where the objects of one kind name versions.
type kind struct {
	Resource
	rules []rule
	// paused is the path of a field that stops the controller, if there is one.
	paused string
}

// rule describes one versioned thing that a controller installs.
type rule struct {
	// distribution is empty where the version's suffix or compose picks it.
	distribution string
	// version is the path of the version, with "[]" for each item of a list.
	// The field at override wins over it, and fallback is the controller's default.
	version, override, fallback string
	// registry is the path of the prefix that images are pulled from.
	registry string
	// addsV says that the controller puts a missing "v" in front. Bare says that
	// users write none, and allowMinor that they may leave the patch out.
	addsV, bare, allowMinor bool
	// suffixPicks lets a vendor's suffix pick its distribution, if that has the same images.
	suffixPicks bool
	// flags holds the paths of kube-apiserver's arguments.
	flags []string
	// features holds the fields that only some versions support.
	features []gate
	// images holds the paths of whole references that replace the release's own.
	images []string
	// signs show that a missing image may do no harm.
	signs []sign
	// compose does what paths cannot say. It may drop the claim by returning false.
	compose func(*Object, *claim) bool
}

// gate ties a field to a feature of the distribution.
type gate struct{ path, feature string }
