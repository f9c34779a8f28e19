// Package pile collects values without the repeated copying of append, whose waste grows with the count.
package pile

import "slices"

const blockSize = 256

// Pile is a list that only grows. The zero value is empty.
type Pile[T any] struct {
	full [][]T
	last []T
}

// Add puts values at the end.
func (p *Pile[T]) Add(values ...T) {
	if len(p.last) >= blockSize && len(p.last)+len(values) > cap(p.last) {
		p.full, p.last = append(p.full, p.last), make([]T, 0, blockSize)
	}
	p.last = append(p.last, values...)
}

// Len is how many values there are.
func (p *Pile[T]) Len() (count int) {
	for block := range p.Blocks {
		count += len(block)
	}
	return count
}

// Blocks yields the values in runs, without joining them.
func (p *Pile[T]) Blocks(yield func([]T) bool) {
	for _, block := range p.full {
		if !yield(block) {
			return
		}
	}
	yield(p.last)
}

// Slice is all the values, in order. It is nil if there are none.
func (p *Pile[T]) Slice() []T {
	if p.full != nil {
		p.full, p.last = nil, slices.Concat(append(p.full, p.last)...)
	}
	return p.last
}
