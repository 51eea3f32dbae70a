package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"gitnova/internal/bench/harness"
)

// compareReservations times reserve beside send, and how reservations --staged scales.
func (s *suite) compareReservations() error {
	agents, err := s.createProject("", 0, 2)
	if err != nil {
		return err
	}
	reserve := func() error { return agents[1].Run("reserve", "src/*.go", "--reason", "timing") }
	if err := s.Compare("Local bus: reserve, beside send", harness.Candidate{Run: reserve}, harness.Candidate{Run: agents[1].Send}); err != nil {
		return err
	}
	large, largeErr := s.prepareStagedCheck(1000)
	small, smallErr := s.prepareStagedCheck(1)
	if err := errors.Join(largeErr, smallErr); err != nil {
		return err
	}
	return s.Compare("reservations --staged: 1,000 reservations and 1,000 paths, beside one of each", large, small)
}

// prepareStagedCheck stages count files, beside count paths and globs that another participant holds.
func (s *suite) prepareStagedCheck(count int) (harness.Candidate, error) {
	agents, err := s.createProject("", 0, 2)
	if err != nil {
		return harness.Candidate{}, err
	}
	args := []string{"reserve", "--reason", "timing"}
	for index := range count {
		directory := fmt.Sprint("src/package", index%40)
		args = append(args, fmt.Sprintf([]string{"%s/held%d.go", "%s/held%d", "%s/held%d*.go", "%s/**/*_held%d.go"}[index/40%4], directory, index))
		directory = filepath.Join(agents[0].Dir, directory)
		if err := errors.Join(os.MkdirAll(directory, 0o777), os.WriteFile(filepath.Join(directory, fmt.Sprint("file", index, ".go")), []byte("package p\n"), 0o666)); err != nil {
			return harness.Candidate{}, err
		}
	}
	err = errors.Join(agents[1].Run(args...), harness.Run(s.Command(agents[0].Dir, "git", "add", ".")))
	return harness.Candidate{Run: func() error { return agents[0].Run("reservations", "--staged") }}, err
}
