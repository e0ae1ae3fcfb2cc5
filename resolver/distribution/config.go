package distribution

import (
	"cmp"
	"embed"
	"fmt"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed builtin/*.yaml
var builtinFiles embed.FS

// Config describes one distribution, in the configuration file or in a built-in
// file. For a built-in's name, the keys that are set replace its own.
type Config struct {
	// Registry is what stands before each component's repository.
	Registry string `yaml:"registry"`
	// Upstream is the registry that Registry copies from.
	Upstream string `yaml:"upstream"`
	// Version is the template of what users write. It defaults to Tag.
	Version string `yaml:"version"`
	// Tag is the template of the images' tags. It defaults to Version with "_"
	// for "+", and both default to "v{semver}".
	Tag        string            `yaml:"tag"`
	Components []ComponentConfig `yaml:"components"`
	// AllowMinor lets "X.Y" stand for its newest listed patch.
	AllowMinor *bool             `yaml:"allowMinor"`
	Platforms  []string          `yaml:"platforms"`
	Watch      []string          `yaml:"watch"`
	Policy     PolicyConfig      `yaml:"policy"`
	Features   map[string]string `yaml:"features"`
}

// ComponentConfig describes one image of a release.
type ComponentConfig struct {
	Name string `yaml:"name"`
	// Repository defaults to Name.
	Repository string `yaml:"repository"`
	// Registry and Tag default to the distribution's.
	Registry string `yaml:"registry"`
	Tag      string `yaml:"tag"`
}

// PolicyConfig says which of the versions that exist may be used.
type PolicyConfig struct {
	Supported              string          `yaml:"supported"`
	Deprecated             string          `yaml:"deprecated"`
	Blocked                []BlockedConfig `yaml:"blocked"`
	Default                string          `yaml:"default"`
	Upgrades               *UpgradesConfig `yaml:"upgrades"`
	RequiredAPIs           []string        `yaml:"requiredAPIs"`
	RequiredAPIsWorkerless []string        `yaml:"requiredAPIsWorkerless"`
}

// BlockedConfig forbids a range of versions.
type BlockedConfig struct {
	Versions string `yaml:"versions"`
	Reason   string `yaml:"reason"`
}

// UpgradesConfig says which moves between versions are allowed.
type UpgradesConfig struct {
	// MaxMinorStep defaults to one.
	MaxMinorStep   *uint32           `yaml:"maxMinorStep"`
	AllowDowngrade bool              `yaml:"allowDowngrade"`
	Exceptions     []ExceptionConfig `yaml:"exceptions"`
}

// ExceptionConfig allows a move that the other rules forbid.
type ExceptionConfig struct {
	From       string `yaml:"from"`
	To         string `yaml:"to"`
	Kubernetes string `yaml:"kubernetes"`
}

// builtins returns the embedded distributions by name.
func builtins() (map[string]Config, error) {
	entries, err := builtinFiles.ReadDir("builtin")
	if err != nil {
		return nil, err
	}
	configs := map[string]Config{}
	for _, entry := range entries {
		var config Config
		content, err := builtinFiles.ReadFile(path.Join("builtin", entry.Name()))
		if err == nil {
			err = yaml.Unmarshal(content, &config)
		}
		if err != nil {
			return nil, fmt.Errorf("built-in %s: %w", entry.Name(), err)
		}
		configs[strings.TrimSuffix(entry.Name(), ".yaml")] = config
	}
	return configs, nil
}

// over returns c with the keys that it lacks taken from a built-in. Built-ins
// hold facts about releases only, and never a policy.
func (c Config) over(builtin Config) Config {
	c.Registry = cmp.Or(c.Registry, builtin.Registry)
	c.Version = cmp.Or(c.Version, builtin.Version)
	c.Tag = cmp.Or(c.Tag, builtin.Tag)
	c.AllowMinor = cmp.Or(c.AllowMinor, builtin.AllowMinor)
	if c.Components == nil {
		c.Components = builtin.Components
	}
	return c
}
