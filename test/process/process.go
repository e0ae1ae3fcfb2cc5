// Package process runs a program in the background for the length of a test.
package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	// patience is far above what a start or a stop needs, for busy machines.
	patience     = time.Minute
	pollInterval = 5 * time.Millisecond
	shownLog     = 4 << 10
)

// Process is a started program. It is safe for concurrent use.
type Process struct {
	cmd    *exec.Cmd
	log    buffer
	exited chan struct{}
	err    error // Set before exited is closed.
}

// Start runs cmd and collects its output. The test's end kills it, and shows the
// end of its output if the test failed.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.log, &p.log, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.exited)
		p.err = cmd.Wait()
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("the output of %s ends:\n%s", p.name(), p.tail())
		}
	})
	return p
}

// WaitUntil polls ready. It fails if the program exits first or takes a minute.
func (p *Process) WaitUntil(ready func() bool) error {
	deadline := time.After(patience)
	for !ready() {
		select {
		case <-p.exited:
			return fmt.Errorf("%s ended early, with %s:\n%s", p.name(), p.cmd.ProcessState, p.tail())
		case <-deadline:
			return fmt.Errorf("%s was not ready within %s", p.name(), patience)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// Memory returns the resident bytes now and at their peak. It needs Linux.
func (p *Process) Memory() (resident, peak int64, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		return 0, 0, err
	}
	_, figures, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscanf(figures, "%d kB\nVmRSS: %d kB", &peak, &resident)
	return resident << 10, peak << 10, err
}

// Signal sends a signal.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Stop sends SIGTERM and waits. It returns nil if the exit status is 0, also when
// it is called again.
func (p *Process) Stop() error {
	if err := p.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	select {
	case <-p.exited:
		return p.err
	case <-time.After(patience):
		return fmt.Errorf("%s still runs %s after SIGTERM", p.name(), patience)
	}
}

// Kill ends the program at once, if it still runs.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only when the program has ended.
	<-p.exited
}

// Log returns standard output and standard error so far.
func (p *Process) Log() string { return p.log.String() }

func (p *Process) name() string { return filepath.Base(p.cmd.Path) }

func (p *Process) tail() string {
	log := p.Log()
	return log[max(0, len(log)-shownLog):]
}

type buffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(data)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}
