package gitcheck

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
)

// A scriptConfig is JavaScript or TypeScript source. It is not run, so only literal values can be read.
type scriptConfig string

var scriptExtensions = []string{".js", ".ts", ".mjs", ".mts", ".cjs", ".cts", ".jsx", ".tsx"}

func isScript(name string) bool { return slices.Contains(scriptExtensions, path.Ext(name)) }

// importMarkers holds a substring of each line that importPattern matches.
var importMarkers = []string{"'.", `".`, "'@", `"@`, "'~", `"~`, "from '/", `from "/`}

var importPattern = lazyregexp.New(`(?:^import\s|\bfrom\s|\b(?:import|require)\()\s*['"](\.|@site/|[@~]?/)([^'"]+)['"]`)

// parseImport returns the path that line imports from the site, or "". It is relative to
// the importing file or, if isAlias is true, to the site's root.
func parseImport(line string) (name string, isAlias bool) {
	if !containsAny(line, "import", "from", "require") || !containsAny(line, importMarkers...) {
		return "", false
	}
	match := importPattern().FindStringSubmatch(line)
	if match == nil {
		return "", false
	} else if match[1] == "." {
		return "." + match[2], false
	}
	return match[2], true
}

// findModule returns the tree path of the file that an import of the tree path name loads, or "".
func (r *resolver) findModule(name string) string {
	if r.isFile(name) {
		return r.resolvePath(name).Path
	}
	// TypeScript imports x.ts as x.js.
	for _, stem := range []string{strings.TrimSuffix(name, ".js"), path.Join(name, "index")} {
		for _, extension := range scriptExtensions {
			if r.isFile(stem + extension) {
				return r.resolvePath(stem + extension).Path
			}
		}
	}
	return ""
}

// readScriptConfig concatenates the script at a tree path and then the scripts that it
// imports from the tree, directly or not.
func (d *siteDirectory) readScriptConfig(file string) scriptConfig {
	const maxModules = 50
	var config strings.Builder
	for modules, i := []string{file}, 0; i < len(modules) && config.Len() <= maxConfigBytes; i++ {
		source := string(newScriptConfig(d.readText(modules[i])))
		config.WriteString(source + "\n")
		for line := range strings.Lines(source) {
			if name, isAlias := parseImport(line); name != "" && !isAlias && len(modules) < maxModules {
				if module := d.findModule(path.Join(snapshot.Parent(modules[i]), name)); isScript(module) && !slices.Contains(modules, module) {
					modules = append(modules, module)
				}
			}
		}
	}
	return scriptConfig(config.String())
}

// newScriptConfig removes the comments of source.
func newScriptConfig(source string) scriptConfig {
	code := make([]byte, 0, len(source))
	var quote byte
	for source != "" {
		length := 1
		switch c := source[0]; {
		case c == '\\':
			length = min(2, len(source))
		case quote != 0:
			// A quote in a regular expression starts no string, so only a template may span lines.
			if c == quote || c == '\n' && quote != '`' {
				quote = 0
			}
		case c == '"', c == '\'', c == '`':
			quote = c
		case strings.HasPrefix(source, "//"):
			_, source, _ = strings.Cut(source, "\n")
			code, length = append(code, '\n'), 0
		case strings.HasPrefix(source, "/*"):
			_, source, _ = strings.Cut(source, "*/")
			code, length = append(code, ' '), 0
		}
		code, source = append(code, source[:length]...), source[length:]
	}
	return scriptConfig(code)
}

// cutProperty returns the text after the first property key and its colon. A shorthand
// property, as in {key}, is found and has no text.
func (c scriptConfig) cutProperty(key string) (value string, found bool) {
	for rest, isShorthand := string(c), false; ; {
		before, after, found := strings.Cut(rest, key)
		if !found {
			return "", isShorthand
		}
		rest = after
		if previous := strings.TrimSpace(before); hasAnyPrefix(strings.TrimSpace(after), ",", "}") {
			isShorthand = isShorthand || strings.HasSuffix(previous, ",") || strings.HasSuffix(previous, "{") && !strings.HasSuffix(previous, "${")
		}
		if value, found := strings.CutPrefix(strings.TrimLeft(after, `'" `), ":"); found && (before == "" || strings.ContainsAny(before[len(before)-1:], "{,'\" \t\n")) {
			return strings.TrimSpace(value), true
		}
	}
}

func (c scriptConfig) hasKey(key string) bool {
	_, found := c.cutProperty(key)
	return found
}

// getString returns the string literal of key. Otherwise it returns defaultValue, and
// isKnown is false if the key has a value that is not a literal.
func (c scriptConfig) getString(key, defaultValue string) (value string, isKnown bool) {
	value, found := c.cutProperty(key)
	if hasAnyPrefix(value, "'", `"`, "`") {
		if literal, _, isClosed := strings.Cut(value[1:], value[:1]); isClosed && !strings.Contains(literal, "${") {
			return literal, true
		}
	}
	return defaultValue, !found
}

// listStrings returns the string literals in the array of key.
func (c scriptConfig) listStrings(key string) (literals []string) {
	value, _ := c.cutProperty(key)
	array, isArray := strings.CutPrefix(value, "[")
	if !isArray {
		return nil
	}
	array, _, _ = strings.Cut(array, "]")
	for i, piece := range strings.Split(strings.ReplaceAll(array, `"`, "'"), "'") {
		if i%2 == 1 {
			literals = append(literals, piece)
		}
	}
	return literals
}

// getWord returns the identifier that starts the value of key, such as "true", or "".
func (c scriptConfig) getWord(key string) string {
	value, _ := c.cutProperty(key)
	return value[:len(value)-len(strings.TrimLeft(value, "abcdefghijklmnopqrstuvwxyz"))]
}

// listObjects returns each object literal that is the value of key or follows a string
// that ends in pluginName, without its nested objects.
func (c scriptConfig) listObjects(key, pluginName string) (objects []scriptConfig) {
	start := regexp.MustCompile(`(?:\b` + regexp.QuoteMeta(key) + `['"]?\s*:|` + regexp.QuoteMeta(pluginName) + `['"]\)?\s*,)[\s(]*\{`)
	for rest := string(c); ; {
		match := start.FindStringIndex(rest)
		if match == nil {
			return objects
		}
		object := []byte{'{'}
		rest = rest[match[1]:]
		for depth := 1; depth > 0 && rest != ""; rest = rest[1:] {
			switch {
			case rest[0] == '{':
				depth++
			case rest[0] == '}':
				depth--
			case depth == 1:
				object = append(object, rest[0])
			}
		}
		objects = append(objects, scriptConfig(object)+"}")
	}
}
