package gitcheck

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"

	"gitnova/internal/textfile"
)

const (
	maxConfigBytes = 1 << 20
	// maxTOMLBytes is lower because the decoder's time is quadratic in the number of keys.
	maxTOMLBytes = 128 << 10
	// maxConfigItems bounds each list that is searched for every file, such as a site's languages.
	maxConfigItems = 500
	// maxConfigKeyBytes is above the length of every dotted key that a flavor reads.
	maxConfigKeyBytes = 128
)

// A siteDirectory is a directory that may hold a generator's configuration.
type siteDirectory struct {
	*resolver
	dir string
	// isSet is true if .novaconfig names the flavor, so that no configuration file is required.
	isSet    bool
	settings *Settings
	// configErr is the first error in reading a configuration file.
	configErr error
}

// join returns the tree path of a path that is relative to the directory.
func (d *siteDirectory) join(relative ...string) string {
	return toTreePath(path.Join(".", d.dir, path.Join(relative...)))
}

// findFile returns the tree path of the first of names that is a file, or "".
func (d *siteDirectory) findFile(names ...string) string {
	for _, name := range names {
		if d.isFile(d.join(name)) {
			return d.join(name)
		}
	}
	return ""
}

// readConfigFile returns the text of the file at a tree path, or "" if there is none.
func (r *resolver) readConfigFile(file string) (string, error) {
	if !r.isFile(file) {
		return "", nil
	}
	data, err := r.files.Read(r.resolvePath(file).Entry, maxConfigBytes)
	if err != nil && !r.isFinding(err) {
		r.recordError(err)
	}
	return string(textfile.Decode(data)), err
}

// readText is readConfigFile for a file without which no link of the site can be checked.
func (d *siteDirectory) readText(file string) string {
	text, err := d.readConfigFile(file)
	if err != nil {
		d.configErr = cmp.Or(d.configErr, fmt.Errorf("cannot read %s: %s", file, describeError(err)))
	}
	return text
}

// A siteConfig maps each lower-case dotted key of a configuration to its scalar values
// and the keys of its mappings, through any lists. So "plugins" gives the plugins' names
// whether or not they have options. Only the items of indexedLists have keys of their own.
type siteConfig map[string][]string

// indexedLists are the lists of mappings in which a value depends on the others of its item.
var indexedLists = []string{"defaults", "module.mounts"}

// addItem returns the key of the next item of the list at key.
func (c siteConfig) addItem(key string) string {
	if !slices.Contains(indexedLists, key) {
		return key
	}
	itemKey := key + "." + strconv.Itoa(len(c[key]))
	c[key] = append(c[key], itemKey)
	return itemKey
}

// listItemKeys returns the keys of the items of one of indexedLists.
func (c siteConfig) listItemKeys(key string) []string { return c[key] }

// readConfig adds the TOML, YAML or JSON file at a tree path to config, below prefix.
func (d *siteDirectory) readConfig(config siteConfig, file, prefix string) {
	text := []byte(d.readText(file))
	var table map[string]any
	var err error
	switch extension := path.Ext(file); {
	case len(text) == 0:
	case extension == ".toml" && len(text) > maxTOMLBytes:
		err = fmt.Errorf("%d bytes exceed the limit of %d", len(text), maxTOMLBytes)
	case extension == ".toml":
		err = toml.Unmarshal(text, &table)
	case extension == ".json":
		err = json.Unmarshal(text, &table)
	default:
		var root yaml.Node // a Node accepts any tag, such as MkDocs's !ENV
		if err = yaml.Unmarshal(text, &root); len(root.Content) > 0 {
			config.addYAML(prefix, root.Content[0])
		}
	}
	if config.addDecoded(prefix, table); err != nil {
		d.configErr = cmp.Or(d.configErr, fmt.Errorf("cannot parse %s: %w", file, err))
	}
}

// limitItems returns items or, if there are more than maxConfigItems, records an error and returns nil.
func limitItems[T any](d *siteDirectory, name string, items []T) []T {
	if len(items) <= maxConfigItems {
		return items
	}
	d.configErr = cmp.Or(d.configErr, fmt.Errorf("the site's configuration has %d %s, and the limit is %d", len(items), name, maxConfigItems))
	return nil
}

func (c siteConfig) addKey(parent, name string) (key string, isRead bool) {
	c[parent] = append(c[parent], name)
	key = strings.TrimPrefix(parent+"."+strings.ToLower(name), ".")
	return key, len(key) <= maxConfigKeyBytes
}

func (c siteConfig) addYAML(key string, node *yaml.Node) {
	switch node.Kind {
	case yaml.ScalarNode:
		c[key] = append(c[key], normalizeYAMLScalar(node))
	case yaml.AliasNode:
		// An alias of a collection is not expanded, because nested ones grow exponentially.
		if node.Alias.Kind == yaml.ScalarNode {
			c.addYAML(key, node.Alias)
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if child, isRead := c.addKey(key, pair[0].Value); isRead {
				c.addYAML(child, pair[1])
			}
		}
	default:
		for _, item := range node.Content {
			c.addYAML(c.addItem(key), item)
		}
	}
}

// normalizeYAMLScalar gives each spelling of null and of a YAML 1.1 boolean one value.
func normalizeYAMLScalar(node *yaml.Node) string {
	if node.Style == 0 {
		switch strings.ToLower(node.Value) {
		case "null", "~":
			return ""
		case "true", "yes", "on":
			return "true"
		case "false", "no", "off":
			return "false"
		}
	}
	return node.Value
}

// addDecoded adds a value of TOML or JSON.
func (c siteConfig) addDecoded(key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if child, isRead := c.addKey(key, name); isRead {
				c.addDecoded(child, value[name])
			}
		}
	case []any:
		for _, item := range value {
			c.addDecoded(c.addItem(key), item)
		}
	case nil:
	default:
		c[key] = append(c[key], fmt.Sprint(value))
	}
}

// get returns the first value of key, or "".
func (c siteConfig) get(key string) string { return cmp.Or(c[key]...) }

func (c siteConfig) has(key string) bool { return len(c[key]) > 0 }

// mentions reports whether a value of key contains any of substrings.
func (c siteConfig) mentions(key string, substrings ...string) bool {
	return containsAny(strings.Join(c[key], "\n"), substrings...)
}

func containsAny(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(text, substring) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
