package apis

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const (
	// maxSettingLength is above a 253-byte group with a version and a resource.
	maxSettingLength = 512

	coreVersion = "/v1"
	allAPIs     = "api/all"
	legacyAPIs  = "api/legacy" // kube-apiserver drops this key unread.
)

// Setting is one entry of kube-apiserver's --runtime-config flag. Settings are
// comparable. Only [ParseSetting] makes a valid one.
type Setting struct {
	key, value string // As written. The value may be empty, which means true.

	groupVersion string // Or a wildcard, such as api/beta. The core group's name is empty.
	resource     string
	enabled      bool
}

// ParseSetting reads "group/version[/resource][=true|false]", where the core
// group is "v1" and the value is any that [strconv.ParseBool] takes. It keeps
// letter case, as kube-apiserver does.
func ParseSetting(text string) (Setting, error) {
	if len(text) > maxSettingLength {
		return Setting{}, fmt.Errorf("an API setting is at most %d bytes long, and this one has %d", maxSettingLength, len(text))
	}
	key, value, _ := strings.Cut(text, "=")
	s := Setting{key: strings.TrimSpace(key), value: strings.TrimSpace(value), enabled: true}
	if err := s.read(); err != nil {
		return Setting{}, fmt.Errorf("API setting %q: %w", strings.TrimSpace(text), err)
	}
	return s, nil
}

func (s *Setting) read() (err error) {
	if strings.Contains(s.key+s.value, ",") {
		return errors.New("give one entry at a time, without commas")
	}
	if strings.ContainsFunc(s.key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return errors.New("an API's name has no spaces, control characters or letters outside ASCII")
	}
	if s.value != "" {
		if s.enabled, err = strconv.ParseBool(s.value); err != nil {
			return errors.New("the value must be true or false")
		}
	}
	parts := strings.Split(s.key, "/")
	switch {
	case isCoreAlias(s.key):
		s.groupVersion = coreVersion
	case len(parts) == 2 && parts[1] != "":
		s.groupVersion = s.key
	case len(parts) == 3 && parts[1] != "" && parts[2] != "":
		s.groupVersion, s.resource = parts[0]+"/"+parts[1], parts[2]
	default:
		return errors.New("write group/version or group/version/resource, such as apps/v1")
	}
	return nil
}

// String returns the entry as it would stand in the flag.
func (s Setting) String() string {
	if s.value == "" {
		return s.key
	}
	return s.key + "=" + s.value
}

// isCoreAlias reports whether kube-apiserver rewrites a key to "/v1", which it
// does even when a resource follows.
func isCoreAlias(key string) bool {
	return strings.HasPrefix(strings.TrimPrefix(key, "api/")+"/", "v1/")
}

// droppedResource returns the resource that a core alias names in vain.
func (s Setting) droppedResource() string {
	if !isCoreAlias(s.key) {
		return ""
	}
	_, resource, _ := strings.Cut(strings.TrimPrefix(s.key, "api/"), "/")
	return resource
}

func (s Setting) isWildcard() bool {
	switch s.key {
	case allAPIs, "api/ga", "api/beta", "api/alpha":
		return true
	}
	return false
}

// wildcardFor returns the narrower of the two wildcards that cover a group version.
func wildcardFor(groupVersion string) string {
	_, version, _ := strings.Cut(groupVersion, "/")
	switch {
	case strings.Contains(version, "alpha"):
		return "api/alpha"
	case strings.Contains(version, "beta"):
		return "api/beta"
	default:
		return "api/ga"
	}
}
