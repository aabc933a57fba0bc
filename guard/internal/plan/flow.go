package plan

// When says what has to happen for an action to run. A later value is less sure.
type When int

const (
	// Certainly is for an action that runs whatever the others do.
	Certainly When = iota
	// AfterSuccess is for one that runs when everything before it succeeds: b in `a && b`.
	AfterSuccess
	// AfterFailure is for one that runs only after another has failed: b in `a || b`.
	AfterFailure
	// Maybe is for one that hangs on a condition which the line does not decide: b in `test -f x && b`.
	Maybe
)

// Point is a place in the control flow of a line. The zero value is its start.
type Point struct {
	When When
	// Unreachable is set after an exit, or after a cd to a missing folder has "succeeded".
	Unreachable bool
	// Failures counts the commands that have to fail on the way here.
	// Where two ways meet, the one with fewer is the expected one.
	Failures int

	// done holds the actions that have done their work on the expected way here,
	// and proven those that have on every way.
	done, proven *span
}

// ProvenAs returns the point with the proven actions of another.
func (p Point) ProvenAs(other Point) Point {
	p.proven = other.proven
	return p
}

// Meet returns the point where two ways come together. It keeps only what holds on both.
func Meet(a, b Point) Point {
	return Point{
		When:        max(a.When, b.When),
		Unreachable: a.Unreachable && b.Unreachable,
		Failures:    min(a.Failures, b.Failures),
		done:        commonSpans(a.done, b.done),
		proven:      commonSpans(a.proven, b.proven),
	}
}

// span is a set of actions: those with an index from first to last, and those in before.
// Spans are never changed, so the branches of a line share the ones from before they part.
type span struct {
	first, last int
	before      *span
}

// with adds an action that is later than all in the set.
func (s *span) with(index int) *span {
	if s != nil && s.last+1 == index {
		return &span{first: s.first, last: index, before: s.before}
	}
	return &span{first: index, last: index, before: s}
}

func (s *span) has(index int) bool {
	for s != nil && s.first > index {
		s = s.before
	}
	return s != nil && index <= s.last
}

// commonSpans returns the actions that two sets had before they parted.
func commonSpans(a, b *span) *span {
	for a != nil && b != nil {
		switch {
		case a.first > b.first:
			a = a.before
		case b.first > a.first:
			b = b.before
		case a.last < b.last:
			return a
		default:
			return b
		}
	}
	return nil
}
