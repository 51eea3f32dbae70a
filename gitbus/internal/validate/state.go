package validate

import (
	"fmt"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
)

// validateStateFile applies the validators of the file's [format.LaneFile].
func (v *Validator) validateStateFile(path string) error {
	kind := format.FindLaneFile(path)
	if kind.Validate != nil {
		text, err := v.view.ReadStateFile(path)
		if err != nil {
			return err
		}
		if line, err := kind.Validate(text); err != nil {
			v.addFinding(format.Finding{Location: path, Line: line, Reason: err.Error(), Code: kind.Code})
		}
	}
	if kind.ParseRecord == nil {
		return nil
	}
	var previous []byte
	text, err := v.view.ReadStateFile(path)
	if err == nil && v.transition != nil {
		previous, _, err = v.transition.readVersions(path)
	}
	if err != nil {
		return err
	}
	for number, line := range format.IterateNewStateLines(previous, text) {
		if err := v.validateRecord(kind, path, number, line); err != nil {
			return err
		}
	}
	return nil
}

func (v *Validator) validateRecord(kind *format.LaneFile, path string, number int, line string) error {
	if kind.Name == format.ReceiptsFile {
		v.ReceiptCount++
	}
	switch target, parseErr := kind.ParseRecord(line); {
	case parseErr != nil:
		v.HasBrokenIndex = v.HasBrokenIndex || kind.Name == format.IndexFile
		v.addFinding(format.Finding{Location: path, Line: number, Reason: parseErr.Error(), Code: kind.Code})
	case target != "":
		if found, err := v.view.HasNote(target); err != nil || found {
			return err
		}
		v.addFinding(format.Finding{Location: path, Line: number, Reason: fmt.Sprintf("the %s for %s", kind.RecordName, store.FormatUnknownTarget(target))})
	case kind.Name == format.IndexFile && v.transition != nil:
		return v.validateAddedIndexLine(path, number, line)
	}
	return nil
}
