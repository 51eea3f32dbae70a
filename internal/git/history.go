package git

import (
	"container/heap"
	"slices"
	"time"
)

// A Divergence lists the commits that only one of two tips reaches, parents first.
type Divergence struct {
	Left, Right []*Commit
	// Base is the newest common ancestor, or zero if there is none.
	Base ID
}

// FindDivergence compares the histories of two commits; either may be zero. It reads
// only as far back as the histories differ.
func (r *Repo) FindDivergence(left, right ID) (Divergence, error) {
	if left == right {
		return Divergence{Base: left}, nil
	}
	w := historyWalk{repo: r, nodes: map[ID]*node{}}
	for i, tip := range []ID{left, right} {
		if !tip.IsZero() {
			if err := w.markReachable(tip, fromLeft<<i); err != nil {
				return Divergence{}, err
			}
		}
	}
	if err := w.run(); err != nil {
		return Divergence{}, err
	}
	d := Divergence{Left: w.listExclusive(left, fromLeft), Right: w.listExclusive(right, fromRight)}
	d.Base = w.findMergeBase()
	return d, nil
}

// IsAncestor reports whether ancestor is reachable from tip.
func (r *Repo) IsAncestor(ancestor, tip ID) (bool, error) {
	d, err := r.FindDivergence(ancestor, tip)
	return len(d.Left) == 0, err
}

type side uint8

const (
	fromLeft side = 1 << iota
	fromRight
	fromBoth = fromLeft | fromRight
)

type node struct {
	*Commit
	sides    side
	order    int
	expanded bool
	listed   bool
}

// A historyWalk visits commits newest first, and marks each with the tips that reach it.
type historyWalk struct {
	repo  *Repo
	nodes map[ID]*node
	queue nodeQueue
	// oneSided counts the queued commits that only one tip is known to reach.
	oneSided int
}

// run stops when both tips reach every queued commit. After a merge, a queued
// commit could still reach one that is marked one-sided, so the walk continues
// until the queue is older than all of those. As in git, clock skew can make the
// result include a common commit, but never omit a one-sided commit.
func (w *historyWalk) run() error {
	var oldest time.Time
	merges := false
	for len(w.queue) > 0 {
		next := w.queue[0]
		if w.oneSided == 0 && (!merges || next.Committer.When.Before(oldest)) {
			return nil
		}
		heap.Pop(&w.queue)
		if next.expanded = true; next.sides != fromBoth {
			w.oneSided--
			merges = merges || len(next.Parents) > 1
			if oldest.IsZero() || next.Committer.When.Before(oldest) {
				oldest = next.Committer.When
			}
		}
		for _, parent := range next.Parents {
			if err := w.markReachable(parent, next.sides); err != nil {
				return err
			}
		}
	}
	return nil
}

// markReachable adds sides to a commit and to its ancestors that were already read.
func (w *historyWalk) markReachable(id ID, sides side) error {
	if w.nodes[id] == nil {
		commit, err := w.repo.ReadCommit(id)
		if err != nil {
			return err
		}
		w.nodes[id] = &node{Commit: commit, sides: sides, order: len(w.nodes)}
		heap.Push(&w.queue, w.nodes[id])
		if sides != fromBoth {
			w.oneSided++
		}
		return nil
	}
	for stack := []ID{id}; len(stack) > 0; {
		n := w.nodes[stack[len(stack)-1]]
		if stack = stack[:len(stack)-1]; n == nil || n.sides|sides == n.sides {
			continue
		}
		if n.sides = fromBoth; n.expanded {
			stack = append(stack, n.Parents...)
		} else {
			w.oneSided--
		}
	}
	return nil
}

// listExclusive returns the commits that only tip reaches, parents first.
func (w *historyWalk) listExclusive(tip ID, sides side) []*Commit {
	var list []*Commit
	unlisted := func(id ID) bool { return w.nodes[id] != nil && w.nodes[id].sides == sides && !w.nodes[id].listed }
	if !unlisted(tip) {
		return nil
	}
	for stack := []*node{w.nodes[tip]}; len(stack) > 0; {
		top := stack[len(stack)-1]
		if i := slices.IndexFunc(top.Parents, unlisted); i >= 0 {
			stack = append(stack, w.nodes[top.Parents[i]])
			continue
		}
		top.listed, stack = true, stack[:len(stack)-1]
		list = append(list, top.Commit)
	}
	return list
}

// findMergeBase returns the newest common commit that is not a parent of another common commit.
func (w *historyWalk) findMergeBase() ID {
	below := map[ID]bool{}
	for _, n := range w.nodes {
		if n.sides == fromBoth {
			for _, parent := range n.Parents {
				below[parent] = true
			}
		}
	}
	var best *node
	for id, n := range w.nodes {
		if n.sides == fromBoth && !below[id] && (best == nil || n.isNewerThan(best)) {
			best = n
		}
	}
	if best == nil {
		return ID{}
	}
	return best.ID
}

func (n *node) isNewerThan(other *node) bool {
	if order := n.Committer.When.Compare(other.Committer.When); order != 0 {
		return order > 0
	}
	return n.order < other.order
}

type nodeQueue []*node

func (q nodeQueue) Len() int           { return len(q) }
func (q nodeQueue) Less(i, j int) bool { return q[i].isNewerThan(q[j]) }
func (q nodeQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *nodeQueue) Push(n any)        { *q = append(*q, n.(*node)) }

func (q *nodeQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
