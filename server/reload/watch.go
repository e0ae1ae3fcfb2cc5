package reload

import (
	"context"
	"os"
	"time"

	"go.uber.org/zap"
)

// interval is how often files are read. A change takes two reads to count.
const interval = 500 * time.Millisecond

// Refresher is a [Value] of any type.
type Refresher interface {
	Refresh(force bool) (changed bool, err error)
}

// Watch refreshes the named values until ctx ends, by force on each signal. After
// each round it tells report whether all files were good.
func Watch(ctx context.Context, values map[string]Refresher, signals <-chan os.Signal, log *zap.Logger, report func(ok bool)) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	failures := map[string]string{}
	for {
		force := false
		select {
		case <-ticker.C:
		case <-signals:
			force = true
		case <-ctx.Done():
			return
		}
		for name, value := range values {
			changed, err := value.Refresh(force)
			switch {
			case err == nil && (changed || failures[name] != ""):
				log.Info("reloaded", zap.String("file", name))
				delete(failures, name)
			case err != nil && (force || failures[name] != err.Error()):
				log.Error("reload failed; the last good version stays in use", zap.String("file", name), zap.Error(err))
				failures[name] = err.Error()
			}
		}
		report(len(failures) == 0)
	}
}
