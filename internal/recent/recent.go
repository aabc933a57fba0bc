// Package recent holds a map that forgets its oldest entries, for work on input of any length.
package recent

// Map keeps at least the Limit entries that were put last, and at most twice as many.
type Map[K comparable, V any] struct {
	Limit        int
	newer, older map[K]V
}

// Get returns the value of a key, unless it has been forgotten.
func (m *Map[K, V]) Get(key K) (value V, found bool) {
	value, found = m.newer[key]
	if !found {
		value, found = m.older[key]
	}
	return value, found
}

// Put makes an entry the newest.
func (m *Map[K, V]) Put(key K, value V) {
	if m.newer == nil || len(m.newer) >= m.Limit {
		m.older = m.newer
		m.newer = map[K]V{}
	}
	m.newer[key] = value
}
