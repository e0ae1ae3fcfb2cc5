package reload_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tagprobe/tagprobe/server/reload"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		path := filepath.Join(dir, "link")
		swap := func(text string) { // as the kubelet updates a ConfigMap
			target := filepath.Join(dir, "data-"+text)
			must(t, errors.Join(os.WriteFile(target, []byte(text), 0o600), os.Symlink(target, path+".new"), os.Rename(path+".new", path)))
		}
		swap("one")
		var builds atomic.Int32
		value, err := reload.Load(func(contents [][]byte) (*string, error) {
			if builds.Add(1); string(contents[0]) == "bad" {
				return nil, errors.New("it is bad")
			}
			return new(string(contents[0])), nil
		}, path)
		must(t, err)
		var ok atomic.Bool
		core, logs := observer.New(zap.ErrorLevel)
		signals := make(chan os.Signal)
		go reload.Watch(t.Context(), map[string]reload.Refresher{"test": value}, signals, zap.New(core), ok.Store)
		expect := func(after time.Duration, want string, wantOK bool) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			if got := *value.Get(); got != want || ok.Load() != wantOK {
				t.Fatalf("got %q, %t; want %q, %t", got, ok.Load(), want, wantOK)
			}
		}

		if expect(time.Minute, "one", true); builds.Load() != 1 {
			t.Errorf("an unchanged file was built %d times", builds.Load())
		}
		swap("t") // half written
		expect(500*time.Millisecond, "one", true)
		swap("")
		expect(time.Minute, "one", false)
		logs.TakeAll()
		swap("two")
		expect(time.Second, "two", true)
		swap("bad")
		if expect(time.Minute, "two", false); logs.Len() != 1 {
			t.Errorf("one failure gave %d log lines", logs.Len())
		}
		swap("two")
		expect(time.Second, "two", true)
		must(t, os.Remove(path))
		expect(time.Second, "two", false)
		swap("three")
		signals <- syscall.SIGHUP
		expect(0, "three", true)
	})
}

func TestAPipeIsReadOnce(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	_, err = writer.WriteString("text")
	must(t, errors.Join(err, writer.Close()))
	value, err := reload.Load(func(contents [][]byte) (*string, error) { return new(string(contents[0])), nil }, fmt.Sprint("/dev/fd/", reader.Fd()))
	must(t, err)
	if _, err := value.Refresh(true); err != nil || *value.Get() != "text" {
		t.Errorf("got %q, %v", *value.Get(), err)
	}
}

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, saved := range []string{"hi", "\xEF\xBB\xBFhi", "\xFF\xFEh\x00i\x00"} {
		must(t, os.WriteFile(path, []byte(saved), 0o600))
		if got, err := reload.ReadFile(path); string(got) != "hi" {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
	must(t, os.WriteFile(path, make([]byte, reload.MaxFileBytes+1), 0o600))
	if _, err := reload.ReadFile(path); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("got %v, want the limit named", err)
	}
}
