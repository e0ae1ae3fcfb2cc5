package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "tagprobe",
		Short: "Ask an image registry whether a Kubernetes version exists there",
		Long: `tagprobe asks an image registry whether a Kubernetes version exists there, and
lets admission refuse one that does not.

Each flag has a variable: --token-file is TAGPROBE_TOKEN_FILE.

Exit status: 0 exists and allowed, 1 missing or refused, 2 usage or
configuration, 3 unknown.`,
		Example: `  tagprobe check v1.25.90 --demo
  tagprobe serve --registry mirror.example.com/k8s`,
		Version:           buildVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return readVariables(cmd.Flags()) },
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newServe(), newCheck(), newVersions(), newResolve(), newPlan(), newLint(), newDoctor(), newConfig(), newVersion())
	return root
}

// readVariables fills the flags that were not given from the environment. It
// leaves them unmarked, so that Changed still means "on the command line".
func readVariables(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "TAGPROBE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		value, set := os.LookupEnv(name)
		if value = strings.TrimSpace(value); !set || flag.Changed || value == "" && flag.Value.Type() != "string" {
			return
		}
		if err := flag.Value.Set(value); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
		}
	})
	return errors.Join(errs...)
}

// choice is a flag that takes one of a few words, the first by default.
type choice struct {
	words  []string
	chosen int
}

func (c *choice) String() string { return c.words[c.chosen] }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(text string) error {
	for i, word := range c.words {
		if strings.EqualFold(word, strings.TrimSpace(text)) {
			c.chosen = i
			return nil
		}
	}
	return errors.New("write " + strings.Join(c.words, " or "))
}

func choiceFlag(cmd *cobra.Command, name, shorthand, usage string, words ...string) *choice {
	c := &choice{words: words}
	cmd.Flags().VarP(c, name, shorthand, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return c
}
