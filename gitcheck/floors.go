package gitcheck

import (
	"context"

	"gitnova/internal/textfile"
)

// FloorsOptions are the inputs of [Floors].
type FloorsOptions struct {
	// Core is the path of the document with the numbered floors (SEED-CORE.md).
	// Seed is the path of the document that it derives from (SEED.md).
	Core, Seed string
	Source     Source
}

// A FloorsReport is the result of [Floors].
type FloorsReport struct {
	Report
	// Floors is the number of required floors.
	Floors int
}

// Floors verifies that a core document and its seed both state the eight required floors.
func Floors(ctx context.Context, options FloorsOptions) (FloorsReport, error) {
	o := treeOpener{ctx: ctx, source: options.Source}
	defer o.close()
	core, err := o.openFile(options.Core)
	if err != nil {
		return FloorsReport{}, err
	}
	seed, err := o.openFile(options.Seed)
	if err != nil {
		return FloorsReport{}, err
	}
	findings, err := compareFloors(core, seed)
	report := Report{Source: o.formatLabel(), Findings: findings, Unjudged: append(core.listIfUnstaged(), seed.listIfUnstaged()...)}
	return FloorsReport{Report: report, Floors: len(numberedFloors) + 1}, err
}

func compareFloors(core, seed treePath) (findings []Finding, err error) {
	for _, document := range []struct {
		treePath
		validate func(string) []string
	}{{core, validateCore}, {seed, validateSeed}} {
		data, reason, err := document.readDocument()
		if err != nil {
			return nil, err
		}
		reasons := []string{reason}
		if reason == "" {
			reasons = document.validate(string(textfile.Decode(data)))
		}
		for _, reason := range reasons {
			findings = append(findings, Finding{Check: CheckFloors, Kind: KindFloor, File: document.name, Path: document.path, Reason: reason})
		}
	}
	return findings, nil
}
