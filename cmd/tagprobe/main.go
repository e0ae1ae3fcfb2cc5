// Command tagprobe asks an image registry whether a Kubernetes version exists
// there, once from the command line or as a service.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/tagprobe/tagprobe/resolver/answer"
)

// exitStatus ends the program with no more words: the command has said why.
type exitStatus int

// The exit statuses besides zero.
const (
	exitRefused exitStatus = 1
	exitUsage   exitStatus = 2
	exitUnknown exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// exitFor returns the end of a command that got an answer.
func exitFor(outcome answer.Outcome) error {
	switch outcome {
	case answer.OK:
		return nil
	case answer.Undecided:
		return exitUnknown
	default:
		return exitRefused
	}
}

// failure is an error that is not the user's, with the status to exit with.
type failure struct {
	error
	status exitStatus
}

func main() {
	err := newRoot().ExecuteContext(context.Background())
	if err == nil {
		return
	}
	status, said := errors.AsType[exitStatus](err)
	if !said {
		fmt.Fprintln(os.Stderr, "tagprobe:", err)
		status = exitUsage
	}
	if failed, ok := errors.AsType[failure](err); ok {
		status = failed.status
	}
	os.Exit(int(status))
}
