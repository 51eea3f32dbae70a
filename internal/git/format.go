package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"gitnova/internal/git/config"
	"gitnova/internal/git/odb"
)

// supportedExtensions omits compatObjectFormat, which requires every writer to
// record a second hash of each object.
var supportedExtensions = []string{
	"noop", "noop-v1", "objectformat", "partialclone", "preciousobjects",
	"refstorage", "relativeworktrees", "submodulepathconfig", "worktreeconfig",
}

// readFormat records the object format and the ref storage, and returns an error
// if repositoryConfig requires an unknown feature.
func (r *Repo) readFormat(repositoryConfig config.Config) error {
	version := repositoryConfig.Int("core.repositoryFormatVersion", 0)
	if version > 1 {
		return fmt.Errorf("repository format %d is not supported", version)
	}
	format, storage := repositoryConfig.Get("extensions.objectFormat"), repositoryConfig.Get("extensions.refStorage")
	if r.isSHA256 = format == "sha256"; !r.isSHA256 && format != "" && format != "sha1" {
		return fmt.Errorf("object format %q is not supported; expected sha1 or sha256", format)
	}
	if r.usesReftable = storage == "reftable"; !r.usesReftable && storage != "" && storage != "files" {
		return fmt.Errorf("ref storage %q is not supported; expected files or reftable", storage)
	}
	// Git ignores unknown extensions in format 0, which predates them.
	for _, setting := range repositoryConfig {
		if name, isExtension := strings.CutPrefix(setting.Key, "extensions."); isExtension && version == 1 && !slices.Contains(supportedExtensions, name) {
			return fmt.Errorf("repository extension %q is not supported; use a clone without it", setting.Key)
		}
	}
	return nil
}

// SHA1Remedy is the advice for a bus or an anchor branch in a SHA-256 repository.
const SHA1Remedy = "create a SHA-1 repository with: git init --bare --object-format=sha1 DIRECTORY"

// RequireSHA1 returns an error for a SHA-256 repository, whose objects and refs
// this package can read but not write.
func (r *Repo) RequireSHA1() error {
	if r.isSHA256 {
		return fmt.Errorf("%s uses SHA-256, but a bus or an anchor branch requires SHA-1; %s", r.GetRoot(), SHA1Remedy)
	}
	return nil
}

// GetHashSize returns the length in bytes of an object name in r's trees and index.
func (r *Repo) GetHashSize() int {
	if r.isSHA256 {
		return sha256.Size
	}
	return sha1.Size
}

// ParseID parses a full object name in r's object format.
func (r *Repo) ParseID(text string) (ID, bool) {
	if !r.isSHA256 {
		return ParseID(text)
	}
	name, err := hex.DecodeString(text)
	if err != nil || len(name) != sha256.Size {
		return ID{}, false
	}
	return r.Objects.MakeID(name), true
}

// FormatID returns the full object name of id. In a SHA-256 repository, ID.String
// returns only an abbreviation.
func (r *Repo) FormatID(id ID) string { return r.Objects.FormatID(id) }

// HashBlob returns the ID that a blob with the given content has in r.
func (r *Repo) HashBlob(content []byte) ID {
	hasher := r.NewBlobHasher(int64(len(content)))
	hasher.Write(content)
	return hasher.GetID()
}

// A BlobHasher computes the ID of a blob whose content is written to it.
type BlobHasher struct {
	hash.Hash
	objects *odb.Store
}

// NewBlobHasher is [Repo.HashBlob] for streamed content of size bytes.
func (r *Repo) NewBlobHasher(size int64) BlobHasher {
	if !r.isSHA256 {
		return BlobHasher{Hash: plumbing.NewHasher(odb.Blob, size).Hash, objects: r.Objects}
	}
	hasher := BlobHasher{Hash: sha256.New(), objects: r.Objects}
	fmt.Fprintf(hasher, "blob %d\x00", size)
	return hasher
}

// GetID returns the ID of the content that was written.
func (h BlobHasher) GetID() ID { return h.objects.MakeID(h.Sum(nil)) }
