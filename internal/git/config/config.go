// Package config reads git's configuration as git does. go-git's reader fails
// on valid files and follows no includes, and a git subprocess would cost a
// third of a fast verb's run time.
package config

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Config lists settings in the order in which git reads them. The last value of a key wins.
type Config []Setting

// normalizeKey lower-cases a key's section and name, but not its subsection.
func normalizeKey(key string) string {
	first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
	if first < 0 {
		return strings.ToLower(key)
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// Lookup returns the effective setting of key.
func (c Config) Lookup(key string) (Setting, bool) {
	key = normalizeKey(key)
	for _, setting := range slices.Backward(c) {
		if setting.Key == key {
			return setting, true
		}
	}
	return Setting{}, false
}

// Get returns a key's value, or "" if it has none.
func (c Config) Get(key string) string {
	setting, _ := c.Lookup(key)
	return setting.Value
}

// GetAll returns every value of a key.
func (c Config) GetAll(key string) []string {
	key = normalizeKey(key)
	var values []string
	for _, setting := range c {
		if setting.Key == key {
			values = append(values, setting.Value)
		}
	}
	return values
}

// Bool returns the boolean value of key, or fallback if it is unset or invalid.
func (c Config) Bool(key string, fallback bool) bool {
	if setting, set := c.Lookup(key); set {
		if value, err := setting.Bool(); err == nil {
			return value
		}
	}
	return fallback
}

// Int returns the integer value of key, or fallback if it is unset or invalid.
func (c Config) Int(key string, fallback int) int {
	if n, err := strconv.Atoi(c.Get(key)); err == nil {
		return n
	}
	return fallback
}

// Bool parses the value as a git boolean.
func (s Setting) Bool() (bool, error) {
	switch strings.ToLower(s.Value) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off", "":
		return s.Bare, nil
	}
	n, err := strconv.Atoi(s.Value)
	if err != nil {
		return false, fmt.Errorf("%s:%d: %s requires true or false", s.Origin, s.Line, s.Key)
	}
	return n != 0, nil
}

// ExpandPath replaces a leading ~ or ~user, as git does in a path setting.
func ExpandPath(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, rest, _ := strings.Cut(path[1:], "/")
	dir := getHomeDirectory()
	if name != "" {
		account, err := user.Lookup(name)
		if err != nil {
			return path
		}
		dir = account.HomeDir
	}
	return dir + "/" + rest
}

func getHomeDirectory() string {
	if dir := os.Getenv("HOME"); dir != "" {
		return dir
	}
	dir, _ := os.UserHomeDir() // without a home directory there is no user config
	return dir
}

// UserFile returns the path of one of git's per-user files, such as "ignore".
func UserFile(name string) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", name)
	}
	return filepath.Join(getHomeDirectory(), ".config", "git", name)
}
