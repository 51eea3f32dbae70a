package validate

import (
	"slices"
	"strings"
	"unicode"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

const collisionTemplate = "on Windows or macOS, this would overwrite %s; rename it"

// foldName applies every file system's equivalences to name. NTFS ends a name at a
// backslash or a stream's colon, and drops trailing dots and spaces; HFS+ ignores
// invisible code points; both ignore case.
func foldName(name string) string {
	if end := strings.IndexAny(name, `\:`); end >= 0 {
		name = name[:end]
	}
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r)) // maps ſ to S, then to s
	}, name), ". ")
}

// isReservedShortName reports whether a folded name, such as partic~1.jso, can be the
// NTFS 8.3 name of a lane or a policy file. It compares two letters, since NTFS keeps
// only those after a few collisions.
func isReservedShortName(name string) bool {
	stem, extension, _ := strings.Cut(name, ".")
	prefix, number, _ := strings.Cut(stem, "~")
	isShortName := len(stem) <= 8 && len(extension) <= 3 && len(prefix) >= 2 && number != "" && strings.Trim(number, "0123456789") == ""
	return isShortName && slices.ContainsFunc(append(policy.FileNames[:], format.AttributesFile, format.LanePrefix), func(longName string) bool {
		return strings.HasPrefix(strings.TrimPrefix(longName, "."), prefix[:2])
	})
}

// checkCaseCollision reports a new file in a lane whose path differs from another only in case.
func (v *Validator) checkCaseCollision(change git.Change) error {
	lane, name, role := format.ClassifyPath(change.Path)
	if role == format.RoleOutsideLanes || change.Old.Exists() || !change.New.Exists() {
		return nil
	}
	entries, err := v.view.Files.List(lane)
	// Colliding names are equal up to their first letter, which in most notes follows the date.
	prefix := change.Path[:len(lane)+1+max(strings.IndexFunc(name, unicode.IsLetter), 0)]
	firstIndex, _ := slices.BinarySearchFunc(entries, prefix, store.ComparePath)
	for _, entry := range entries[firstIndex:] {
		if !strings.HasPrefix(entry.Path, prefix) {
			break
		} else if entry.Path != change.Path && strings.EqualFold(entry.Path, change.Path) {
			v.failf(change.Path, collisionTemplate, entry.Path)
		}
	}
	return err
}
