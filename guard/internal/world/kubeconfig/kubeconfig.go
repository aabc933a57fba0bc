// Package kubeconfig reads from kubectl's configuration which server a context leads to. It keeps no credential.
package kubeconfig

import "cmp"

// Config is the sum of some files. The zero value has no context.
type Config struct {
	CurrentContext string
	// clusters maps a context to its cluster, and servers a cluster to its address.
	clusters, servers map[string]string
}

// ClusterOf returns the name of a context's cluster, or "".
func (c Config) ClusterOf(context string) string { return c.clusters[context] }

// ServerOf returns a cluster's address, or "".
func (c Config) ServerOf(cluster string) string { return c.servers[cluster] }

// Add reads one more file. As in kubectl, the first file that has a name keeps it.
func (c *Config) Add(text string) {
	if c.clusters == nil {
		c.clusters, c.servers = map[string]string{}, map[string]string{}
	}
	var section list
	top := -1
	for field := range fields(text) {
		if top < 0 {
			top = field.depth
		}
		if field.depth > top {
			section.read(field)
			continue
		}
		section.endItem()
		section = list{}
		switch field.key {
		case "current-context":
			c.CurrentContext = cmp.Or(c.CurrentContext, field.value)
		case "contexts":
			section = list{wanted: "cluster", byName: c.clusters}
		case "clusters":
			section = list{wanted: "server", byName: c.servers}
		}
	}
	section.endItem()
}

// list reads items that have two keys, in either order: a name, and a map with the wanted key in it.
type list struct {
	wanted string
	byName map[string]string

	// depth is that of an item's keys. The name of an extension lies deeper.
	depth           int
	hasName, hasMap bool
	name, value     string
}

func (l *list) read(next field) {
	if l.byName == nil {
		return
	}
	l.depth = cmp.Or(l.depth, next.depth)
	isName := next.key == "name"
	switch {
	case next.depth > l.depth:
		if next.key == l.wanted {
			l.value = cmp.Or(l.value, next.value)
		}
		return
	case isName && l.hasName, !isName && l.hasMap:
		l.endItem()
	}
	if isName {
		l.name, l.hasName = next.value, true
	} else {
		l.hasMap = true
	}
}

func (l *list) endItem() {
	if _, isTaken := l.byName[l.name]; l.hasName && !isTaken {
		l.byName[l.name] = l.value
	}
	*l = list{wanted: l.wanted, byName: l.byName, depth: l.depth}
}
