package registry

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const maxMirrors = 8

var helperGrammar = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// Config is the registries section of the configuration file. Each key is a
// host or host/path. It allows what lies under it, and the longest key that
// covers a repository configures it.
type Config map[string]Settings

// Settings says how to reach the repositories under one prefix.
type Settings struct {
	// CAFile holds authorities to trust beside the system's.
	CAFile string `yaml:"caFile"`
	// CertFile and KeyFile hold a client certificate.
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	// PlainHTTP turns TLS off. It is never chosen automatically.
	PlainHTTP bool `yaml:"plainHTTP"`
	Auth      Auth `yaml:"auth"`
	// PullThrough marks a proxy cache, whose lists are partial and whose
	// not-found can mean that its own upstream failed.
	PullThrough bool `yaml:"pullThrough"`
	// Mirrors stand in for the prefix, in order.
	Mirrors []string `yaml:"mirrors"`
	// Fallback, unless false, tries the prefix itself after its mirrors.
	Fallback *bool `yaml:"fallback"`
	// RequestsPerSecond and Concurrency limit the whole host. Where several of
	// its prefixes set one, the lowest applies.
	RequestsPerSecond float64 `yaml:"requestsPerSecond"`
	Concurrency       int     `yaml:"concurrency"`
}

// Auth names one source of credentials. The zero value means the user's Docker
// configuration, if there is one.
type Auth struct {
	DockerConfigFile string `yaml:"dockerConfigFile"`
	Username         string `yaml:"username"`
	PasswordFile     string `yaml:"passwordFile"`
	// Helper is the NAME of a docker-credential-NAME program on PATH.
	Helper string `yaml:"helper"`
	// Anonymous reads no Docker configuration and runs no helper.
	Anonymous bool `yaml:"anonymous"`
}

// Place returns a copy of c in which location has a key of its own, and that
// key. A location is a prefix, with "http://" in front to ask for plain HTTP.
func (c Config) Place(location string) (Config, string, error) {
	rest, plain := strings.CutPrefix(strings.TrimSpace(location), "http://")
	prefix, err := ParsePrefix(CleanPrefix(strings.TrimPrefix(rest, "https://")))
	if err != nil || !plain {
		return c, prefix.String(), err
	}
	rules, err := c.compile()
	if err != nil {
		return nil, "", err
	}
	placed, key, settings := Config{}, prefix.String(), Settings{}
	maps.Copy(placed, c)
	if covering := rules.find(prefix); covering != nil {
		settings = covering.Settings
		if covering.prefix == prefix {
			key = covering.key
		} else {
			settings.Mirrors, settings.Fallback = nil, nil
		}
	}
	settings.PlainHTTP, settings.CAFile, settings.CertFile, settings.KeyFile = true, "", "", ""
	placed[key] = settings
	return placed, prefix.String(), nil
}

// CleanPrefix removes the stray spaces and closing slashes that people type.
func CleanPrefix(text string) string {
	return strings.TrimRight(strings.TrimSpace(text), "/")
}

// rule is one validated entry of a Config.
type rule struct {
	Settings
	key     string
	prefix  Name
	mirrors []Name
}

// rules is ordered longest prefix first.
type rules []*rule

func (rs rules) find(name Name) *rule {
	for _, r := range rs {
		if r.prefix.covers(name) {
			return r
		}
	}
	return nil
}

func (c Config) compile() (rules, error) {
	var (
		compiled rules
		errs     []error
		keys     = map[Name]string{}
	)
	for _, key := range slices.Sorted(maps.Keys(c)) {
		r, err := compileRule(key, c[key])
		if err == nil && keys[r.prefix] != "" {
			err = fmt.Errorf(": it is the same prefix as %q; keep one", keys[r.prefix])
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("registries[%q]%w", key, err))
			continue
		}
		keys[r.prefix] = key
		compiled = append(compiled, r)
	}
	slices.SortStableFunc(compiled, func(a, b *rule) int { return len(b.prefix.path) - len(a.prefix.path) })
	return compiled, errors.Join(errs...)
}

// compileRule returns errors that continue the rule's key path.
func compileRule(key string, s Settings) (*rule, error) {
	if strings.HasPrefix(key, "http://") {
		return nil, errors.New(": a key has no scheme; write host or host/path, and set plainHTTP: true")
	}
	prefix, err := ParsePrefix(CleanPrefix(key))
	if err != nil {
		return nil, fmt.Errorf(": %w", err)
	}
	r := &rule{Settings: s, key: key, prefix: prefix}
	for i, text := range s.Mirrors {
		mirror, err := ParsePrefix(CleanPrefix(text))
		if err != nil {
			return nil, fmt.Errorf(".mirrors[%d]: %w", i, err)
		}
		r.mirrors = append(r.mirrors, mirror)
	}
	return r, s.validate()
}

func (s *Settings) validate() error {
	switch {
	case len(s.Mirrors) > maxMirrors:
		return fmt.Errorf(".mirrors: there are %d; list at most %d", len(s.Mirrors), maxMirrors)
	case len(s.Mirrors) == 0 && !s.fallsBack():
		return errors.New(".fallback: false leaves nothing to ask; add mirrors or remove it")
	case (s.CertFile == "") != (s.KeyFile == ""):
		return errors.New(".certFile: a client certificate needs both certFile and keyFile")
	case s.PlainHTTP && s.CAFile+s.CertFile != "":
		return errors.New(".plainHTTP: caFile and certFile need TLS; remove them or plainHTTP")
	case !(s.RequestsPerSecond >= 0):
		return errors.New(".requestsPerSecond: write a rate above zero, such as 60")
	case s.Concurrency < 0 || 0 < s.Concurrency && s.Concurrency < minConcurrency:
		return fmt.Errorf(".concurrency: write %d or more, so that lookups, admission and refreshes each have a share", minConcurrency)
	}
	return s.Auth.validate()
}

func (s *Settings) fallsBack() bool { return s.Fallback == nil || *s.Fallback }

func (a Auth) validate() error {
	sources := slices.DeleteFunc([]string{a.DockerConfigFile, a.Username, a.Helper}, func(s string) bool { return s == "" })
	switch {
	case (a.Username == "") != (a.PasswordFile == ""):
		return errors.New(".auth: set username and passwordFile together")
	case len(sources) > 1 || len(sources) == 1 && a.Anonymous:
		return errors.New(".auth: set only one of dockerConfigFile, username with passwordFile, helper and anonymous")
	case a.Helper != "" && !helperGrammar.MatchString(a.Helper):
		return errors.New(".auth.helper: write the NAME of a docker-credential-NAME program on PATH, such as ecr-login")
	}
	return nil
}
