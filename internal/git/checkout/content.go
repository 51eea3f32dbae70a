package checkout

import (
	"bytes"
	"errors"
	"io"
	"os"

	"gitnova/internal/git"
)

// hasBlobContent reports whether the regular file at diskPath, which has size bytes, is
// the blob expectedID, either exactly or with the CRLF line endings that core.autocrlf or
// an eol attribute checks out. It streams the file, and a read error returns false.
func hasBlobContent(repo *git.Repo, diskPath string, size int64, expectedID git.ID) bool {
	file, err := os.Open(diskPath)
	if err != nil {
		return false
	}
	defer file.Close()
	const minBufferBytes, maxBufferBytes = 16, 64 << 10
	buffer := make([]byte, min(size+minBufferBytes, maxBufferBytes))
	hasher := repo.NewBlobHasher(size)
	normalizedSize, err := copyWithLF(io.Discard, io.TeeReader(file, hasher), buffer)
	if err != nil || hasher.GetID() == expectedID {
		return err == nil
	} else if _, err := file.Seek(0, io.SeekStart); err != nil || normalizedSize == size {
		return false
	}
	hasher = repo.NewBlobHasher(normalizedSize)
	_, err = copyWithLF(hasher, file, buffer)
	return err == nil && hasher.GetID() == expectedID
}

// copyWithLF copies source to out with each CRLF replaced by LF, and returns the number
// of bytes written.
func copyWithLF(out io.Writer, source io.Reader, buffer []byte) (total int64, err error) {
	for carriedBytes := 0; ; {
		n, readErr := source.Read(buffer[carriedBytes:])
		chunk := buffer[:carriedBytes+n]
		// A final CR is carried over, because the next chunk may start with its LF.
		if carriedBytes = 0; readErr == nil && bytes.HasSuffix(chunk, []byte("\r")) {
			chunk, carriedBytes = chunk[:len(chunk)-1], 1
		}
		for line := range bytes.Lines(chunk) {
			if length := len(line); bytes.HasSuffix(line, []byte("\r\n")) {
				line = append(line[:length-2], '\n')
			}
			if _, err := out.Write(line); err != nil {
				return total, err
			}
			total += int64(len(line))
		}
		if errors.Is(readErr, io.EOF) {
			return total, nil
		} else if readErr != nil {
			return total, readErr
		}
		buffer[0] = '\r'
	}
}
