package syntax

// slab hands out values from shared blocks, so that a file costs few allocations. It counts in
// integers because, under wasm, storing a pointer costs several times as much.
type slab[T any] struct {
	block []T
	// The values from start to end have been added since the last cut.
	start, end int
}

// add gives a zero value to fill in. It may move those that were added since the last cut.
func (s *slab[T]) add() *T {
	if s.end == len(s.block) {
		pending := s.block[s.start:s.end]
		s.block = make([]T, 2*len(pending)+min(2*len(s.block)+8, 512))
		s.start, s.end = 0, copy(s.block, pending)
	}
	s.end++
	return &s.block[s.end-1]
}

func (s *slab[T]) pending() int { return s.end - s.start }

// cut is the values added since the last cut, or nil.
func (s *slab[T]) cut() []T {
	if s.start == s.end {
		return nil
	}
	values := s.block[s.start:s.end:s.end]
	s.start = s.end
	return values
}

func (s *slab[T]) one() *T {
	value := s.add()
	s.start = s.end
	return value
}

func (s *slab[T]) copyOf(values []T) []T {
	for _, value := range values {
		*s.add() = value
	}
	return s.cut()
}
