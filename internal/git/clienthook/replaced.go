package clienthook

import (
	"bytes"
	"path/filepath"

	"gitnova/hooks"
	"gitnova/internal/git"
	"gitnova/internal/textfile"
)

// IsKitScriptReplaced reports whether the kit installed a pre-commit script, and git
// now runs another program's script instead.
func IsKitScriptReplaced(repo *git.Repo) bool {
	const maxScriptBytes = 1 << 20
	if repo.Config.Get("hook."+hooks.FallbackNamePrefix+string(PreCommit)+".command") == "" {
		return false
	}
	text, err := textfile.ReadFile(filepath.Join(findHooksDirectory(repo), string(PreCommit)), maxScriptBytes)
	return err == nil && !bytes.Contains(text, []byte("\n"+hooks.DescriptionPrefix))
}
