//go:build linux

package cluster

import (
	"debug/elf"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestImage(t *testing.T) {
	t.Parallel()
	for architecture, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		t.Run(architecture, func(t *testing.T) {
			b := newBuildah(t)
			image := b.buildTagprobe(t, architecture)
			got := b.run(t, "inspect", "--type=image", "--format={{.OCIv1.OS}}/{{.OCIv1.Architecture}} {{.OCIv1.Config.User}}", image)
			if want := "linux/" + architecture + " 65532:65532"; got != want {
				t.Errorf("got the platform and user %q, want %q", got, want)
			}

			root := b.run(t, "mount", b.run(t, "from", "--pull-never", "--arch", architecture, image))
			if got, want := filesIn(t, root), []string{"LICENSE", rootsFile[1:], "tagprobe"}; !slices.Equal(got, want) {
				t.Errorf("got the files %q, want %q", got, want)
			}
			binary, err := elf.Open(root + "/tagprobe")
			must(t, err)
			defer binary.Close()
			if binary.Machine != machine {
				t.Errorf("got a binary for %s, want %s", binary.Machine, machine)
			}
			if binary.Section(".interp") != nil {
				t.Error("the binary is not static")
			}
			if !strings.Contains(read(t, root+"/tagprobe"), imageVersion) {
				t.Errorf("the binary lacks the version %s", imageVersion)
			}
		})
	}
}

func filesIn(t *testing.T, root string) (files []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}
