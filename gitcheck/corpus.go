package gitcheck

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"gitnova/internal/textfile"
)

// CorpusOptions are the inputs of [Corpus].
type CorpusOptions struct {
	// Ledger is a Markdown file with tables of four columns: a text fragment, its
	// home (a file path relative to the directory Root), a date and an author.
	Ledger, Root string
	// MinAnchors is the minimum number of well-formed rows in the ledger.
	MinAnchors int
	Source     Source
}

// A CorpusReport is the result of [Corpus].
type CorpusReport struct {
	Report
	// Anchors and MalformedRows count the ledger's well-formed and malformed rows.
	Anchors, MalformedRows int
}

// Corpus verifies that each fragment in a ledger occurs in its home file, and
// that the ledger has at least MinAnchors rows.
func Corpus(ctx context.Context, options CorpusOptions) (CorpusReport, error) {
	if options.MinAnchors <= 0 {
		return CorpusReport{}, errors.New("min-anchors must be at least 1")
	}
	o := treeOpener{ctx: ctx, source: options.Source}
	defer o.close()
	root, err := o.openDirectory(options.Root)
	if err != nil {
		return CorpusReport{}, err
	}
	file, err := o.openInput(options.Ledger)
	if err != nil {
		return CorpusReport{}, err
	}
	c := corpusChecker{root: root, ledgerFile: file}
	if err := c.check(options.MinAnchors); err != nil {
		return CorpusReport{}, err
	}
	if len(c.anchors) == 0 {
		// The malformed rows explain the failure. The gate also keeps the MinAnchors
		// finding, because its base may already have those rows.
		c.findings = c.findings[:len(c.malformed)]
	}
	homes := map[string]bool{}
	for _, a := range c.anchors {
		homes[path.Clean(a.home)] = true
	}
	report := Report{Source: o.formatLabel(), Findings: c.findings, Unjudged: append(file.listIfUnstaged(), root.filterUnstaged(homes)...)}
	return CorpusReport{Report: report, Anchors: len(c.anchors), MalformedRows: len(c.malformed)}, nil
}

type corpusChecker struct {
	*ledger
	root, ledgerFile treePath
	findings         []Finding
	homes            map[string]homeContent
}

type homeContent struct {
	text   []byte
	reason string
}

func (c *corpusChecker) check(minAnchors int) error {
	text, err := c.ledgerFile.readInput()
	if err != nil {
		return err
	}
	c.ledger, c.homes = parseLedger(text), map[string]homeContent{}
	if len(c.anchors)+len(c.malformed) == 0 {
		return &inputError{fmt.Errorf("%s has no rows; expected a table of | fragment | home | given | by |", c.ledgerFile.name)}
	}
	for _, row := range c.malformed {
		c.addLedgerFinding(KindMalformedRow, row.line, row.reason, row.text)
	}
	if missingCount := minAnchors - len(c.anchors); missingCount > 0 {
		c.addLedgerFinding(KindAnchor, 0, fmt.Sprintf("%d anchors, below the floor of %d; restore the rows, or lower min-anchors", len(c.anchors), minAnchors), "too few anchors")
		c.findings[len(c.findings)-1].excess = float64(missingCount)
	}
	first := map[[2]string]int{}
	for _, a := range c.anchors {
		key := [2]string{a.fragment, path.Clean(a.home)}
		if first[key] > 0 {
			c.addLedgerFinding(KindAnchor, a.line, fmt.Sprintf("repeats the fragment and home of ledger:%d", first[key]), "repeats "+a.formatKey())
		} else {
			first[key] = a.line
		}
	}
	for _, a := range c.anchors {
		if err := cmp.Or(c.root.ctx.Err(), c.checkAnchor(a)); err != nil {
			return err
		}
	}
	return nil
}

func (a anchor) formatKey() string { return a.fragment + "|" + a.home }

func (c *corpusChecker) addLedgerFinding(kind Kind, line int, reason, problem string) {
	c.findings = append(c.findings, Finding{
		Check: CheckCorpus, Kind: kind, File: "ledger", Line: line, Path: c.ledgerFile.path, Reason: reason, problems: []string{problem},
	})
}

func (c *corpusChecker) checkAnchor(a anchor) error {
	homePath := toTreePath(path.Join(c.root.path, a.home))
	if reason := c.validateRow(a, homePath); reason != "" {
		c.addLedgerFinding(KindAnchor, a.line, reason, a.formatKey())
		return nil
	}
	home, read := c.homes[homePath]
	if !read {
		data, reason, err := treePath{c.root.tree, homePath, a.home}.readDocument()
		if err != nil {
			return err
		}
		home = homeContent{textfile.Decode(data), reason}
		c.homes[homePath] = home
	}
	reason := home.reason
	if reason == "" || reason == reasonEmpty {
		if bytes.Contains(home.text, []byte(a.fragment)) {
			return nil
		}
		const unstated = "provenance unstated"
		reason = fmt.Sprintf("ABSENT: %q (given %s, %s) — restore it, or change ledger:%d in the same commit",
			a.fragment, cmp.Or(a.given, unstated), cmp.Or(a.by, unstated), a.line)
	} else {
		reason += fmt.Sprintf(" (the home of ledger:%d)", a.line)
	}
	c.findings = append(c.findings, Finding{Check: CheckCorpus, Kind: KindAnchor, File: a.home, Path: homePath, Reason: reason, problems: []string{a.formatKey()}})
	return nil
}

// validateRow returns the reason why the row a is invalid, or "". homePath is
// the tree path of its home file.
func (c *corpusChecker) validateRow(a anchor, homePath string) string {
	switch {
	case a.fragment == "":
		return "the fragment is empty, and would match anything"
	case a.home == "":
		return "the home is empty"
	case isAbsolute(a.home):
		return "the home is an absolute path; write it relative to the root"
	case escapesRoot(path.Clean(a.home)):
		return "the home is outside the root"
	case c.root.getDiskPath(homePath) == c.ledgerFile.getDiskPath(c.ledgerFile.path):
		return "the home is the ledger itself, which always contains the fragment"
	}
	return ""
}
