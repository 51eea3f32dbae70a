//go:build unix

package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// An Account is a user of this machine.
type Account struct {
	uid uint32
	// credential is nil if the account is the current user.
	credential *syscall.Credential
}

// LookupAccount finds an account by name or uid. The caller must be that account or root.
func LookupAccount(name string) (*Account, error) {
	account, err := user.Lookup(name)
	if _, parseErr := strconv.Atoi(name); err != nil && parseErr == nil {
		account, err = user.LookupId(name)
	}
	if err != nil {
		return nil, err
	}
	groups, err := account.GroupIds()
	if err != nil {
		return nil, err
	}
	var ids []uint32
	for _, text := range append([]string{account.Uid, account.Gid}, groups...) {
		id, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return nil, err
		}
		ids = append(ids, uint32(id))
	}
	switch os.Geteuid() {
	case int(ids[0]):
		return &Account{uid: ids[0]}, nil
	case 0:
		return &Account{uid: ids[0], credential: &syscall.Credential{Uid: ids[0], Gid: ids[1], Groups: ids[2:]}}, nil
	}
	return nil, fmt.Errorf("run the audit as root, or as %s", account.Username)
}

// hasAccess runs test(1) as the account, so that ACLs and read-only mounts apply.
func (a *Account) hasAccess(ctx context.Context, access, path string) (bool, error) {
	probe := exec.CommandContext(ctx, "/bin/sh", "-c", `test "$1" "$2"`, "sh", access, path)
	probe.Dir, probe.Env, probe.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Credential: a.credential}
	err := probe.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}

func (a *Account) isOwner(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Uid == a.uid
}

// ListExposures describes each forbidden access to s that the account has.
func (a *Account) ListExposures(ctx context.Context, s Subject) (exposures []string, err error) {
	components, err := resolveComponents(s.Path)
	if err != nil {
		return nil, err
	}
	last := components[len(components)-1]
	if last.info == nil && (!s.MayBeAbsent || filepath.Base(last.path) != filepath.Base(s.Path)) {
		return nil, fmt.Errorf("%s does not exist", last.path)
	}
	checkAccess := func(access, path, exposure string) {
		if allowed, probeErr := a.hasAccess(ctx, access, path); probeErr != nil {
			err = probeErr
		} else if allowed && !slices.Contains(exposures, exposure) {
			exposures = append(exposures, exposure)
		}
	}
	if s.Secret {
		checkAccess("-r", last.path, "can read it")
	}
	checkAccess("-w", last.path, "can write it")
	for _, component := range components {
		if component.info != nil && a.isOwner(component.info) {
			exposures = append(exposures, "owns "+component.path+" and can change its mode")
		}
		parentInfo, statErr := os.Stat(filepath.Dir(component.path))
		if statErr != nil {
			return nil, statErr
		}
		// In a sticky directory, an entry that another user owns cannot be replaced.
		if component.info == nil || parentInfo.Mode()&fs.ModeSticky == 0 {
			checkAccess("-w", filepath.Dir(component.path), "can replace it, because it can write the directory "+filepath.Dir(component.path))
		}
	}
	return exposures, err
}

// A pathComponent is an entry that the kernel looks up to resolve a path.
// info is nil if the entry does not exist.
type pathComponent struct {
	path string
	info fs.FileInfo
}

// resolveComponents resolves path as the kernel does. Replacing any returned
// component, directory or symlink, replaces the file.
func resolveComponents(path string) (components []pathComponent, err error) {
	if !filepath.IsAbs(path) {
		workingDir, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		path = workingDir + "/" + path
	}
	currentDir, remaining := "/", strings.Split(path, "/")
	for len(remaining) > 0 && len(components) < 1000 {
		name := remaining[0]
		remaining = remaining[1:]
		next := filepath.Join(currentDir, name)
		if name == "" || name == "." || name == ".." {
			currentDir = next
			continue
		}
		info, err := os.Lstat(next)
		if errors.Is(err, fs.ErrNotExist) {
			return append(components, pathComponent{path: next}), nil
		} else if err != nil {
			return nil, err
		}
		if components = append(components, pathComponent{next, info}); info.Mode().Type() != fs.ModeSymlink {
			currentDir = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			return nil, err
		}
		if remaining = append(strings.Split(target, "/"), remaining...); filepath.IsAbs(target) {
			currentDir = "/"
		}
	}
	if len(remaining) > 0 || len(components) == 0 {
		return nil, fmt.Errorf("%s does not resolve to a file", path)
	}
	return components, nil
}
