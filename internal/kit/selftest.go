package kit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitnova/hooks"
	"gitnova/internal/git"
	"gitnova/internal/git/receive"
)

const (
	hookTestSubject    = "live proof of the hook"
	witnessTestSubject = "live proof of the witness"
	selfTestTimeout    = time.Minute
	selfTestEmail      = "proof@example.com"
)

// A hookTestCase is two commits of one file each. The hook must accept the first,
// and reject the second with a message that contains badFile.
type hookTestCase struct {
	// setupCommands holds the arguments of each run of the hook's tool before the commits.
	setupCommands                        [][]string
	goodFile, goodText, badFile, badText string
}

// A sandbox is a temporary directory in which programs run without the user's configuration.
type sandbox struct {
	ctx context.Context
	dir string
	env []string
}

// runSelfTest runs test in a new sandbox, and reports its error or the message success.
func (d doctor) runSelfTest(ctx context.Context, subject, success string, test func(sandbox) error) {
	dir, err := os.MkdirTemp("", "nova-kit-")
	if err != nil {
		d.addResult(StatusUnknown, subject, "cannot create a temporary directory: %v", err)
		return
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, selfTestTimeout)
	defer cancel()
	env := slices.DeleteFunc(git.ForeignEnvironment(), func(pair string) bool {
		return strings.HasPrefix(pair, "NULLIUS_") || strings.HasPrefix(pair, "NOVA_BUS")
	})
	env = append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "XDG_CONFIG_HOME="+dir, "XDG_CACHE_HOME="+dir, "LocalAppData="+dir, "HOME="+dir,
		// Each commit and push would otherwise start git maintenance.
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
		"GIT_DEFAULT_HASH=sha1", "GIT_DEFAULT_REF_FORMAT=files",
		"GIT_AUTHOR_NAME=Proof", "GIT_AUTHOR_EMAIL="+selfTestEmail, "GIT_COMMITTER_NAME=Proof", "GIT_COMMITTER_EMAIL="+selfTestEmail)
	d.addTestResult(subject, success, test(sandbox{ctx, dir, env}))
}

func (d doctor) addTestResult(subject, success string, err error) {
	if err != nil {
		d.addResult(StatusFailed, subject, "%v", err)
	} else {
		d.addResult(StatusOK, subject, "%s", success)
	}
}

// runGit runs commands in the sandbox's working tree, and stops at the first failure.
func (s sandbox) runGit(commands ...[]string) (output string, err error) {
	for _, args := range commands {
		if output, err = runCommand(s.ctx, filepath.Join(s.dir, "work"), s.env, "", "git", args...); err != nil {
			break
		}
	}
	return output, err
}

// runTool is runGit for a git-nova tool, which need not be on PATH.
func (s sandbox) runTool(tool hooks.Tool, commands [][]string) error {
	for _, args := range commands {
		program, err := findProgram(string(tool))
		if err == nil {
			_, err = runCommand(s.ctx, filepath.Join(s.dir, "work"), s.env, "", program, args...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s sandbox) writeFile(name string, text []byte, perm os.FileMode) error {
	path := filepath.Join(s.dir, filepath.FromSlash(name))
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, perm))
}

// testHook tests the installed script of spec in a temporary repository.
func (d doctor) testHook(ctx context.Context, spec hookSpec) {
	nameIndex := slices.IndexFunc(spec.hookNames, func(name string) bool { return name != postCommit && readHook(d.hooksDir, name).hasScript(spec) })
	if nameIndex < 0 {
		d.addResult(StatusUnknown, hookTestSubject, "not run, because no hook is the kit's script for git %s", spec.command)
		return
	}
	// The user's own hook may have side effects, and another profile's script may reject the test's files.
	file := readHook(d.hooksDir, spec.hookNames[nameIndex])
	hook := hooks.Hook{Scripts: []hooks.Script{spec.script}, Programs: file.kitHook.Programs}
	perm := os.FileMode(0o600)
	if file.executable {
		perm = 0o700
	}
	operation, t, hookPath := "commit", spec.testCase, "work/.git/hooks/"+preCommit
	prepare := [][]string{{"init", "-q", "--template="}}
	var publish [][]string
	if spec.setup.Profile == ProfileRemote {
		operation, hookPath = "push", "remote/hooks/"+preReceive
		prepare = append(prepare, []string{"init", "-q", "--template=", "--bare", "../remote"},
			[]string{"--git-dir", "../remote", "config", receive.KindKey, spec.setup.Guard},
			[]string{"--git-dir", "../remote", "config", receive.BranchKey, "proof"})
		publish = [][]string{{"push", "-q", "../remote", "HEAD:" + git.BranchRef("proof")}}
	}
	d.runSelfTest(ctx, hookTestSubject, fmt.Sprintf("in a temporary repository, it accepted a valid %s and rejected an invalid one", operation), func(s sandbox) error {
		commitFile := func(file, text string) (string, error) {
			if err := s.writeFile("work/"+file, []byte(text), 0o600); err != nil {
				return "", err
			}
			return s.runGit(append([][]string{{"add", file}, {"commit", "-qm", "Proof"}}, publish...)...)
		}
		err := errors.Join(os.MkdirAll(filepath.Join(s.dir, "work"), 0o700), s.writeFile(hookPath, hook.Text(), perm))
		if err == nil {
			_, err = s.runGit(prepare...)
		}
		if err == nil {
			err = s.runTool(spec.tool, t.setupCommands)
		}
		if err != nil {
			return fmt.Errorf("cannot create the temporary repository: %w", err)
		}
		if _, err := commitFile(t.goodFile, t.goodText); err != nil {
			return fmt.Errorf("a valid %s was rejected: %w", operation, err)
		}
		if output, err := commitFile(t.badFile, t.badText); err == nil {
			return fmt.Errorf("an invalid %s was accepted", operation)
		} else if !strings.Contains(output, t.badFile) {
			return fmt.Errorf("an invalid %s failed for an unexpected reason: %w", operation, err)
		}
		return nil
	})
}
