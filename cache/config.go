package cache

import (
	"errors"
	"fmt"
	"time"
)

// Config is the cache section of the configuration file.
type Config struct {
	// TTL is how long evidence of presence is trusted.
	TTL time.Duration `yaml:"ttl"`
	// MissTTL is how long evidence of absence is trusted.
	MissTTL time.Duration `yaml:"missTTL"`
	// MaxStale is the greatest age at which evidence of presence is served
	// while it cannot be renewed. Zero turns stale answers off.
	MaxStale time.Duration `yaml:"maxStale"`
}

// DefaultConfig returns the lifetimes that apply when none are set.
func DefaultConfig() Config {
	return Config{TTL: 5 * time.Minute, MissTTL: 15 * time.Second, MaxStale: 24 * time.Hour}
}

// Validate reports each lifetime that cannot work.
func (c Config) Validate() error {
	var errs []error
	if c.TTL <= 0 {
		errs = append(errs, fmt.Errorf("cache.ttl: %s is not above zero; write a duration such as 5m", c.TTL))
	}
	if c.MissTTL <= 0 {
		errs = append(errs, fmt.Errorf("cache.missTTL: %s is not above zero; write a duration such as 15s", c.MissTTL))
	}
	if c.MaxStale < 0 {
		errs = append(errs, fmt.Errorf("cache.maxStale: %s is negative; write a duration such as 24h, or 0s for no stale answers", c.MaxStale))
	}
	return errors.Join(errs...)
}
