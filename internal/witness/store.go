package witness

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gitnova/internal/safefile"
)

// The directories that recording uses. RunsDir and ProbesDir are inside OptInDir.
const (
	OptInDir  = ".nullius"
	RunsDir   = "runs"
	ProbesDir = "probes"
)

const unknownSession = "unknown-session"

// Journals hold reply text, so only their owner may read them.
const (
	privateDirectoryMode = 0o700
	privateFileMode      = 0o600
)

func isEnvironmentFlagSet(variable string) bool {
	value := os.Getenv(variable)
	return value == "1" || value == "true"
}

// resolveProjectRoot never searches upward: a parent directory's opt-in does not apply.
func resolveProjectRoot(explicitRoot string, p Payload) (string, error) {
	return filepath.Abs(cmp.Or(explicitRoot, os.Getenv("NULLIUS_WITNESS_ROOT"), os.Getenv("CLAUDE_PROJECT_DIR"), p.fields.getText("cwd")))
}

func (p Payload) getSessionName() string {
	return sanitizeFileName(p.fields.getText("session_id"), unknownSession)
}

// isRecordingEnabled reports whether the user has opted in to journals in root.
func isRecordingEnabled(root string) bool {
	_, err := os.Lstat(filepath.Join(root, OptInDir))
	return err == nil || isEnvironmentFlagSet("NULLIUS_WITNESS")
}

// openPrivateDirectory opens the subdirectory name of .nullius, creating it and its
// .gitignore if necessary. Paths opened through the result cannot escape it.
func openPrivateDirectory(root, name string) (*os.Root, error) {
	path := root
	for _, element := range []string{OptInDir, name} {
		path = filepath.Join(path, element)
		err := os.Mkdir(path, privateDirectoryMode)
		if errors.Is(err, fs.ErrExist) {
			// A cloned repository can contain a symlink here.
			var info fs.FileInfo
			if info, err = os.Lstat(path); err == nil && !info.IsDir() {
				err = fmt.Errorf("%s is a file or a symlink, not a directory", path)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	dir, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	// The file is empty if a recorder was killed while writing it.
	if info, statErr := dir.Lstat(".gitignore"); statErr != nil || info.Size() == 0 {
		if err := dir.WriteFile(".gitignore", []byte("*\n"), privateFileMode); err != nil {
			return nil, errors.Join(err, dir.Close())
		}
	}
	return dir, nil
}

// saveProbe keeps the latest payload of each event, and of each event and tool.
func saveProbe(root string, p Payload, raw []byte) error {
	dir, err := openPrivateDirectory(root, ProbesDir)
	if err != nil {
		return err
	}
	defer dir.Close()
	err = replaceFile(dir, sanitizeFileName(p.Event, "unknown")+".json", raw)
	if err == nil && p.Tool != "" {
		err = replaceFile(dir, sanitizeFileName(p.Event+"-"+p.Tool, "unknown")+".json", raw)
	}
	return err
}

// replaceFile atomically and durably replaces the file name, a direct child of dir.
func replaceFile(dir *os.Root, name string, data []byte) error {
	temp := fmt.Sprintf("%s.%d.tmp", name, os.Getpid())
	file, err := dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, privateFileMode)
	if err != nil {
		return err
	}
	err = safefile.WriteSyncClose(file, data)
	if err == nil {
		err = dir.Rename(temp, name)
	}
	if err != nil {
		_ = dir.Remove(temp)
		return err
	}
	return safefile.SyncDir(dir.Name())
}

func appendFile(dir *os.Root, name string, data []byte) error {
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, privateFileMode)
	if err != nil {
		return err
	}
	return errors.Join(appendOrRollBack(file, data), file.Close())
}

// appendOrRollBack appends data to file, which must be open with O_APPEND. It
// truncates a partial write, such as one to a full disk.
func appendOrRollBack(file *os.File, data []byte) error {
	written, err := file.Write(data)
	if err != nil && written > 0 {
		if info, statErr := file.Stat(); statErr == nil {
			_ = file.Truncate(info.Size() - int64(written))
		}
	}
	return err
}
