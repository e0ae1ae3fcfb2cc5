package registry

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

var platformGrammar = regexp.MustCompile(`^[a-z0-9]+/[a-z0-9_-]+(?:/[a-z0-9.]+)?$`)

const maxPlatformLength = 64

// aliases are the other names by which containerd knows architectures.
var aliases = map[string]string{"x86_64": "amd64", "x86-64": "amd64", "aarch64": "arm64", "i386": "386", "armhf": "arm"}

// impliedVariants are what an architecture means when it is written alone.
var impliedVariants = map[string]string{"amd64": "v1", "arm64": "v8", "arm": "v7"}

// Platform is an operating system and a processor. The zero value is that of an
// index entry which names none, and which nodes of every platform would try.
type Platform struct{ os, architecture, variant string }

// ParsePlatform reads "os/architecture" or "os/architecture/variant".
func ParsePlatform(text string) (Platform, error) {
	clean := strings.ToLower(strings.TrimSpace(text))
	if len(clean) > maxPlatformLength || !platformGrammar.MatchString(clean) {
		return Platform{}, fmt.Errorf("%.64q is not a platform; write os/architecture, such as linux/arm64", text)
	}
	parts := append(strings.Split(clean, "/"), "")
	return (&ociPlatform{parts[0], parts[1], parts[2]}).normalized(), nil
}

// Runs reports whether a node of platform p would use an image built for other.
// A processor runs the earlier variants of its architecture too.
func (p Platform) Runs(other Platform) bool {
	return other == Platform{} || p.os == other.os && p.architecture == other.architecture && other.variant <= p.variant
}

func (p Platform) String() string {
	if p.variant == impliedVariants[p.architecture] {
		return p.os + "/" + p.architecture
	}
	return p.os + "/" + p.architecture + "/" + p.variant
}

// ociPlatform is a platform as an index or an image configuration writes it.
type ociPlatform struct{ OS, Architecture, Variant string }

func (o *ociPlatform) normalized() Platform {
	if o == nil || o.Architecture == "" {
		return Platform{}
	}
	clean := func(part string) string { return strings.ToLower(fmt.Sprintf("%.*s", maxPlatformLength, part)) }
	architecture, variant := clean(o.Architecture), clean(o.Variant)
	architecture = cmp.Or(aliases[architecture], architecture)
	if variant != "" && '0' <= variant[0] && variant[0] <= '9' {
		variant = "v" + variant
	}
	variant = strings.TrimSuffix(variant, ".0")
	return Platform{cmp.Or(clean(o.OS), "linux"), architecture, cmp.Or(variant, impliedVariants[architecture])}
}
