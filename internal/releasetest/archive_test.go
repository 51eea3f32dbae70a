package releasetest

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"os"
)

// extractArchive extracts a .tar.gz file. It keeps hard links, by which a checkout's
// journal identifies its lock files.
func extractArchive(archivePath, directory string) error {
	file, err := os.Open(archivePath)
	if err != nil {
		return err
	}
	defer file.Close()
	stream, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(directory)
	if err != nil {
		return err
	}
	defer root.Close()
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := extractEntry(root, header, archive); err != nil {
			return err
		}
	}
}

func extractEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(header.Name, 0o777)
	case tar.TypeLink:
		return root.Link(header.Linkname, header.Name)
	case tar.TypeReg:
		data, err := io.ReadAll(content)
		return errors.Join(err, root.WriteFile(header.Name, data, header.FileInfo().Mode().Perm()))
	}
	return nil // git archive adds a global header
}
