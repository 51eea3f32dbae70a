package validate

import (
	"cmp"
	"maps"
	"testing"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-billy/v5/util"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git/snapshot"
)

func TestValidateAll(t *testing.T) {
	t.Parallel()
	cutoff, err := format.ParseLegacyCutoff("2026-01-01")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		files    files
		expected []string
	}{
		"valid":          {},
		"ignored files":  {files: files{"from-bo/README.md": "", "from-bo/BEAT": "", "from-bo/OPEN.3fa9.tmp": "", "from-bo/.data/x": "", "notes.txt": ""}},
		"earlier roster": {files: files{"from-cy/1.md": formatNote("cy", 1, "To: All"), "from-cy/INDEX": formatIndexLine("cy", 1, "Ada;Eve")}},
		"unexpected":     {files{"from-bo/a.txt": "", "from-bo/b/c.md": ""}, []string{"from-bo/a.txt: stray", "from-bo/b: stray"}},
		"unowned lane":   {files{"from-zed/README.md": ""}, []string{"from-zed: no participant"}},
		"lane is a file": {files{"from-cy": ""}, []string{"from-cy: it is a file, and a lane must be a directory"}},
		"unindexed note": {files{"from-cy/1.md": formatNote("cy", 1)}, []string{"warning from-cy/1.md: it has no line"}},
		"missing note":   {files{"from-cy/INDEX": formatIndexLine("cy", 1, "Cy")}, []string{"from-cy/INDEX:1: from-cy/1.md is not a note"}},
		"wrong index":    {files{"from-ada/INDEX": formatIndexLine("ada", 1, "Cy")}, []string{"from-ada/INDEX:1: this line disagrees"}},
		"legacy cutoff": {
			files{"from-cy/2025-12-31.md": "junk", "from-cy/2026-01-01.md": "junk"},
			[]string{"warning from-cy/2025-12-31.md: line 1", "from-cy/2026-01-01.md: line 1"},
		},
		"keeper list": {files{".novaconfig": "[bus]\nkeeper = a@b,c@d\n"}, []string{".novaconfig:2: the keeper .* is not one bare address"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			content, filesystem := newValidBus(), memfs.New()
			content["from-ada/INDEX"] = formatIndexLine("ada", 1, "Bo")
			content["from-bo/INDEX"] += formatIndexLine("bo", 2, "Cy")
			maps.Copy(content, c.files)
			var writeErr error
			for path, text := range content {
				writeErr = cmp.Or(writeErr, util.WriteFile(filesystem, path, []byte(text), 0o644))
			}
			view, err := store.NewView(t.Context(), snapshot.FromFilesystem(filesystem))
			if err := cmp.Or(writeErr, err); err != nil {
				t.Fatal(err)
			}
			validator := NewValidator(view, cutoff)
			if err := validator.ValidateAll(); err != nil {
				t.Fatal(err)
			}
			assertFindings(t, validator.SortFindings(), c.expected)
		})
	}
}
