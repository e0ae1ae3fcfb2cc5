package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tagprobe/tagprobe/resolver"
	"github.com/tagprobe/tagprobe/resolver/answer"
	"github.com/tagprobe/tagprobe/server/client"
)

func newCheck() *cobra.Command {
	var question answer.Question
	return query[answer.Question, *answer.Answer]{
		&question, question.Params(), (*resolver.Resolver).Check, (*client.Client).Check, printAnswer,
	}.command(&cobra.Command{
		Use:   "check VERSION | --image REFERENCE",
		Short: "Tell whether a version exists and may be used",
		Example: `  tagprobe check v1.25.90 --demo
  tagprobe check v1.33.4 --registry mirror.example.com/k8s --platform linux/arm64
  tagprobe check v1.33.4+rke2r1 --distribution rke2 --from v1.32.8+rke2r1
  tagprobe check --image registry.k8s.io/kube-proxy:v1.33.4 -o json`,
		Args: func(_ *cobra.Command, args []string) error {
			if question.Version = strings.Join(args, ""); len(args) > 1 {
				return errors.New("check takes one version")
			}
			return nil
		},
	})
}

func newResolve() *cobra.Command {
	var question answer.Question
	cmd := query[answer.Question, *answer.Answer]{
		&question, question.Params(), (*resolver.Resolver).Resolve, (*client.Client).Resolve, printResolved,
	}.command(&cobra.Command{
		Use:   "resolve MINOR | RANGE | latest | default",
		Short: "Print the newest complete, allowed version that matches",
		Example: `  tagprobe resolve 1.33 --demo
  tagprobe resolve '>=1.32 <1.34' --distribution k3s`,
		Args: func(_ *cobra.Command, args []string) error {
			question.Version = strings.Join(args, " ")
			return nil
		},
	})
	cmd.Flag("image").Hidden, cmd.Flag("exact").Hidden = true, true
	return cmd
}

func newVersions() *cobra.Command {
	var question answer.VersionsQuestion
	return query[answer.VersionsQuestion, *answer.Versions]{
		&question, question.Params(), (*resolver.Resolver).Versions, (*client.Client).Versions, printVersions,
	}.command(&cobra.Command{
		Use:     "versions",
		Short:   "List the versions that a registry has, newest first",
		Example: `  tagprobe versions --constraint '>=1.33' --demo`,
		Args:    cobra.NoArgs,
	})
}

func newPlan() *cobra.Command {
	var question answer.PlanQuestion
	return query[answer.PlanQuestion, *answer.Plan]{
		&question, question.Params(), (*resolver.Resolver).Plan, (*client.Client).Plan, printPlan,
	}.command(&cobra.Command{
		Use:     "plan --from VERSION --to VERSION",
		Short:   "Print the versions to install on the way from one to another",
		Example: `  tagprobe plan --from v1.30.4 --to 1.33 --demo`,
		Args:    cobra.NoArgs,
	})
}

// query is a command that puts one question, whose parameters are its flags.
type query[Q any, R interface{ Outcome() answer.Outcome }] struct {
	question *Q
	params   answer.Params
	local    func(*resolver.Resolver, context.Context, *Q) (R, error)
	remote   func(*client.Client, context.Context, Q) (R, error)
	print    func(stdout, stderr io.Writer, result R)
}

func (q query[Q, R]) command(cmd *cobra.Command) *cobra.Command {
	src, out := sourceFlags(cmd), outputFlag(cmd)
	for _, p := range q.params {
		switch {
		case p.Usage == "" || cmd.Flag(p.Name) != nil:
		case p.Text != nil:
			cmd.Flags().StringVar(p.Text, p.Name, "", p.Usage)
		case p.List != nil:
			cmd.Flags().StringSliceVar((*[]string)(p.List), p.Name, nil, p.Usage)
		default:
			cmd.Flags().BoolVar(p.Flag, p.Name, false, p.Usage)
		}
	}
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := q.ask(cmd, src)
		if err == nil {
			err = show(out, result, func(stdout, stderr io.Writer) { q.print(stdout, stderr, result) })
		}
		if err != nil {
			return err
		}
		return exitFor(result.Outcome())
	}
	return cmd
}

func (q query[Q, R]) ask(cmd *cobra.Command, src *source) (result R, err error) {
	src.distribution = cmd.Flag("distribution").Value.String()
	service, own, err := src.connect(cmd)
	if err != nil {
		return result, err
	}
	if own != nil {
		return q.local(own.Resolver, cmd.Context(), q.question)
	}
	for _, p := range q.params {
		if p.Name == "registry" { // how to connect is for the service to say
			*p.Text = strings.TrimPrefix(strings.TrimPrefix(src.registry, "http://"), "https://")
		}
	}
	result, err = q.remote(service, cmd.Context(), *q.question)
	return result, serviceError(err)
}
