package lint

import (
	"path/filepath"
	"slices"
	"strings"
)

// identity is equal for an object and its earlier self.
type identity struct{ group, kind, namespace, name string }

func (e *entry) identity() identity {
	return identity{e.APIVersion[:max(0, strings.LastIndexByte(e.APIVersion, '/'))], e.Kind, e.Namespace, e.Name}
}

type earlier struct {
	file string
	json []byte
}

// base holds objects as they were before a change.
type base map[identity][]earlier

// readBase passes over what it cannot read: the change may be what repairs it.
func (l *Linter) readBase(path string) base {
	b := base{}
	for e := range l.entries([]string{path}) {
		if e.err != nil {
			continue
		}
		if object, err := e.JSON(); err == nil {
			b[e.identity()] = append(b[e.identity()], earlier{e.file, object})
		}
	}
	return b
}

// find returns an object's earlier self, or nil. Where the folders of several
// environments have an object of that name, it takes the likest path.
func (b base) find(e *entry) []byte {
	candidates := b[e.identity()]
	if len(candidates) == 0 {
		return nil
	}
	file, _ := filepath.Abs(e.file) // it is empty on failure, and then any will do
	return slices.MaxFunc(candidates, func(x, y earlier) int { return sharedEnd(x.file, file) - sharedEnd(y.file, file) }).json
}

func sharedEnd(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[len(a)-1-length] == b[len(b)-1-length] {
		length++
	}
	return length
}
