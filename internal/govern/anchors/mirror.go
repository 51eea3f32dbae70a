package anchors

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/keys"
	"gitnova/internal/jsonutil"
	"gitnova/internal/textfile"
)

const maxPeersFileBytes = 1 << 20

var peerNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// A Peer is another operator's published anchor.
type Peer struct {
	Name        string `json:"name"`
	Repo        string `json:"repo"`
	Branch      string `json:"branch"`
	Path        string `json:"path"`
	TrustedKeys string `json:"trusted_keys"`
}

// LoadPeers reads {"peers":[...]}. Relative paths are resolved against the file's directory.
func LoadPeers(path string) ([]Peer, error) {
	text, err := textfile.ReadFile(path, maxPeersFileBytes)
	if err != nil {
		return nil, err
	}
	var file struct {
		Peers []Peer `json:"peers"`
	}
	if err := jsonutil.DecodeObject(text, &file, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(file.Peers) == 0 {
		return nil, fmt.Errorf(`%s: "peers" is missing or empty`, path)
	}
	names := map[string]bool{}
	for i := range file.Peers {
		peer := &file.Peers[i]
		peer.Branch, peer.Path = cmp.Or(peer.Branch, DefaultBranch), cmp.Or(peer.Path, DefaultName)
		switch err = (Remote{Branch: peer.Branch, Name: peer.Path}).Validate(); {
		case !peerNamePattern.MatchString(peer.Name):
			err = fmt.Errorf("invalid name %.80q: expected up to 64 ASCII letters, digits and . _ -", peer.Name)
		case names[strings.ToLower(peer.Name)]:
			err = fmt.Errorf("duplicate name %q", peer.Name)
		case peer.Repo == "" || peer.TrustedKeys == "":
			err = errors.New(`"repo" and "trusted_keys" are required`)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: peer %d: %w", path, i+1, err)
		}
		names[strings.ToLower(peer.Name)] = true
		if isRelativePath(peer.Repo) {
			peer.Repo = filepath.Join(filepath.Dir(path), peer.Repo)
		}
		if !filepath.IsAbs(peer.TrustedKeys) {
			peer.TrustedKeys = filepath.Join(filepath.Dir(path), peer.TrustedKeys)
		}
	}
	return file.Peers, nil
}

// Mirror fetches and verifies the peer's anchor, and publishes it as
// peers/NAME.jsonl on r's branch. It must extend the copy that is already there.
func (r Remote) Mirror(ctx context.Context, peer Peer, cacheDir string) (PublishResult, error) {
	trusted, err := keys.LoadTrusted(peer.TrustedKeys)
	if err != nil {
		return PublishResult{}, err
	}
	content, err := Remote{URL: peer.Repo, Branch: peer.Branch, Name: peer.Path, Timeout: r.Timeout}.Fetch(ctx)
	if err != nil && !errors.Is(err, ErrNoRecords) { // no records is a rollback if the mirror has any
		return PublishResult{}, err
	}
	if err := chain.VerifyAnchorAlone(ctx, bytes.NewReader(content), trusted); err != nil {
		return PublishResult{}, cmp.Or[error](ctx.Err(), &IntegrityError{err.Error()})
	}
	r.Name = "peers/" + peer.Name + ".jsonl"
	return r.publishRecords(ctx, splitRecords(content), "the peer's anchor", cacheDir)
}
