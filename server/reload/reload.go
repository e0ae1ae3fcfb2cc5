// Package reload keeps a value in step with the files that it is made from. It
// compares contents, so it sees a rewrite, a rename and a symlink swap alike.
package reload

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the size of the largest file, and that of the largest ConfigMap.
const MaxFileBytes = 1 << 20

// Value holds the last good value. Get is safe for concurrent use, and one
// goroutine at a time may call Refresh.
type Value[T any] struct {
	paths   []string
	build   func(contents [][]byte) (*T, error)
	current atomic.Pointer[T]
	// built is what the current value was made from, and seen what was last read.
	built, seen [][]byte
	err         error
}

// Load builds a value from the text of each path. An empty path has no text.
func Load[T any](build func(contents [][]byte) (*T, error), paths ...string) (*Value[T], error) {
	v := &Value[T]{paths: paths, build: build}
	_, err := v.Refresh(true)
	return v, err
}

// Get returns the last good value.
func (v *Value[T]) Get() *T { return v.current.Load() }

// Refresh builds the value anew if its files have changed, and returns an error
// for as long as they are bad. Unless forced, it acts only on what it has read
// twice running, because a file that is half written can be valid too.
func (v *Value[T]) Refresh(force bool) (changed bool, err error) {
	contents := make([][]byte, len(v.paths))
	for i, path := range v.paths {
		if contents[i], err = v.read(i, path); err != nil {
			return false, err
		}
	}
	settled := slices.EqualFunc(contents, v.seen, bytes.Equal)
	v.seen = contents
	switch {
	case force:
	case !settled:
		return false, v.err
	case v.err == nil && slices.EqualFunc(contents, v.built, bytes.Equal):
		return false, nil
	}
	var next *T
	if next, v.err = v.build(contents); v.err != nil {
		return false, v.err
	}
	v.current.Store(next)
	v.built = contents
	return true, nil
}

// read keeps a file from seeming to be empty, which can be valid too: a pipe has
// its text only once, and "command > file" leaves none while the command runs.
func (v *Value[T]) read(i int, path string) ([]byte, error) {
	if v.built == nil {
		return ReadFile(path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return v.built[i], nil
	}
	text, err := ReadFile(path)
	if err == nil && len(text) == 0 && len(v.built[i]) > 0 {
		err = fmt.Errorf("%s has become empty", path)
	}
	return text, err
}

// ReadFile returns a file's text in UTF-8, without a byte order mark. An empty
// path has no text.
func ReadFile(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxFileBytes+1))
	if len(text) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, MaxFileBytes>>20)
	}
	return text, err
}
