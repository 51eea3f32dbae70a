package preview

import "testing"

func TestCacheIsBoundedAndPruned(t *testing.T) {
	var cache Cache
	text := make([]byte, MaxTextBytes)
	for _, hash := range []string{"a", "b", "b", "c"} {
		cache.Put(hash, text)
	}
	if cache.get("a") != nil || cache.get("b") == nil || cache.totalBytes != maxTotalBytes {
		t.Errorf("the cache holds %d texts and %d bytes", len(cache.texts), cache.totalBytes)
	}
	cache.prune(func() (map[string]bool, error) {
		cache.Put("late", []byte("{}")) // arrives after the pending requests were listed
		return map[string]bool{"b": true}, nil
	})
	if len(cache.texts) != 1 || cache.get("late") == nil {
		t.Errorf("the cache holds %d texts; expected only the late one", len(cache.texts))
	}
}
