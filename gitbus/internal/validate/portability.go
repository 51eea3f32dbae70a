package validate

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxNameBytes is NAME_MAX on Linux.
	maxNameBytes = 255
	// maxPathBytes is PATH_MAX on macOS, less the terminating NUL.
	maxPathBytes = 1023
)

// findPortabilityProblem returns why Linux, macOS or Windows cannot create path, or "".
func findPortabilityProblem(path string) string {
	if len(path) > maxPathBytes {
		return fmt.Sprintf("the path has %d bytes, and macOS allows %d", len(path), maxPathBytes)
	} else if !utf8.ValidString(path) {
		return "the path is not valid UTF-8, which macOS requires"
	}
	for name := range strings.SplitSeq(path, "/") {
		switch index := strings.IndexFunc(name, isForbiddenOnWindows); {
		case len(name) > maxNameBytes:
			return fmt.Sprintf("a name in the path has %d bytes, and Linux allows %d", len(name), maxNameBytes)
		case index >= 0:
			return fmt.Sprintf("Windows forbids the character %q in a name", name[index])
		case strings.HasSuffix(name, "."), strings.HasSuffix(name, " "):
			return fmt.Sprintf("the name %q ends in a dot or a space, which Windows forbids", name)
		case isWindowsDeviceName(name):
			return fmt.Sprintf("Windows reserves the name %q for a device", name)
		}
	}
	return ""
}

func isForbiddenOnWindows(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"\|?*`, r) }

// isWindowsDeviceName ignores case, any extension and the spaces before it, as Windows does.
func isWindowsDeviceName(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	if stem = strings.TrimRight(stem, " "); len(stem) > len("conout$") {
		return false
	}
	stem = strings.ToLower(stem)
	for _, port := range []string{"com", "lpt"} {
		if number, found := strings.CutPrefix(stem, port); found && utf8.RuneCountInString(number) == 1 && strings.ContainsAny(number, "123456789¹²³") {
			return true
		}
	}
	// Git for Windows also refuses lpt0.
	return slices.Contains([]string{"aux", "con", "conin$", "conout$", "lpt0", "nul", "prn"}, stem)
}
