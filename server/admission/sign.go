package admission

import (
	"regexp"
	"slices"
	"strings"
)

// sign is a field that, when filled, shows that nodes pull nothing, or do not pull
// from where we would ask.
type sign struct {
	path string
	// test, if set, must accept the field's JSON.
	test    func(json string) bool
	meaning string
}

// The meanings of signs. Each continues the path of its field.
const (
	notPulled  = "shows that nodes do not pull it"
	ownMirrors = "declares its own mirrors"
	overridden = "may override the images"
)

// The tests of signs.
var (
	isNever         = matches(`^"Never"$`)
	isNone          = matches(`^"none"$`)
	importsImages   = matches(`images? import|(?:docker|nerdctl|podman)(?: [^;|&]*)? load`)
	setsMirrors     = matches(`containerd/certs\.d|registry\.mirrors|registries\.(?:conf|yaml)`)
	setsImage       = matches(`image\b`)
	isKubeadmPatch  = matches(`"path":\s*"[^"]*/kube-(?:apiserver|controller-manager|scheduler)[^"/]*\.(?:json|yaml)"`)
	setsTalosImage  = matches(`(?:kubelet|apiServer|controllerManager|scheduler|proxy)\b.*image\b`)
	setsTalosMirror = matches(`mirrors|RegistryMirror|imageCache`)
	namesRegistry   = matches(`"name":\s*"(?i:[a-z]*(?:imageRepository|registry|airGap)[a-z]*)",\s*"value":\s*(?:"[^"]|true|\{\s*")`)
)

func matches(pattern string) func(string) bool { return regexp.MustCompile(pattern).MatchString }

func patchesImage(file string) bool {
	return isKubeadmPatch(file) && (setsImage(file) || strings.Contains(file, `"contentFrom"`))
}

// clue is a filled field that may be a sign. Files and scripts are long, so it is
// tested only if the outcome matters.
type clue struct {
	*sign
	at field
}

func findClues(o *Object, signs []sign) (clues []clue) {
	for i := range signs {
		o.each(signs[i].path, func(at, _ field) {
			if at.filled() {
				clues = append(clues, clue{&signs[i], at})
			}
		})
	}
	return clues
}

// excuse says why a missing image may do no harm, if so.
func (c *claim) excuse() string {
	i := slices.IndexFunc(c.clues, func(found clue) bool { return found.test == nil || found.test(found.at.json) })
	if i < 0 {
		return c.doubt
	}
	return c.clues[i].at.path + " " + c.clues[i].meaning
}

// sameExcuse reports whether both claims have an excuse, or neither.
func (c *claim) sameExcuse(other *claim) bool {
	return c.doubt == other.doubt && slices.Equal(c.clues, other.clues) || (c.excuse() == "") == (other.excuse() == "")
}
