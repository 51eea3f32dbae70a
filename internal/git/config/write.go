package config

import (
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/textfile"
)

// SetAll returns text with the name and value pairs set in a subsection at its
// end. It removes the previous lines of those keys and preserves all other lines.
func SetAll(text, section, subsection string, pairs [][2]string) (string, error) {
	settings, err := Parse([]byte(text), "the config")
	if err != nil {
		return "", err
	}
	header := fmt.Sprintf("[%s %q]", section, subsection)
	lines := strings.Split(strings.TrimSuffix(string(textfile.Decode([]byte(text))), "\n"), "\n")
	for _, s := range slices.Backward(settings) {
		line := strings.TrimSpace(lines[s.Line-1])
		isReplaced := slices.ContainsFunc(pairs, func(pair [2]string) bool { return normalizeKey(section+"."+subsection+"."+pair[0]) == s.Key })
		// A setting that shares its line with a header, or has a continuation line, is kept and overridden.
		if isReplaced && line[0] != '[' && !strings.HasSuffix(line, `\`) {
			lines = slices.Delete(lines, s.Line-1, s.Line)
		}
	}
	var out strings.Builder
	for i, line := range lines {
		emptied := line == header && (i == len(lines)-1 || strings.HasPrefix(lines[i+1], "["))
		if !emptied && text != "" {
			out.WriteString(line + "\n")
		}
	}
	if strings.HasSuffix(out.String(), "\\\n") {
		out.WriteString("\n") // otherwise the last value would continue into the new header
	}
	out.WriteString(header + "\n")
	for _, pair := range pairs {
		fmt.Fprintf(&out, "\t%s = %s\n", pair[0], Quote(pair[1]))
	}
	return out.String(), nil
}
