package busweb

import "sync"

// maxCachedResults bounds the memory of a resultCache.
const maxCachedResults = 32

// A resultCache holds the results of reads at one version of the bus.
type resultCache struct {
	// mutex is held during a read, so that several tabs neither repeat it nor multiply its memory.
	mutex   sync.Mutex
	version string
	results map[string]any
}

// readCached returns the result of read for key at version. Callers must not modify it. Errors are not cached.
func readCached[T any](cache *resultCache, version, key string, read func() (T, error)) (T, error) {
	cache.mutex.Lock()
	defer cache.mutex.Unlock()
	if result, isCached := cache.results[key].(T); isCached && cache.version == version {
		return result, nil
	} else if cache.version != version || len(cache.results) >= maxCachedResults {
		cache.version, cache.results = version, map[string]any{}
	}
	result, err := read()
	if err == nil {
		cache.results[key] = result
	}
	return result, err
}
