package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/tagprobe/tagprobe/cmd/tagprobe/internal/demo"
	"github.com/tagprobe/tagprobe/cmd/tagprobe/internal/lint"
)

func newLint() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [--base DIR] [FILE | DIR | -]...",
		Short: "Run the admission checks on manifests",
		Long: `Run the admission checks on manifests in YAML or JSON: files, folders or standard
input. Objects of other kinds are skipped.

Exit status: 0 all pass, 1 some object would be denied, 2 some file cannot be
read, 3 some verdict is unknown.`,
		Example: `  tagprobe lint clusters/
  kustomize build . | tagprobe lint
  git worktree add /tmp/main main && tagprobe lint --base /tmp/main/clusters clusters/`,
	}
	src, out := sourceFlags(cmd), outputFlag(cmd)
	base := cmd.Flags().String("base", "", "judge each object as an update of the one of its name under this `path`")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		report, err := runLint(cmd, src, paths, *base)
		if err == nil {
			err = show(out, report, func(stdout, stderr io.Writer) { printReport(stdout, stderr, report) })
		}
		switch {
		case err != nil:
			return err
		case report.Unreadable > 0:
			return exitUsage
		case report.Denied > 0:
			return exitRefused
		case report.Unknown > 0:
			return exitUnknown
		}
		return nil
	}
	return cmd
}

func runLint(cmd *cobra.Command, src *source, paths []string, base string) (*lint.Report, error) {
	if len(paths) == 0 {
		if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			return nil, errors.New("name a file or a folder, or pipe manifests in")
		}
		paths = []string{lint.Stdin}
	}
	if _, err := os.Stat(base); err != nil && base != "" {
		return nil, fmt.Errorf("--base: %w", err)
	}
	service, own, err := src.connect(cmd)
	if err != nil {
		return nil, err
	}
	linter := lint.Linter{Judge: lint.Remote{Client: service}, Stdin: cmd.InOrStdin()}
	if own != nil {
		linter.Judge = lint.Local{Reviewer: own.Reviewer}
	}
	report, err := linter.Run(cmd.Context(), paths, base)
	return report, serviceError(err)
}

func printReport(stdout, stderr io.Writer, report *lint.Report) {
	sample := false
	for _, f := range report.Findings {
		if f.Message == demo.Notice {
			sample = true
			continue
		}
		line := fmt.Sprintf("%s:%d: %s: %s %q: %s: %s", f.File, f.Line, f.Severity, f.Kind, f.Name, f.Field, f.Message)
		if f.Severity == lint.Unreadable {
			line = fmt.Sprintf("%s: %s: %s", f.File, f.Severity, f.Message)
		}
		if strings.ContainsFunc(line, unicode.IsControl) { // a file's name is not to drive the terminal
			line = strconv.Quote(line)
		}
		fmt.Fprintln(stdout, line)
	}
	if sample {
		printWarnings(stderr, []string{demo.Notice}, "")
	}
	fmt.Fprintf(stderr, "%d checked, %d denied, %d unknown, %d unreadable\n", report.Checked, report.Denied, report.Unknown, report.Unreadable)
}
