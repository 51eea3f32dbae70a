// Package fuse reads and writes the box: a JSON file that records which input
// sources (surfaces) an agent must not read. An invalid box is an error, never clear.
package fuse

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"gitnova/internal/jsonutil"
)

const maxPreallocatedFuses = 100_000

// A Fuse records a lockdown or a quarantine. At is informational: fuses never expire.
type Fuse struct {
	At     string `json:"at,case:ignore"`
	Reason string `json:"reason,case:ignore"`
	// OtherReasons lists the other occasions on which this fuse was blown.
	OtherReasons []Fuse                    `json:"other_reasons,omitempty"`
	Unknown      map[string]jsontext.Value `json:",embed"`
}

// A Box is the content of the file. A nil Lockdown is clear.
type Box struct {
	Lockdown   *Fuse                     `json:"lockdown,case:ignore"`
	Quarantine map[string]Fuse           `json:"quarantine,case:ignore"`
	Unknown    map[string]jsontext.Value `json:",embed"`
}

// ListSurfaces returns the stored names of the quarantined surfaces, sorted.
func (b *Box) ListSurfaces() []string { return slices.Sorted(maps.Keys(b.Quarantine)) }

// FindSpellings returns the stored names that are equivalent to surface, sorted.
func (b *Box) FindSpellings(surface string) []string {
	var stored []string
	key := buildMatchKey(surface)
	for name := range b.Quarantine {
		if buildMatchKey(name) == key {
			stored = append(stored, name)
		}
	}
	slices.Sort(stored)
	return stored
}

// hasReason reports whether reason is f.Reason or is in f.OtherReasons.
func (f Fuse) hasReason(reason string) bool {
	return f.Reason == reason || slices.ContainsFunc(f.OtherReasons, func(other Fuse) bool { return other.Reason == reason })
}

// addOtherReason appends other to f.OtherReasons, unless it is empty or a duplicate.
func (f *Fuse) addOtherReason(other Fuse) {
	if !f.hasReason(other.Reason) && other.At+other.Reason != "" {
		f.OtherReasons = append(f.OtherReasons, Fuse{At: other.At, Reason: other.Reason})
	}
}

func parseBox(text []byte) (*Box, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the file is binary")
	}
	// Each fuse is an object. Growing the map would take a sixth of the time for a large box.
	box := Box{Quarantine: make(map[string]Fuse, min(bytes.Count(text, []byte("{")), maxPreallocatedFuses))}
	if err := jsonutil.DecodeObject(text, &box); err != nil {
		return nil, err
	}
	return &box, box.checkUnknownKeys(text)
}

// checkUnknownKeys rejects unknown keys that may be a misnamed fuse. Ignoring one
// would report a blown box as clear.
func (b *Box) checkUnknownKeys(text []byte) error {
	if len(b.Unknown) == 0 {
		return nil
	}
	var present struct {
		Lockdown   jsontext.Value `json:"lockdown,case:ignore"`
		Quarantine jsontext.Value `json:"quarantine,case:ignore"`
	}
	if err := json.Unmarshal(text, &present); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(b.Unknown)) {
		for _, known := range []string{"lockdown", "quarantine"} {
			if levenshtein.ComputeDistance(buildMatchKey(key), known) <= 2 {
				return fmt.Errorf("the key %q looks like a misspelling of %q", key, known)
			}
		}
		mayBeFuse := strings.ContainsRune("{[t", rune(b.Unknown[key].Kind())) // object, array or true
		if mayBeFuse && (present.Lockdown == nil || present.Quarantine == nil) {
			return fmt.Errorf(`unknown key %q may replace the missing key "lockdown" or "quarantine"`, key)
		}
	}
	if present.Lockdown == nil && present.Quarantine == nil {
		return errors.New(`the object has neither a "lockdown" nor a "quarantine" key`)
	}
	return nil
}

func (b *Box) encode() ([]byte, error) {
	text, err := json.Marshal(b, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
