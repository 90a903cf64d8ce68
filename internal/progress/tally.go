package progress

import (
	"cmp"
	"maps"
	"slices"

	"github.com/refnudge/refnudge/internal/argocd"
)

// Tally is what a waiting job has learnt from its polls, which different replicas answer.
type Tally struct {
	level Level
	rows  map[identity]Row
}

// identity tells apart the objects of a report.
type identity struct {
	cluster string
	argocd.Key
}

func (o Object) identity() identity { return identity{o.Cluster, o.Key} }

// Row is an object, and what its outcome means at the level.
type Row struct {
	Object
	Standing Standing `json:"standing"`
	// absent is set if the last report left it out.
	absent bool
}

func (r Row) final() bool { return r.Standing == Reached || r.Standing == Failed }

// NewTally returns one that knows of no object yet.
func NewTally(level Level) *Tally { return &Tally{level, map[identity]Row{}} }

// Add takes a report, and returns the rows that it changed, in the order of Rows.
func (t *Tally) Add(report Report) (changed []Row) {
	listed := map[identity]bool{}
	for _, object := range report.Objects {
		id := object.identity()
		listed[id] = true
		if before := t.rows[id]; !before.final() {
			if t.rows[id] = (Row{Object: object, Standing: t.level.judge(object)}); before.Outcome != object.Outcome {
				changed = append(changed, t.rows[id])
			}
		}
	}
	for id, row := range t.rows {
		switch {
		case listed[id] || row.final():
		case row.absent:
			// The push deleted it, or pointed it elsewhere.
			delete(t.rows, id)
		default:
			// One replica may only be behind another.
			row.absent = true
			t.rows[id] = row
		}
	}
	slices.SortFunc(changed, pressingFirst)
	return changed
}

// Rows has the failures first, and then what the push changed or created.
func (t *Tally) Rows() []Row { return slices.SortedFunc(maps.Values(t.rows), pressingFirst) }

func pressingFirst(a, b Row) int {
	rank := func(r Row) int {
		return slices.Index([]bool{r.Standing == Failed, r.Changed || r.Created, r.Standing != Reached, true}, true)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Cluster, b.Cluster), a.Compare(b.Key))
}

// Count counts the objects of one standing.
func (t *Tally) Count(standing Standing) (count int) {
	for _, row := range t.rows {
		if row.Standing == standing {
			count++
		}
	}
	return count
}

// Standing is the whole push's: Failed, Pending or Reached. To know of no object is no success.
func (t *Tally) Standing() Standing {
	switch {
	case t.Count(Failed) > 0:
		return Failed
	case t.Count(Pending) > 0 || len(t.rows) == 0:
		return Pending
	default:
		return Reached
	}
}
