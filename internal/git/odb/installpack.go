package odb

import (
	"crypto/sha1"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"

	"gitnova/internal/safefile"
)

// installPack writes the pack and its index to the store.
func (r *ReceivedPack) installPack() error {
	s := r.store
	var checksum ID
	directory := filepath.Join(s.dirs[0], "pack")
	temporaryPath, err := s.writeTemporaryFile(directory, func(out io.Writer) (err error) {
		checksum, err = r.encodeCompletePack(out)
		return err
	})
	if err != nil {
		return err
	}
	basePath := filepath.Join(directory, "pack-"+checksum.String())
	// Readers find a pack through its index, so the pack must be durable first.
	if err := renameTemporaryFile(temporaryPath, basePath+".pack"); err != nil {
		return err
	} else if err := safefile.SyncDir(directory); err != nil {
		return err
	}
	return s.installFiles(map[string]fileEncoder{basePath + ".idx": func(out io.Writer) error {
		return encodePackIndex(out, r.entries, checksum)
	}})
}

// encodeCompletePack writes the pack followed by the delta bases that it lacks.
func (r *ReceivedPack) encodeCompletePack(file io.Writer) (ID, error) {
	p := r.pack
	slices.SortFunc(r.externalBases, compareIDs)
	bases := slices.DeleteFunc(slices.Compact(r.externalBases), func(id ID) bool {
		_, isInPack := p.received[id]
		return isInPack
	})
	checksum := sha1.New()
	out := &countingWriter{Writer: io.MultiWriter(file, checksum)}
	if _, err := out.Write(encodePackHeader(len(r.entries) + len(bases))); err != nil {
		return ID{}, err
	} else if err := p.copyRange(out, packHeaderBytes, int64(len(p.data))); err != nil {
		return ID{}, err
	}
	for _, id := range bases {
		base, err := r.store.OpenObject(id)
		if err != nil {
			return ID{}, err
		}
		offset, entryChecksum := out.byteCount, crc32.NewIEEE()
		err = writeEntry(io.MultiWriter(out, entryChecksum), base.Type, nil, base.Size, base)
		if base.Close(); err != nil {
			return ID{}, err
		}
		r.entries = append(r.entries, indexEntry{id: id, checksum: entryChecksum.Sum32(), offset: offset})
	}
	sum := checksum.Sum(nil)
	_, err := file.Write(sum)
	return ID(sum), err
}

type countingWriter struct {
	io.Writer
	byteCount int64
}

func (w *countingWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.byteCount += int64(n)
	return n, err
}
