package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
)

// SetGCPercent sets the garbage collection target, unless the user has set GOGC.
func SetGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// SetInitialGCPercent is SetGCPercent until the first collection only. A short
// run then never collects, and a long run uses the default amount of memory.
func SetInitialGCPercent(percent int) {
	SetGCPercent(percent)
	const defaultPercent = 100
	runtime.AddCleanup(new([16]byte), SetGCPercent, defaultPercent)
}

// SetHeapHeadroom first collects at 24 MiB, and then whenever the heap has grown by 8 MiB
// or by half, whichever is more, unless the user has set GOGC. A short run then never
// collects, and a long one stays near its live size.
func SetHeapHeadroom() {
	const headroomBytes, minPercent, maxPercent, initialPercent = 8 << 20, 50, 200, 600 // of a minimum of 4 MiB
	var adjust func(percent uint64)
	adjust = func(percent uint64) {
		SetGCPercent(int(percent))
		runtime.AddCleanup(new([16]byte), func(live []metrics.Sample) {
			metrics.Read(live)
			adjust(min(max(100*headroomBytes/(1+live[0].Value.Uint64()), minPercent), maxPercent))
		}, []metrics.Sample{{Name: "/gc/heap/live:bytes"}})
	}
	adjust(initialPercent)
}

// NewSignalContext returns the context of a long-running verb. SIGINT or SIGTERM
// cancels it, and a second signal terminates the process. It also intercepts
// SIGPIPE, so that a closed stdout does not abort requests in progress.
func NewSignalContext(parent context.Context) context.Context {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx
}
