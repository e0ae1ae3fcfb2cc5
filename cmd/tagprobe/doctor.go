package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
)

func newDoctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [REPOSITORY...]",
		Short: "Try each configured registry step by step, and say what to fix",
		Long: `Doctor tries DNS, TLS, the login, the tag list and a manifest at each configured
registry. Then it asks for an invented version, which must come back missing: a
set-up that can only say unknown protects nothing.

With repositories or --distribution it examines only those.

Exit status: 0 healthy, 1 a step failed, 2 usage or configuration.`,
		Example: `  tagprobe doctor --demo
  tagprobe doctor --config tagprobe.yaml
  tagprobe doctor --distribution rke2 --registry mirror.example.com/hub
  tagprobe doctor --config tagprobe.yaml mirror.example.com/team/app -o json`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	s, out := setupFlags(cmd), outputFlag(cmd)
	distributions := cmd.Flags().StringSlice("distribution", nil, "examine only this distribution; repeats")
	cmd.RunE = func(cmd *cobra.Command, repositories []string) error {
		if len(*distributions) > 1 && s.registry != "" {
			return errors.New("--registry is for one distribution; give --distribution once")
		}
		if s.timeout = oneShotTimeout; len(*distributions) == 1 {
			s.distribution = (*distributions)[0]
		}
		b, err := s.open(cmd.Context())
		if err != nil {
			return err
		}
		diagnosis, err := b.Resolver.Diagnose(cmd.Context(), resolver.Examination{Distributions: *distributions, Repositories: repositories})
		if err == nil {
			err = show(out, diagnosis, func(stdout, stderr io.Writer) { printDiagnosis(stdout, stderr, diagnosis) })
		}
		if err == nil && !diagnosis.Healthy {
			return exitRefused
		}
		return err
	}
	return cmd
}

func printDiagnosis(stdout, stderr io.Writer, d *answer.Diagnosis) {
	for _, section := range d.Sections {
		fmt.Fprintln(stdout, section.Subject)
		lastFix := ""
		for _, step := range section.Steps {
			fmt.Fprintf(stdout, "  %-7s  %-8s %5.0f ms  %s\n", step.Result, step.Name, step.Seconds/time.Millisecond.Seconds(), step.Detail)
			if step.Fix != "" && step.Fix != lastFix {
				fmt.Fprintf(stdout, "%30s%s\n", "fix: ", step.Fix)
				lastFix = step.Fix
			}
		}
	}
	if d.Healthy {
		fmt.Fprintln(stdout, "healthy")
	} else {
		fmt.Fprintln(stdout, "not healthy")
	}
	printWarnings(stderr, d.Warnings, "")
}
