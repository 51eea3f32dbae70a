package gitcheck

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"path"
	"strings"

	"gitnova/internal/varint"
)

// AttestOptions are the inputs of [Attest].
type AttestOptions struct {
	// Manifest is a file with one path per line, relative to the directory Home.
	Home, Manifest string
	// Source defaults to the working tree, because those are the files that an agent loads.
	Source Source
}

// An AttestReport is the result of [Attest]. Files, Bytes and SHA256 are zero
// if the check failed.
type AttestReport struct {
	Report
	Files int
	Bytes int64
	// SHA256 is the hash of each entry's path and content, in manifest order,
	// each prefixed with its length as a uvarint.
	SHA256 [sha256.Size]byte
}

// Attest verifies that every file in a manifest exists and is not empty, and hashes the files.
func Attest(ctx context.Context, options AttestOptions) (AttestReport, error) {
	if options.Source.kind == sourceDefault {
		options.Source = Worktree()
	}
	o := treeOpener{ctx: ctx, source: options.Source}
	defer o.close()
	home, err := o.openDirectory(options.Home)
	if err != nil {
		return AttestReport{}, err
	}
	manifest, err := o.openInput(options.Manifest)
	if err != nil {
		return AttestReport{}, err
	}
	text, err := manifest.readInput()
	if err != nil {
		return AttestReport{}, err
	}

	var report AttestReport
	hash, listed := sha256.New(), map[string]bool{}
	for line := range strings.Lines(text) {
		entry := strings.TrimSpace(line)
		if entry == "" || entry[0] == '#' {
			continue
		}
		file := treePath{home.tree, toTreePath(path.Join(home.path, entry)), entry}
		var size int64
		reason := validateManifestEntry(entry, listed[entry])
		if listed[entry] = true; reason == "" {
			if size, reason, err = file.hashAttestedFile(hash, entry); err != nil {
				return AttestReport{}, err
			}
		}
		if reason != "" {
			report.Findings = append(report.Findings, Finding{Check: CheckAttest, Kind: KindEntry, File: entry, Path: file.path, Reason: reason})
		}
		report.Files, report.Bytes = report.Files+1, report.Bytes+size
	}
	if report.Files == 0 {
		report.Findings = []Finding{{
			Check: CheckAttest, Kind: KindEntry, File: manifest.name, Path: manifest.path,
			Reason: "the manifest lists no files, so there is nothing to attest",
		}}
	}
	hash.Sum(report.SHA256[:0])
	if !report.Passed() {
		report = AttestReport{Report: report.Report}
	}
	report.Source, report.Unjudged = home.label, append(manifest.listIfUnstaged(), home.filterUnstaged(listed)...)
	return report, ctx.Err()
}

// hashAttestedFile writes the manifest's entry and the file at p to hash. It returns the
// size of the file, or the reason for a finding.
func (p treePath) hashAttestedFile(hash io.Writer, entry string) (size int64, reason string, err error) {
	e, size, reason, err := p.statDocument()
	if err == nil && reason == "" {
		_, _ = hash.Write(binary.AppendUvarint(varint.AppendString(nil, entry), uint64(size))) // a hash cannot fail
		var hashedSize int64
		if hashedSize, err = p.files.Stream(hash, e, maxFileBytes); err == nil && hashedSize != size {
			err = errors.New("its size changed while it was read")
		}
	}
	if err != nil && p.isFinding(err) {
		return 0, describeUnreadable(err), nil
	}
	return size, reason, err
}

// validateManifestEntry returns the reason why the path entry is invalid, or "".
func validateManifestEntry(entry string, repeated bool) string {
	switch {
	case isAbsolute(entry):
		return "absolute path"
	case path.Clean(entry) != entry:
		return "not canonical; write " + path.Clean(entry)
	case repeated:
		return "duplicate manifest entry"
	case escapesRoot(entry):
		return "escapes --home"
	}
	return ""
}
