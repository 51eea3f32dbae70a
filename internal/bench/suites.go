package main

import (
	"gitnova/internal/bench/bus"
	"gitnova/internal/bench/check"
	"gitnova/internal/bench/claims"
	"gitnova/internal/bench/fuse"
	"gitnova/internal/bench/govern"
	"gitnova/internal/bench/harness"
	"gitnova/internal/bench/memory"
	"gitnova/internal/bench/project"
	"gitnova/internal/bench/remote"
	"gitnova/internal/bench/selftalk"
	"gitnova/internal/bench/witness"
)

var suites = map[string]func(*harness.Bench) error{
	"bus":          bus.Suite,
	"check":        check.Suite,
	"claims":       claims.Suite,
	"fuse":         fuse.Suite,
	"govern":       govern.Suite,
	"memory":       memory.Suite,
	"project":      project.Suite,
	"remote":       remote.Suite,
	"selftalk":     selftalk.Suite,
	"witness":      witness.Suite,
	"bus-archive":  bus.Archive,
	"bus-extremes": bus.Extremes,
	"bus-survey":   project.Survey,
	"bus-triage":   bus.Triage,
	"bus-web":      bus.Web,
}
