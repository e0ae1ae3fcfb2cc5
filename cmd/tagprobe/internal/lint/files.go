package lint

import (
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagprobe/tagprobe/server/admission/manifest"
)

// maxFileBytes holds 100,000 usual manifests. A document in it takes about 40
// times its size in memory while it is read.
const maxFileBytes = 64 << 20

// Stdin is the path that stands for standard input.
const Stdin = "-"

var extensions = []string{".yaml", ".yml", ".json"}

// entry is an object in a file, or what kept the file from being read.
type entry struct {
	*manifest.Document
	file string
	err  error
}

// entries yields what some files and folders hold, in order.
func (l *Linter) entries(paths []string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for _, root := range paths {
			for file, err := range files(root) {
				var text []byte
				if err == nil {
					text, err = l.read(file)
				}
				if err != nil && !yield(entry{file: file, err: err}) {
					return
				}
				for document, err := range manifest.Read(text) {
					if (err != nil || l.Checks(document.APIVersion, document.Kind)) && !yield(entry{document, file, err}) {
						return
					}
				}
			}
		}
	}
}

// files yields root if it is a file, and else the manifests under it that are not
// in a hidden folder.
func files(root string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if info, err := os.Stat(root); root == Stdin || err != nil || !info.IsDir() {
			yield(root, nil)
			return
		}
		_ = fs.WalkDir(os.DirFS(root), ".", func(path string, found fs.DirEntry, err error) error { // each error is yielded
			switch {
			case err == nil && found.IsDir() && path != "." && strings.HasPrefix(found.Name(), "."):
				return fs.SkipDir
			case err == nil && (found.IsDir() || !slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))):
			case !yield(filepath.Join(root, path), err):
				return fs.SkipAll
			}
			return nil
		})
	}
}

func (l *Linter) read(path string) ([]byte, error) {
	source := l.Stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	text, err := io.ReadAll(io.LimitReader(source, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB; split it", maxFileBytes>>20)
	}
	return text, err
}
