package governtest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"gitnova/internal/scripttest"
)

// AssertSchema checks whether document is valid under the named schema of docs/govern/schemas.
func AssertSchema(t *testing.T, schema, document string, valid bool) {
	t.Helper()
	compiled := scripttest.Must(jsonschema.NewCompiler().Compile(filepath.Join(scripttest.Root(), "docs/govern/schemas", schema+".json")))
	if err := compiled.Validate(scripttest.Must(jsonschema.UnmarshalJSON(strings.NewReader(document)))); (err == nil) != valid {
		t.Errorf("%s: %s: %v", schema, document, err)
	}
}

// AssertLogSchemas validates every line of the log and anchor in the workspace dir.
func AssertLogSchemas(t *testing.T, dir string) {
	t.Helper()
	for line := range strings.Lines(scripttest.MustReadFile(t, dir, "log") + scripttest.MustReadFile(t, dir, "anchor")) {
		version := DecodeJSON[struct {
			Version string `json:"version"`
		}](line).Version
		AssertSchema(t, strings.TrimPrefix(version, "infinity."), line, true)
	}
}
