package odb

import (
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"gitnova/internal/safefile"
)

func loosePath(dir string, id ID) string {
	name := id.String()
	return filepath.Join(dir, name[:2], name[2:])
}

// readLoose returns ErrTooLarge, without inflating the content, if it exceeds maxBytes.
func readLoose(path string, maxBytes int64) (Object, error) {
	reader, err := openLoose(path)
	if err != nil {
		return Object{}, err
	}
	return reader.readAndClose(maxBytes)
}

func readLooseSize(path string) (int64, error) {
	reader, err := openLoose(path)
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	return reader.Size, nil
}

func openLoose(path string) (*Reader, error) {
	file, err := safefile.Open(path)
	if err != nil {
		return nil, err
	}
	stream, err := inflateFile(file, 0)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	reader := &Reader{content: stream, release: func() {
		stream.release()
		_ = file.Close()
	}}
	if reader.Type, reader.Size, err = readLooseHeader(stream); err != nil {
		reader.Close()
		return nil, err
	}
	return reader, nil
}

func readLooseHeader(stream io.Reader) (Type, int64, error) {
	var header [32]byte
	for n := range header {
		if _, err := io.ReadFull(stream, header[n:n+1]); err != nil {
			return 0, 0, err
		}
		if header[n] != 0 {
			continue
		}
		name, digits, _ := strings.Cut(string(header[:n]), " ")
		kind, typeErr := plumbing.ParseObjectType(name)
		if size, err := strconv.ParseInt(digits, 10, 64); err == nil && typeErr == nil {
			return kind, size, nil
		}
		break
	}
	return 0, 0, errors.New("invalid object header")
}
