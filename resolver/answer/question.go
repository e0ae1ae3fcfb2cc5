package answer

import (
	"encoding/json"
	"errors"
)

// Question asks whether one version exists and may be used. Set Version or Image.
type Question struct {
	Version string `json:"version,omitempty"`
	// Image is a whole image reference. Only Platform goes with it.
	Image string `json:"image,omitempty"`
	// Distribution defaults to "kubernetes".
	Distribution string `json:"distribution,omitempty"`
	// Registry replaces the distribution's registry.
	Registry string `json:"registry,omitempty"`
	// Component limits the check to some of the distribution's images.
	Component List `json:"component,omitempty"`
	// Platform holds os/architecture pairs that each image must be built for.
	Platform List `json:"platform,omitempty"`
	// From is the version that runs now, for the upgrade rules.
	From string `json:"from,omitempty"`
	// Kubernetes is the cluster's version, when Version is an add-on's.
	Kubernetes string `json:"kubernetes,omitempty"`
	// API holds entries of kube-apiserver's --runtime-config.
	API List `json:"api,omitempty"`
	// Workerless selects the required APIs of a cluster without workers.
	Workerless bool `json:"workerless,omitempty"`
	// Feature holds names of the distribution's features.
	Feature List `json:"feature,omitempty"`
	// Exact checks Version as it is written, with no cleaning.
	Exact bool `json:"exact,omitempty"`
}

// VersionsQuestion asks which versions a registry lists.
type VersionsQuestion struct {
	Distribution string
	Registry     string
	Component    List
	// Constraint is a range such as ">=1.32 <1.34".
	Constraint string
	// Prerelease includes alphas, betas and release candidates.
	Prerelease bool
}

// PlanQuestion asks for the upgrade path between two versions.
type PlanQuestion struct {
	From string
	// To is a version, a minor, a range, "latest" or "default".
	To           string
	Distribution string
	Registry     string
	Component    List
	Platform     List
	Kubernetes   string
}

// List holds the values of a parameter that repeats. In JSON it is a string or
// an array of strings.
type List []string

// UnmarshalJSON implements [json.Unmarshaler].
func (l *List) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		*l = List{""}
		return json.Unmarshal(data, &(*l)[0])
	}
	if json.Unmarshal(data, (*[]string)(l)) != nil {
		return errors.New("component, platform, api and feature each take a string or an array of strings")
	}
	return nil
}

const (
	distributionUsage = "distribution to ask about (default kubernetes)"
	registryUsage     = "registry prefix to ask in place of the distribution's"
	componentUsage    = "check only this component; repeats"
	platformUsage     = "os/architecture that each image must have; repeats"
	kubernetesUsage   = "the cluster's Kubernetes version, when asking about an add-on"
)

// Params binds the question's fields to their parameters.
func (q *Question) Params() Params {
	return Params{
		{Name: "version", Text: &q.Version},
		{Name: "distribution", Text: &q.Distribution, Usage: distributionUsage},
		{Name: "registry", Text: &q.Registry, Usage: registryUsage},
		{Name: "image", Text: &q.Image, Usage: "whole image reference to check in place of a version"},
		{Name: "component", List: &q.Component, Usage: componentUsage},
		{Name: "platform", List: &q.Platform, Usage: platformUsage},
		{Name: "from", Text: &q.From, Usage: "the version that runs now, for the upgrade rules"},
		{Name: "kubernetes", Text: &q.Kubernetes, Usage: kubernetesUsage},
		{Name: "api", List: &q.API, Usage: "group/version[/resource][=true|false], as in --runtime-config; repeats"},
		{Name: "workerless", Flag: &q.Workerless, Usage: "the cluster has no workers, so fewer APIs are required"},
		{Name: "feature", List: &q.Feature, Usage: "feature that the version must have; repeats"},
		{Name: "exact", Flag: &q.Exact, Usage: "check the version as it is written, with no cleaning"},
	}
}

// Params binds the question's fields to their parameters.
func (q *VersionsQuestion) Params() Params {
	return Params{
		{Name: "distribution", Text: &q.Distribution, Usage: distributionUsage},
		{Name: "registry", Text: &q.Registry, Usage: registryUsage},
		{Name: "component", List: &q.Component, Usage: componentUsage},
		{Name: "constraint", Text: &q.Constraint, Usage: `list only this range, such as ">=1.32 <1.34"`},
		{Name: "prerelease", Flag: &q.Prerelease, Usage: "include alphas, betas and release candidates"},
	}
}

// Params binds the question's fields to their parameters.
func (q *PlanQuestion) Params() Params {
	return Params{
		{Name: "from", Text: &q.From, Usage: "the version that runs now"},
		{Name: "to", Text: &q.To, Usage: "the version, minor or range to reach, or latest or default"},
		{Name: "distribution", Text: &q.Distribution, Usage: distributionUsage},
		{Name: "registry", Text: &q.Registry, Usage: registryUsage},
		{Name: "component", List: &q.Component, Usage: componentUsage},
		{Name: "platform", List: &q.Platform, Usage: platformUsage},
		{Name: "kubernetes", Text: &q.Kubernetes, Usage: kubernetesUsage},
	}
}
