package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// output is where a command's result goes, and in what form.
type output struct {
	cmd    *cobra.Command
	format *choice
}

func outputFlag(cmd *cobra.Command) output {
	return output{cmd, choiceFlag(cmd, "output", "o", "form of the output", "text", "json")}
}

// show writes a result as JSON, or has text write it.
func show[T any](out output, result T, text func(stdout, stderr io.Writer)) error {
	stdout := bufio.NewWriter(out.cmd.OutOrStdout())
	if out.format.String() == "text" {
		var notes strings.Builder // they follow the result, where they are seen
		text(stdout, &notes)
		defer out.cmd.PrintErr(notes.String())
		return stdout.Flush()
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	return stdout.Flush()
}

var outcomeWords = map[answer.Outcome]string{
	answer.OK: "exists", answer.NotFound: "missing", answer.Refused: "refused", answer.Undecided: "unknown",
}

func printAnswer(stdout, stderr io.Writer, a *answer.Answer) {
	fmt.Fprintf(stdout, "%s: %s\n", outcomeWords[a.Outcome()], a.Message)
	if slices.ContainsFunc(a.Images, func(i answer.Image) bool { return i.Verdict != a.Verdict }) {
		table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
		for _, image := range a.Images {
			fmt.Fprintf(table, "  %s\t%s\n", image.Verdict, image.Reference)
		}
		_ = table.Flush() // the caller's own flush reports a failure
	}
	if len(a.Suggestions) > 0 {
		fmt.Fprintln(stdout, "try:", strings.Join(a.Suggestions, ", "))
	}
	printWarnings(stderr, a.Warnings, a.Message)
}

// printWarnings leaves out what the message has said.
func printWarnings(stderr io.Writer, warnings []string, message string) {
	for _, warning := range warnings {
		if !strings.Contains(message, warning) {
			fmt.Fprintln(stderr, "warning:", warning)
		}
	}
}

// printResolved keeps standard output to the version alone, for use in scripts.
func printResolved(stdout, stderr io.Writer, a *answer.Answer) {
	if a.Outcome() != answer.OK {
		printAnswer(stderr, stderr, a)
		return
	}
	fmt.Fprintln(stdout, a.Version)
	printWarnings(stderr, a.Warnings, "")
}

func printVersions(stdout, stderr io.Writer, v *answer.Versions) {
	if len(v.Versions) == 0 {
		fmt.Fprintln(stderr, v.Message)
	} else {
		fmt.Fprint(stdout, v.Text())
	}
	printWarnings(stderr, v.Warnings, v.Message)
}

func printPlan(stdout, stderr io.Writer, p *answer.Plan) {
	if len(p.Steps) == 0 {
		fmt.Fprintln(stderr, p.Message)
	}
	for _, step := range p.Steps {
		fmt.Fprintln(stdout, step)
	}
	printWarnings(stderr, p.Warnings, p.Message)
}
