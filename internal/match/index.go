package match

import (
	"slices"
	"sync"

	"github.com/refnudge/refnudge/internal/argocd"
	"github.com/refnudge/refnudge/internal/repo"
)

// entry is one object's subscriptions. It is never changed once indexed.
type entry struct {
	key           argocd.Key
	subscriptions []subscription
	hasGit        bool
	paused        bool
	// problem says which part of the object could not be read, or not exactly.
	problem error
}

// bucket is where entries are filed: under a whole path, or under the longer of
// the two ends of a pattern. Hosts are left out, so that the same path on
// another host shows up as a near miss.
type bucket struct {
	part part
	text string
}

type part uint8

const (
	whole part = iota
	start
	end
)

func bucketFor(id repo.ID) bucket {
	if !id.IsPattern() {
		return bucket{whole, id.Path}
	}
	prefix, suffix := id.Affixes()
	if len(suffix) > len(prefix) {
		return bucket{end, suffix}
	}
	return bucket{start, prefix}
}

// Index files objects by repository as they change, so that a delivery costs a
// look-up however many objects there are.
type Index struct {
	aliases repo.Aliases

	mu      sync.RWMutex
	entries map[argocd.Key]*entry
	// buckets are each sorted by key.
	buckets map[bucket][]*entry
	// affixLengths counts the buckets of patterns by length, so that a look-up
	// tries only the lengths that exist.
	affixLengths map[int]int
	counts       map[argocd.Kind]int
}

// NewIndex returns an empty index.
func NewIndex(aliases repo.Aliases) *Index {
	return &Index{
		aliases:      aliases,
		entries:      map[argocd.Key]*entry{},
		buckets:      map[bucket][]*entry{},
		affixLengths: map[int]int{},
		counts:       map[argocd.Kind]int{},
	}
}

// Put files an object, in place of any earlier version. It always does: the error
// only says what could not be read of the object, or not exactly.
func (x *Index) Put(object *argocd.Object) error {
	filed := newEntry(object)

	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(object.Key)
	x.entries[object.Key] = filed
	x.counts[object.Kind]++
	x.refile(filed, func(entries []*entry, at int, found bool) []*entry {
		if found {
			return entries
		}
		return slices.Insert(entries, at, filed)
	})
	return filed.problem
}

// Remove forgets an object.
func (x *Index) Remove(key argocd.Key) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(key)
}

func (x *Index) remove(key argocd.Key) {
	filed, ok := x.entries[key]
	if !ok {
		return
	}
	delete(x.entries, key)
	x.counts[key.Kind]--
	x.refile(filed, func(entries []*entry, at int, found bool) []*entry {
		if !found {
			return entries
		}
		return slices.Delete(entries, at, at+1)
	})
}

// refile edits each bucket that filed belongs in, given its position there.
func (x *Index) refile(filed *entry, edit func(entries []*entry, at int, found bool) []*entry) {
	for i := range filed.subscriptions {
		where := bucketFor(filed.subscriptions[i].filedUnder())
		before := x.buckets[where]
		at, found := slices.BinarySearchFunc(before, filed, compareEntries)
		after := edit(before, at, found)

		x.buckets[where] = after
		if len(after) == 0 {
			delete(x.buckets, where)
		}
		if length := len(where.text); where.part != whole {
			if x.affixLengths[length] += len(after) - len(before); x.affixLengths[length] == 0 {
				delete(x.affixLengths, length)
			}
		}
	}
}

func compareEntries(a, b *entry) int { return a.key.Compare(b.key) }

// candidates returns every entry that may concern the repositories, sorted by
// key. The result is a copy, so that no lock is held while they are judged.
func (x *Index) candidates(repos []repo.ID) []*entry {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var (
		found   []*entry
		visited []bucket
	)
	visit := func(where bucket) {
		entries := x.buckets[where]
		if len(entries) == 0 || slices.Contains(visited, where) {
			return
		}
		visited = append(visited, where)
		found = union(found, entries)
	}
	for _, id := range repos {
		visit(bucket{whole, id.Path})
		for length := range x.affixLengths {
			if length <= len(id.Path) {
				visit(bucket{start, id.Path[:length]})
				visit(bucket{end, id.Path[len(id.Path)-length:]})
			}
		}
	}
	return slices.Clone(found)
}

// union merges two sorted lists, and changes neither.
func union(a, b []*entry) []*entry {
	if len(a) == 0 {
		return b
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	merged := make([]*entry, 0, len(a)+len(b))
	for _, next := range b {
		at, found := slices.BinarySearchFunc(a, next, compareEntries)
		merged, a = append(merged, a[:at]...), a[at:]
		if !found {
			merged = append(merged, next)
		}
	}
	return append(merged, a...)
}

// Count returns how many objects of a kind are indexed.
func (x *Index) Count(kind argocd.Kind) int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.counts[kind]
}
