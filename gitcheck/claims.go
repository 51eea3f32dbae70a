package gitcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/claims"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/textfile"
)

// CheckClaims verifies the citations in documents. KindClaim is a failing claim, or
// a document that must have claims and has none.
const (
	CheckClaims Check = "claims"
	KindClaim   Kind  = "claim"
)

// maxClaimCount bounds the memory of one run, which holds every result.
const maxClaimCount = 200_000

// ClaimsOptions are the inputs of [Claims].
type ClaimsOptions struct {
	// Dir is any directory in the repository. The default is the current directory.
	Dir    string
	Source Source
	// ConfigFile replaces the nullius.config.json at the repository root.
	ConfigFile string
	// Globs select the documents, relative to Dir. A file that is untracked or outside
	// the repository is read from the disk. Without Globs and Texts, the configuration applies.
	Globs []string
	// Texts are further documents, by the name to report for each.
	Texts map[string][]byte
	// RequireMarkers makes a document without claims a finding.
	RequireMarkers bool
	// Fix reads the working tree, and first corrects the line number of each quote that has one match.
	Fix bool
}

// A Claim is the result for one citation.
type Claim struct {
	// Path and Line locate the claim. Path is relative to the repository root, if the document is below it.
	Path string
	Line int
	// Kind is "presence", "search", "moment" or "malformed". Verdict is one of those in SPEC.md.
	Kind, Verdict string
	Failed        bool
	// Citation is PATH:LINE[@REV], the command or the moment. Detail explains the verdict, or is "".
	Citation, Detail string
	// PreviousCitation is the citation that Fix replaced, or "".
	PreviousCitation string
}

// A ClaimsReport is the result of [Claims]. Each failed claim is also a finding.
type ClaimsReport struct {
	Report
	Claims []Claim
	// Documents lists the checked documents, and Unmarked those without claims.
	Documents, Unmarked []string
}

// Claims verifies the citations in Markdown documents. It starts no program, and a
// citation reads nothing outside the repository.
func Claims(ctx context.Context, options ClaimsOptions) (ClaimsReport, error) {
	if options.Fix {
		if options.Source.kind != sourceDefault && options.Source.kind != sourceDisk || len(options.Texts) > 0 {
			return ClaimsReport{}, errors.New("line numbers can be corrected only in files on disk")
		}
		options.Source = Worktree()
	}
	o := treeOpener{ctx: ctx, source: options.Source}
	defer o.close()
	t, err := o.openRoot(options.Dir)
	if errors.Is(err, git.ErrNoRepository) {
		var directory treePath
		directory, err = o.openDirectory(cmp.Or(options.Dir, "."))
		t = directory.tree
	}
	if err != nil {
		return ClaimsReport{}, err
	}
	settings, documents, err := t.selectDocuments(options)
	if err != nil {
		return ClaimsReport{}, err
	}
	report, results, err := t.checkDocuments(documents, settings)
	if err == nil && options.Fix {
		return t.fixDocuments(documents, settings, report, results)
	}
	if len(documents) == 0 && settings.RequireMarkers {
		report.Findings = []Finding{{Check: CheckClaims, Kind: KindClaim, File: ".", Path: ".", Reason: "no document matches, and claims are required"}}
	}
	report.Unjudged = t.listUnstagedClaimInputs(documents, results)
	return report, err
}

// checkDocuments returns the report, and the results of each document.
func (t *tree) checkDocuments(documents []claimDocument, settings ClaimsSettings) (report ClaimsReport, results [][]claims.Result, err error) {
	report.Source = t.label
	for _, document := range documents {
		report.Documents = append(report.Documents, document.path)
	}
	checker := claims.NewChecker(t.ctx, claims.Tree{
		Files: t.files, Repo: t.repo, IsIndex: t.kind == sourceIndex, Read: t.readContent, MaxFileBytes: maxTextBytes, IsFileError: t.isFinding,
	}, settings.config, report.Documents)
	var parsed []claims.Claim
	claimCounts := make([]int, len(documents))
	for i := range documents {
		document := &documents[i]
		if document.entry.Path != "" {
			if document.raw, err = checker.ReadFile(document.entry); err != nil {
				return report, nil, fmt.Errorf("cannot read %s: %w", document.path, err)
			}
		}
		for claim := range claims.Parse(string(textfile.Decode(document.raw))) {
			if len(parsed) == maxClaimCount {
				return report, nil, fmt.Errorf("%s:%d: the documents have more than the limit of %d claims; check fewer documents at a time", document.path, claim.Line, maxClaimCount)
			}
			parsed = append(parsed, claim)
			claimCounts[i]++
		}
	}
	remaining, err := checker.Check(t.ctx, parsed)
	if err != nil {
		return report, nil, err
	}
	for i, count := range claimCounts {
		results, remaining = append(results, remaining[:count]), remaining[count:]
		report.addDocument(documents[i].path, results[i], settings.RequireMarkers)
	}
	return report, results, nil
}

func (r *ClaimsReport) addDocument(path string, results []claims.Result, requireMarkers bool) {
	finding := Finding{Check: CheckClaims, Kind: KindClaim, File: path, Path: path, Reason: "the document has no claims, and claims are required"}
	if len(results) == 0 {
		if r.Unmarked = append(r.Unmarked, path); requireMarkers {
			r.Findings = append(r.Findings, finding)
		}
	}
	for _, result := range results {
		r.Claims = append(r.Claims, Claim{
			Path: path, Line: result.Line, Kind: string(result.Kind), Verdict: string(result.Verdict),
			Failed: result.Failed, Citation: result.Citation, Detail: result.Detail,
		})
		if result.Failed {
			finding.Line, finding.Reason = result.Line, fmt.Sprintf("%s %s: %s", result.Verdict, result.Citation, result.Detail)
			// The gate identifies a claim by its content, and not by a line number or its verdict.
			finding.problems = []string{fmt.Sprintf("%s\n%s\n%d\n%s", cmp.Or(result.Path, result.Citation), result.Revision, result.ExpectedCount, strings.Join(result.Quote, "\n"))}
			r.Findings = append(r.Findings, finding)
		}
	}
}

// fixDocuments writes the corrected documents, and returns the report for them.
func (t *tree) fixDocuments(documents []claimDocument, settings ClaimsSettings, before ClaimsReport, results [][]claims.Result) (ClaimsReport, error) {
	for i, document := range documents {
		if !slices.ContainsFunc(results[i], func(result claims.Result) bool { return result.CorrectedLine > 0 }) {
			continue
		}
		corrected, err := claims.CorrectLineNumbers(document.raw, results[i])
		if err == nil {
			err = replaceIfUnchanged(document.diskPath, document.raw, corrected)
		}
		if err != nil {
			return before, fmt.Errorf("cannot correct %s: %w", document.path, err)
		}
		documents[i].raw = corrected
	}
	after, _, err := t.checkDocuments(documents, settings)
	for i := range min(len(before.Claims), len(after.Claims)) {
		if previous := before.Claims[i].Citation; previous != after.Claims[i].Citation {
			after.Claims[i].PreviousCitation = previous
		}
	}
	return after, err
}

// listUnstagedClaimInputs returns the checked documents and cited files that differ from the index.
func (t *tree) listUnstagedClaimInputs(documents []claimDocument, results [][]claims.Result) []string {
	inScope := map[string]bool{}
	addPath := func(path string) {
		for ; path != "" && !inScope[path]; path = snapshot.Parent(path) {
			inScope[path] = true
		}
	}
	for i := range results {
		addPath(documents[i].entry.Path)
		for _, result := range results[i] {
			addPath(strings.TrimPrefix(result.Path, "./"))
		}
	}
	return t.startUnstagedScan(func(e snapshot.Entry) bool { return inScope[e.Path] })()
}

// findFailingClaims is the gate's check. It reads only t, and passes if no document matches.
func (t *tree) findFailingClaims(settings ClaimsSettings) ([]Finding, error) {
	documents, err := t.findConfiguredDocuments(settings)
	if err != nil {
		return nil, err
	}
	report, _, err := t.checkDocuments(documents, settings)
	return report.Findings, err
}
