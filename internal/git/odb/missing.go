package odb

import (
	"os"
	"slices"
)

// ListMissing returns those of ids that are not in the store. For a SHA-256
// repository it returns all of them, because git would fetch each one to answer.
func (s *Store) ListMissing(ids []ID) ([]ID, error) {
	packs, err := s.listPacks(true)
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(ids), func(id ID) bool {
		_, isStaged := s.staged[id]
		return isStaged || slices.ContainsFunc(packs, func(p *pack) bool {
			_, isPacked := p.index.find(id)
			return isPacked
		}) || slices.ContainsFunc(s.dirs, func(dir string) bool {
			_, err := os.Lstat(loosePath(dir, id))
			return err == nil
		})
	}), err
}

// MayLack reports whether ListMissing would return id. It is faster for an object that exists.
func (s *Store) MayLack(id ID) bool {
	if s.backend != nil {
		return true
	}
	_, err := s.Size(id)
	return err != nil
}
