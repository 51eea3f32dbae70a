package clienthook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/config"
)

// projectHooksKey lists the events for which a store runs the hooks of its project.
const projectHooksKey = "nova.bus.projectHooks"

// FindForStore is Find for a bare repository inside the git directory of a project.
// It returns the hooks of the store and of the user's global config. The project's
// hooks usually build or test its code, so they run only for the events that
// projectHooksKey lists.
func FindForStore(store *git.Repo) (*Runner, error) {
	unlayered := *store
	if slices.ContainsFunc(store.Config, func(setting config.Setting) bool {
		return strings.EqualFold(setting.Key, "core.hooksPath") || strings.HasPrefix(setting.Key, "hook.")
	}) {
		var err error
		if unlayered.Config, _, err = config.Load(config.IncludeContext{GitDir: store.GitDir}, filepath.Join(store.GitDir, "config")); err != nil {
			return nil, err
		}
	}
	runner, err := Find(&unlayered)
	events := strings.Fields(strings.ReplaceAll(store.Config.Get(projectHooksKey), ",", " "))
	if err != nil || len(events) == 0 {
		return runner, err
	}
	projectDirectory := filepath.Dir(store.GitDir)
	if filepath.Base(projectDirectory) == ".git" {
		projectDirectory = filepath.Dir(projectDirectory)
	}
	project, err := git.Open(projectDirectory)
	if err != nil {
		return nil, fmt.Errorf("%s is set: %w", projectHooksKey, err)
	}
	defer project.Close()
	projectRunner, err := Find(project)
	if err != nil {
		return nil, err
	}
	for _, name := range events {
		commands, isSupported := projectRunner.commands[Event(name)]
		if !isSupported {
			return nil, fmt.Errorf("%s lists %.40q, expected %s, %s or %s", projectHooksKey, name, PreCommit, CommitMsg, PrePush)
		}
		for _, command := range commands {
			if !slices.ContainsFunc(runner.commands[Event(name)], func(other []string) bool { return slices.Equal(command, other) }) {
				runner.commands[Event(name)] = append(runner.commands[Event(name)], command)
			}
		}
	}
	return runner, nil
}

// WithTemporaryWorkTree calls run while the hooks see a linked worktree whose HEAD
// is parent. It contains only the files that commit changes.
func (r *Runner) WithTemporaryWorkTree(parent, commit git.ID, run func() error) error {
	root, err := os.MkdirTemp("", "nova-hook-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	head := parent.String()
	if parent.IsZero() {
		head = "ref: " + git.BranchRef(filepath.Base(root))
	}
	files := map[string][]byte{".git/HEAD": []byte(head + "\n"), ".git/commondir": []byte(r.repo.CommonDir + "\n")}
	changes, err := r.repo.DiffCommits(parent, commit)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if change.New.Exists() && filepath.IsLocal(change.Path) {
			if files["work/"+change.Path], err = r.repo.ReadBlob(change.New.ID); err != nil {
				return err
			}
		}
	}
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	defer func(workTree, gitDir string) { r.WorkTree, r.GitDir = workTree, gitDir }(r.WorkTree, r.GitDir)
	r.WorkTree, r.GitDir = filepath.Join(root, "work"), filepath.Join(root, ".git")
	return run()
}
