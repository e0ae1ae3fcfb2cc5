package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the linker, with -X main.version=v1.2.3.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return cmp.Or(version, info.Main.Version)
	}
	return cmp.Or(version, "devel")
}

func newVersion() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print tagprobe's own version", Args: cobra.NoArgs}
	out := outputFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		build := struct {
			Version  string `json:"version"`
			Go       string `json:"go"`
			Platform string `json:"platform"`
		}{buildVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
		return show(out, build, func(stdout, _ io.Writer) { fmt.Fprintln(stdout, "tagprobe", build.Version, build.Go, build.Platform) })
	}
	return cmd
}
