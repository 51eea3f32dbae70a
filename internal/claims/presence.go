package claims

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/search"
)

func newPass(verdict Verdict, format string, args ...any) Result {
	return Result{Verdict: verdict, Detail: fmt.Sprintf(format, args...)}
}

func newFailure(verdict Verdict, format string, args ...any) Result {
	return Result{Verdict: verdict, Failed: true, Detail: fmt.Sprintf(format, args...)}
}

func isUnsafePath(name string) bool {
	name = strings.ReplaceAll(name, `\`, "/")
	hasDrive := len(name) > 1 && name[1] == ':' && (name[0]|0x20)-'a' < 26
	return hasDrive || name[0] == '/' || name[0] == '~' || strings.Contains(name, "\x00") ||
		slices.Contains(strings.Split(name, "/"), "..") || search.HasGitSegment(name)
}

func (c *Checker) checkPresence(claim Claim) (Result, error) {
	if isUnsafePath(claim.Path) {
		return newFailure(VerdictUnsafePath, "the path must be relative to the repository root, without a .. or .git segment"), nil
	}
	current, err := c.checkQuote(c.tree.Files, claim)
	if err != nil || claim.Revision == "" {
		return current, err
	}
	// The line number refers to the revision, so the current file cannot correct it.
	current.CorrectedLine = 0
	files, err := c.openRevision(claim.Revision)
	if unavailable, ok := errors.AsType[*unavailableError](err); ok {
		if !current.Failed {
			return current, nil
		}
		result := newFailure(VerdictUnverifiableRev, "%v, and in the current files %s", unavailable, current.Detail)
		result.Failed = !c.config.AllowUnverifiableRev && !c.isShallow()
		return result, nil
	} else if err != nil {
		return Result{}, err
	}
	original, err := c.checkQuote(files, claim)
	switch {
	case original.Verdict == VerdictMissingFile:
		return newFailure(VerdictMissingFileAtRev, "at %s, %s", claim.Revision, original.Detail), nil
	case err != nil || original.Failed:
		original.Detail = "at " + claim.Revision + ", " + original.Detail
		return original, err
	case current.Verdict == VerdictMissingFile:
	case original.Verdict == VerdictDrift || original.Verdict == VerdictWrongLine:
		original.Verdict, original.Detail = VerdictAdvisory, "at "+claim.Revision+", "+original.Detail
		return original, nil
	case current.Verdict == VerdictOK || current.Verdict == VerdictWeakAnchor:
		return current, nil
	case original.Verdict == VerdictWeakAnchor:
		return original, nil
	}
	return newPass(VerdictStale, "the quote was there at %s, but now %s", claim.Revision, current.Detail), nil
}

func (c *Checker) checkQuote(files *snapshot.Snapshot, claim Claim) (Result, error) {
	file, err := c.loadSourceFile(files, path.Clean(claim.Path))
	if unavailable, ok := errors.AsType[*unavailableError](err); ok {
		return newFailure(VerdictMissingFile, "%v", unavailable), nil
	} else if err != nil {
		return Result{}, err
	}
	matches, wholeMatches := file.findMatches(claim.Quote)
	if len(matches) == 0 {
		return newFailure(VerdictFabricated, "the quote is not in the file"), nil
	}
	getDistance := func(line int) int { return max(line-claim.CitedLine, claim.CitedLine-line) }
	nearest := slices.MinFunc(matches, func(a, b int) int { return getDistance(a) - getDistance(b) })
	isAmbiguous := len(wholeMatches) != 1 && len(matches) > 1
	result := newPass(VerdictWrongLine, "the quote is at line %d", nearest)
	switch distance := getDistance(nearest); {
	case distance == 0 && isAmbiguous:
		return newPass(VerdictWeakAnchor, "the quote matches %d lines; quote more", len(matches)), nil
	case distance == 0 && len(utf16.Encode([]rune(strings.Join(claim.Quote, " ")))) < c.config.MinAnchorChars:
		return newPass(VerdictWeakAnchor, "the quote is shorter than %d characters", c.config.MinAnchorChars), nil
	case distance == 0:
		return Result{Verdict: VerdictOK}, nil
	case isAmbiguous:
		return newFailure(VerdictUnpinned, "the quote is not at line %d, and matches %d other lines, the nearest being %d", claim.CitedLine, len(matches), nearest), nil
	case distance <= c.config.DriftWindow:
		result.Verdict = VerdictDrift
	}
	if len(matches) == 1 {
		result.CorrectedLine = nearest
	}
	return result, nil
}
