package distribution

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/registry"
	"github.com/tagprobe/tagprobe/resolver/apis"
	"github.com/tagprobe/tagprobe/resolver/version"
)

// MaxComponents is the most images that one release can have.
const MaxComponents = 32

const maxWatched = 256

var nameGrammar = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,62}$`)

// compiler gathers every fault of one distribution, each under its key.
type compiler struct {
	name string
	errs []error
}

func (c *compiler) fail(key string, err error) {
	if err != nil {
		c.errs = append(c.errs, fmt.Errorf("distributions.%s%s: %w", c.name, key, err))
	}
}

func (c *compiler) require(ok bool, key, fix string, args ...any) {
	if !ok {
		c.fail(key, fmt.Errorf(fix, args...))
	}
}

// parseEach parses the items of the list at key.
func parseEach[T any](c *compiler, key string, texts []string, parse func(string) (T, error)) []T {
	var values []T
	for i, text := range texts {
		value, err := parse(text)
		c.fail(fmt.Sprintf("%s[%d]", key, i), err)
		values = append(values, value)
	}
	return values
}

// compile always returns a distribution, which is unusable after an error.
func compile(name string, config Config) (*Distribution, error) {
	c := &compiler{name: name}
	c.require(nameGrammar.MatchString(name), "", "write the name in lower-case letters, digits, dots and dashes")
	c.require(config.Registry != "", ".registry", "it is missing; name the registry that holds the images, or use the name of a built-in")
	d := &Distribution{
		Name:       name,
		Registry:   c.prefix(".registry", config.Registry),
		Upstream:   c.prefix(".upstream", config.Upstream),
		AllowMinor: config.AllowMinor != nil && *config.AllowMinor,
		Platforms:  parseEach(c, ".platforms", config.Platforms, registry.ParsePlatform),
		Policy:     c.policy(config.Policy),
		Features:   map[string]*version.Range{},
	}
	for _, feature := range slices.Sorted(maps.Keys(config.Features)) {
		d.Features[feature] = c.requiredRange(".features."+feature, config.Features[feature])
	}
	c.components(d, config.Components)
	if c.templates(d, config) {
		c.watch(d, config.Watch)
		if wanted := d.Policy.Default; wanted != "" && !d.Reads(wanted) && !strings.EqualFold(wanted, "latest") {
			c.optionalRange(".policy.default", wanted)
		}
	}
	return d, errors.Join(c.errs...)
}

func (c *compiler) prefix(key, text string) string {
	if text == "" {
		return ""
	}
	if strings.HasPrefix(text, "http://") {
		c.fail(key, errors.New("write it with no scheme, and set plainHTTP: true for it under registries"))
		return ""
	}
	prefix, err := registry.ParsePrefix(registry.CleanPrefix(text))
	c.fail(key, err)
	return prefix.String()
}

func (c *compiler) templates(d *Distribution, config Config) (ok bool) {
	before := len(c.errs)
	key, spelled := ".version", strings.TrimSpace(cmp.Or(config.Version, config.Tag, "v{semver}"))
	tagged := strings.TrimSpace(cmp.Or(config.Tag, strings.ReplaceAll(spelled, "+", "_")))
	if config.Version == "" {
		key = ".tag"
	}
	d.Version = c.readable(key, spelled)
	if d.Tag = d.Version; spelled != tagged && len(c.errs) == before {
		d.Tag = c.readable(".tag", tagged)
	}
	if len(c.errs) == before {
		c.checkTag(".tag", d.Tag)
		c.require(d.Version.HasBuild() == d.Tag.HasBuild(), ".tag", "put {build} in both version and tag, or in neither")
	}
	return len(c.errs) == before
}

func (c *compiler) readable(key, source string) *version.Template {
	template, err := version.ParseTemplate(source)
	if err == nil {
		err = template.CheckReadable()
	}
	c.fail(key, err)
	return template
}

func (c *compiler) checkTag(key string, template *version.Template) {
	c.require(registry.ValidTag(template.Write(version.Version{})), key, `%q does not make a tag, which cannot hold "+" or start with "." or "-"`, template)
}

func (c *compiler) components(d *Distribution, configs []ComponentConfig) {
	c.require(len(configs) > 0 && len(configs) <= MaxComponents, ".components", "list 1 to %d images, as in [{name: kube-apiserver}]", MaxComponents)
	for i, config := range configs {
		key := fmt.Sprintf(".components[%d]", i)
		c.require(nameGrammar.MatchString(config.Name), key+".name", "write a name in lower-case letters, digits, dots and dashes")
		c.require(d.Component(config.Name) == nil, key+".name", "%q is there twice; keep one", config.Name)
		component := Component{
			Name:       config.Name,
			Repository: strings.TrimSpace(cmp.Or(config.Repository, config.Name)),
			Registry:   c.prefix(key+".registry", config.Registry),
		}
		if len(c.errs) == 0 { // or it would repeat a fault of the name or the registry
			_, err := component.At(d.Registry)
			c.fail(key+".repository", err)
		}
		if config.Tag != "" {
			var err error
			if component.Tag, err = version.ParseTemplate(strings.TrimSpace(config.Tag)); err == nil {
				c.checkTag(key+".tag", component.Tag)
			}
			c.fail(key+".tag", err)
		}
		d.Components = append(d.Components, component)
	}
}

func (c *compiler) watch(d *Distribution, texts []string) {
	c.require(len(texts) <= maxWatched, ".watch", "list at most %d versions", maxWatched)
	d.Watch = parseEach(c, ".watch", texts, func(text string) (string, error) {
		s := d.Read(text)
		if s.Precision == version.Unreadable || s.Precision == version.MinorOnly && !d.AllowMinor {
			return "", fmt.Errorf("%q is not a whole version; write one such as %s", text, d.Version.Write(version.Version{Major: 1, Minor: 33, Patch: 4, Build: 1}))
		}
		return s.Text, nil
	})
	slices.Sort(d.Watch)
	d.Watch = slices.Compact(d.Watch)
}

func (c *compiler) optionalRange(key, text string) *version.Range {
	if text == "" {
		return nil
	}
	return c.requiredRange(key, text)
}

func (c *compiler) requiredRange(key, text string) *version.Range {
	r, err := version.ParseRange(text)
	c.fail(key, err)
	return r
}

func (c *compiler) policy(config PolicyConfig) Policy {
	p := Policy{
		Supported:              c.optionalRange(".policy.supported", config.Supported),
		Deprecated:             c.optionalRange(".policy.deprecated", config.Deprecated),
		Default:                strings.TrimSpace(config.Default),
		RequiredAPIs:           parseEach(c, ".policy.requiredAPIs", config.RequiredAPIs, apis.ParseSetting),
		RequiredAPIsWorkerless: parseEach(c, ".policy.requiredAPIsWorkerless", config.RequiredAPIsWorkerless, apis.ParseSetting),
	}
	for i, blocked := range config.Blocked {
		versions := c.requiredRange(fmt.Sprintf(".policy.blocked[%d].versions", i), blocked.Versions)
		p.Blocked = append(p.Blocked, Block{versions, strings.Join(strings.Fields(blocked.Reason), " ")})
	}
	if config.Upgrades == nil {
		return p
	}
	p.Upgrades = &Upgrades{MaxMinorStep: *cmp.Or(config.Upgrades.MaxMinorStep, new(uint32(1))), AllowDowngrade: config.Upgrades.AllowDowngrade}
	for i, exception := range config.Upgrades.Exceptions {
		key := fmt.Sprintf(".policy.upgrades.exceptions[%d]", i)
		p.Upgrades.Exceptions = append(p.Upgrades.Exceptions, Exception{
			From:       c.requiredRange(key+".from", exception.From),
			To:         c.requiredRange(key+".to", exception.To),
			Kubernetes: c.optionalRange(key+".kubernetes", exception.Kubernetes),
		})
	}
	return p
}
