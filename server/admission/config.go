package admission

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/distribution"
)

var (
	pathGrammar  = regexp.MustCompile(`^(?:[\w/-]|\\\.)+(?:\[\])*(?:\.(?:[\w/-]|\\\.)+(?:\[\])*)*$`)
	groupGrammar = regexp.MustCompile(`^[a-z0-9.-]*$`)
	kindGrammar  = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
)

// Config is the admission section of the configuration file.
type Config struct {
	// Mode is "enforce", which is the default, or "warn".
	Mode      string           `yaml:"mode"`
	Resources []ResourceConfig `yaml:"resources"`
}

// ResourceConfig declares a kind, or adds to one that is declared or built in.
type ResourceConfig struct {
	Resource `yaml:",inline"`
	// Distribution, if empty, is picked by the version's suffix.
	Distribution string `yaml:"distribution"`
	// VersionPath may be left out to add Features to a kind that is known.
	VersionPath  string `yaml:"versionPath"`
	RegistryPath string `yaml:"registryPath"`
	// Features maps the path of each gated field to a feature of the distribution.
	Features map[string]string `yaml:"features"`
}

// New validates a configuration against the resolver's distributions.
func New(config Config, r *resolver.Resolver) (*Reviewer, error) {
	mode := strings.ToLower(strings.TrimSpace(config.Mode))
	reviewer := &Reviewer{resolver: r, kinds: map[groupKind]*namedKind{}, warnOnly: mode == "warn"}
	var errs []error
	if mode != "" && mode != "enforce" && mode != "warn" {
		errs = append(errs, fmt.Errorf("admission.mode: %q is no choice; write enforce or warn", config.Mode))
	}
	for _, k := range builtin {
		k.rules = slices.Clone(k.rules)
		reviewer.add(k)
	}
	for i, resource := range config.Resources {
		if err := reviewer.declare(resource); err != nil {
			errs = append(errs, fmt.Errorf("admission.resources[%d].%w", i, err))
		}
	}
	return reviewer, errors.Join(errs...)
}

func (r *Reviewer) add(k kind) *namedKind {
	named := &namedKind{k, strings.TrimSuffix(k.Kind+"."+k.Group, ".")}
	r.kinds[keyOf(k.Group, k.Kind)] = named
	return named
}

// declare returns errors that start with the faulty key.
func (r *Reviewer) declare(c ResourceConfig) error {
	c.Group, c.Kind = strings.ToLower(strings.TrimSpace(c.Group)), strings.TrimSpace(c.Kind)
	k := r.kinds[keyOf(c.Group, c.Kind)]
	switch {
	case !groupGrammar.MatchString(c.Group):
		return fmt.Errorf("group: %q is not an API group; write one such as acme.example.com, with no version", c.Group)
	case !kindGrammar.MatchString(c.Kind):
		return fmt.Errorf("kind: %q is not a kind; write it as objects do, such as ControlPlane", c.Kind)
	case c.VersionPath == "" && (k == nil || c.Distribution+c.RegistryPath != ""):
		return errors.New("versionPath: it is missing; write the path of the version, such as spec.version")
	case k == nil:
		k = r.add(kind{Resource: c.Resource})
	}
	set := r.resolver.Distributions()
	if c.VersionPath != "" {
		added, err := c.rule(set)
		if err != nil {
			return err
		}
		k.rules = append(k.rules, added)
		return k.rules[len(k.rules)-1].gate(c.Features, set)
	}
	return k.rules[0].gate(c.Features, set)
}

func (c *ResourceConfig) rule(set *distribution.Set) (r rule, err error) {
	if r.distribution = strings.TrimSpace(c.Distribution); set.Get(r.distribution) == nil {
		return r, fmt.Errorf("distribution: %q is unknown; there are %s", c.Distribution, strings.Join(set.Names(), ", "))
	}
	if r.version, err = cleanPath(c.VersionPath); err != nil {
		return r, fmt.Errorf("versionPath: %w", err)
	}
	if c.RegistryPath == "" {
		return r, nil
	}
	if r.registry, err = cleanPath(c.RegistryPath); err == nil && strings.Contains(r.registry, "[]") {
		err = errors.New("an object has one registry; remove the []")
	}
	if err != nil {
		return r, fmt.Errorf("registryPath: %w", err)
	}
	return r, nil
}

func (r *rule) gate(features map[string]string, set *distribution.Set) error {
	if len(features) > 0 && (r.distribution == "" || strings.Contains(r.version, "[]")) {
		return errors.New("features: they need a distribution, and a versionPath without []")
	}
	for _, key := range slices.Sorted(maps.Keys(features)) {
		path, err := cleanPath(key)
		d, feature := set.Get(r.distribution), strings.TrimSpace(features[key])
		if err == nil && d.Features[feature] == nil {
			err = fmt.Errorf("%s has no feature %q; define it under distributions.%[1]s.features", d.Name, feature)
		}
		if err != nil {
			return fmt.Errorf("features[%q]: %w", key, err)
		}
		r.features, r.suffixPicks = append(r.features, gate{path, feature}), false
	}
	return nil
}

// cleanPath also takes a path as kubectl's JSONPath has it: {.spec.pools[*].name}.
func cleanPath(text string) (string, error) {
	path := strings.ReplaceAll(strings.TrimLeft(strings.Trim(text, " {}"), "$."), "[*]", "[]")
	switch first, _, _ := strings.Cut(path, "."); {
	case !pathGrammar.MatchString(path):
		return "", fmt.Errorf(`%q is not a path; join keys with dots, and write [] for each item of a list, as in "spec.pools[].version"`, text)
	case first == "status" || first == "apiVersion" || first == "kind" || strings.TrimRight(path, "[]") == "spec":
		return "", fmt.Errorf("%q is not something that an object asks for; name a field under spec", text)
	}
	return path, nil
}
