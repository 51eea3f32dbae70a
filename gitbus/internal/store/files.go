package store

import (
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/textfile"
)

// ReadStateFile returns the content of a state file, or nil if it is missing. It
// returns a *[format.Refused] if the file is not regular or its lane is not a directory.
func (v *View) ReadStateFile(path string) ([]byte, error) {
	if text, ok := v.stateFiles.Load(path); ok {
		return text.([]byte), nil
	}
	if format.IsInLane(path) {
		if lane, err := v.Lookup(format.LaneOf(path)); err != nil {
			return nil, err
		} else if lane.Exists() && lane.Mode != git.Dir {
			return nil, format.NewRefusedf("%s is %s, and a lane must be a directory; replace it and commit", lane.Path, DescribeMode(lane.Mode))
		}
	}
	entry, err := v.Lookup(path)
	if err != nil || !entry.Exists() {
		return nil, err
	} else if !entry.Mode.IsFile() {
		return nil, format.NewRefusedf("%s is %s, and must be a regular file; replace it and commit", path, DescribeMode(entry.Mode))
	}
	text, err := v.readFile(entry, format.MaxStateBytes)
	if err == nil {
		v.stateFiles.Store(path, text)
	}
	return text, err
}

// ReadStateFileOrEmpty is [View.ReadStateFile], but treats a path that is not a
// regular file as missing.
func (v *View) ReadStateFileOrEmpty(path string) ([]byte, error) {
	text, err := v.ReadStateFile(path)
	if format.IsErrorType[*format.Refused](err) {
		return nil, nil
	}
	return text, err
}

// ReadRootFile returns the content of a file at the bus's root, or nil if it is
// missing. It returns a problem if the file is not regular or exceeds maxBytes.
func (v *View) ReadRootFile(name string, maxBytes int) (text []byte, problem string, err error) {
	entry, err := v.Lookup(name)
	if err != nil || !entry.Exists() {
		return nil, "", err
	} else if !entry.Mode.IsFile() {
		return nil, FormatIrregularFile(entry.Mode), nil
	}
	if text, err = v.readFile(entry, maxBytes); format.IsErrorType[*textfile.TooLargeError](err) {
		return nil, format.DescribeOverLimit("bytes", maxBytes), nil
	}
	return text, "", err
}

// readFile returns a non-nil slice for an empty file, since nil means a missing one.
func (v *View) readFile(entry git.Entry, maxBytes int) ([]byte, error) {
	text, err := v.Files.Read(entry, int64(maxBytes))
	if err != nil {
		return nil, err
	} else if text == nil {
		return []byte{}, nil
	}
	return text, nil
}

// FormatIrregularFile returns the problem for a path that has mode and must be a regular file.
func FormatIrregularFile(mode git.Mode) string {
	return "it is " + DescribeMode(mode) + ", and must be a regular file"
}

// DescribeMode returns a noun phrase for mode, such as "a symlink".
func DescribeMode(mode git.Mode) string {
	switch mode {
	case git.Dir:
		return "a directory"
	case git.Symlink:
		return "a symlink"
	case git.Gitlink:
		return "a submodule"
	case git.Special:
		return "a pipe, socket or device"
	}
	return "a file"
}

// TrimFileName returns the text of err without its "name:" prefix, for a finding
// whose location already names the file. "name:3: text" becomes "line 3: text".
func TrimFileName(name string, err error) string {
	if text, found := strings.CutPrefix(err.Error(), name+": "); found {
		return text
	}
	if text, found := strings.CutPrefix(err.Error(), name+":"); found {
		return "line " + text
	}
	return err.Error()
}
