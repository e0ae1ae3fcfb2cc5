package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

func newConfig() *cobra.Command {
	validate := &cobra.Command{
		Use:     "validate [FILE]",
		Short:   "Check a configuration file and the files that it names, with no network",
		Example: "  tagprobe config validate tagprobe.yaml",
		Args:    cobra.MaximumNArgs(1),
	}
	s, out := setupFlags(validate), outputFlag(validate)
	validate.RunE = func(cmd *cobra.Command, args []string) error {
		if s.configFile = cmp.Or(append(args, s.configFile)...); s.configFile == "" {
			return errors.New("name the file, as in: tagprobe config validate tagprobe.yaml")
		}
		if _, err := s.open(cmd.Context()); err != nil {
			return err
		}
		return show(out, map[string]bool{"valid": true}, func(stdout, _ io.Writer) { fmt.Fprintln(stdout, s.configFile, "is valid") })
	}
	cmd := &cobra.Command{
		Use: "config", Short: "Work with the configuration file", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("config needs a command: validate") },
	}
	cmd.AddCommand(validate)
	return cmd
}
