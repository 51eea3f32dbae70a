package main

import (
	"fmt"

	"gitnova/internal/cli"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/textfile"
)

// readInput parses the file at path, or stdin for "-". Errors start with inputName.
func readInput[T any](c *cli.Call, inputName, path string, parse func([]byte) (T, error)) (value T, err error) {
	var text []byte
	if path == "-" {
		text, err = textfile.Read(c.Stdin, "stdin", kernel.MaxInputBytes)
	} else {
		text, err = textfile.ReadFile(path, kernel.MaxInputBytes)
	}
	if err != nil {
		return value, fmt.Errorf("%s: %w", inputName, err)
	}
	if value, err = parse(text); err != nil {
		return value, fmt.Errorf("%s %s: %w", inputName, path, err)
	}
	return value, nil
}
