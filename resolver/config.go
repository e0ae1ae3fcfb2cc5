package resolver

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tagprobe/tagprobe/cache"
	"github.com/tagprobe/tagprobe/resolver/distribution"
)

// MaxTimeout is the longest timeout. The API server waits no longer for a webhook.
const MaxTimeout = 30 * time.Second

// Config is the resolver's part of the configuration file.
type Config struct {
	Cache cache.Config `yaml:"cache"`
	// Timeout is the time within which every question is answered.
	Timeout   time.Duration `yaml:"timeout"`
	OnUnknown OnUnknown     `yaml:"onUnknown"`
	// AirGapped keeps tagprobe away from the built-ins' public registries.
	AirGapped     bool                           `yaml:"airGapped"`
	Distributions map[string]distribution.Config `yaml:"distributions"`
}

// OnUnknown is the decision on a version whose existence is unknown.
type OnUnknown string

// The decisions.
const (
	WarnOnUnknown OnUnknown = "warn"
	DenyOnUnknown OnUnknown = "deny"
)

// UnmarshalText implements [encoding.TextUnmarshaler], in any letter case.
func (o *OnUnknown) UnmarshalText(text []byte) error {
	*o = OnUnknown(strings.ToLower(strings.TrimSpace(string(text))))
	return nil
}

// DefaultConfig returns the configuration that applies with no file.
func DefaultConfig() Config {
	return Config{Cache: cache.DefaultConfig(), Timeout: 2 * time.Second, OnUnknown: WarnOnUnknown}
}

func (c *Config) validate() error {
	errs := []error{c.Cache.Validate()}
	if c.Timeout <= 0 || c.Timeout > MaxTimeout {
		errs = append(errs, fmt.Errorf("timeout: %s is out of range; write a duration up to %s, such as 2s", c.Timeout, MaxTimeout))
	}
	if c.OnUnknown != WarnOnUnknown && c.OnUnknown != DenyOnUnknown {
		errs = append(errs, fmt.Errorf("onUnknown: %q is no choice; write warn or deny", c.OnUnknown))
	}
	return errors.Join(errs...)
}
