// Package cachefile stores derived data in a file that may be deleted, corrupted
// or written concurrently at any time. An invalid file loads as empty, so writes
// need no lock and no fsync, and callers may ignore write errors.
//
// The format is the quoted key, a newline, the content, and the little-endian
// CRC-32 of all preceding bytes.
package cachefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strconv"
)

const (
	// spareCapacity lets callers append a few records to loaded content without copying it.
	spareCapacity = 512
	// maxFileBytes bounds the memory that a damaged file can cost.
	maxFileBytes = 512 << 20
)

// A File is one cache file. Its directory must exist. It is not safe for concurrent use.
type File struct {
	Path string
	// Key identifies the format version and the inputs of the content. A file
	// that was written with another key loads as empty.
	Key string
	// Perm is the mode of a new file before the umask; 0 means 0o666.
	Perm fs.FileMode
	// Root, if not nil, confines Path.
	Root *os.Root

	// checksumOffset is 0 unless the last operation found or left a valid file.
	checksumOffset int64
	checksum       uint32
}

// Load returns the content, or nil if the file is missing, corrupt or over 512 MiB, or has another key.
func (f *File) Load() []byte {
	f.checksumOffset = 0
	data, err := f.readAll()
	header, end := f.formatHeader(), len(data)-crc32.Size
	if err != nil || end < len(header) || !bytes.HasPrefix(data, header) {
		return nil
	}
	if f.checksum = crc32.ChecksumIEEE(data[:end]); f.checksum != binary.LittleEndian.Uint32(data[end:]) {
		return nil
	}
	f.checksumOffset = int64(end)
	return data[len(header):end]
}

// Replace sets the content.
func (f *File) Replace(content []byte) error {
	f.checksumOffset = 0
	return f.Append(content)
}

// Append extends the content that f last loaded or wrote, in time proportional
// to len(content). If there is none, it replaces the file.
func (f *File) Append(content []byte) error {
	flags, offset := os.O_WRONLY|os.O_CREATE, f.checksumOffset
	var data []byte
	if offset == 0 {
		flags, data, f.checksum = flags|os.O_TRUNC, f.formatHeader(), 0
	}
	data = append(data, content...)
	// After a failed write, the checksum still covers these bytes, so later
	// appends cannot produce a valid file that lacks them.
	f.checksum, f.checksumOffset = crc32.Update(f.checksum, crc32.IEEETable, data), offset+int64(len(data))
	file, err := f.open(flags)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(binary.LittleEndian.AppendUint32(data, f.checksum), offset)
	return errors.Join(err, file.Close())
}

func (f *File) formatHeader() []byte { return append(strconv.AppendQuote(nil, f.Key), '\n') }

func (f *File) open(flags int) (*os.File, error) {
	if f.Root != nil {
		return f.Root.OpenFile(f.Path, flags, cmp.Or(f.Perm, 0o666))
	}
	return os.OpenFile(f.Path, flags, cmp.Or(f.Perm, 0o666))
}

func (f *File) readAll() ([]byte, error) {
	file, err := f.open(os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() > maxFileBytes {
		return nil, err
	}
	data := make([]byte, info.Size(), info.Size()+spareCapacity)
	_, err = io.ReadFull(file, data)
	return data, err
}
