package syntax

// slab hands out values from shared blocks, so that a file costs few allocations.
type slab[T any] struct {
	free      []T
	blockSize int
}

func (s *slab[T]) take(count int) []T {
	if len(s.free) < count {
		s.blockSize = min(2*s.blockSize+16, 256)
		s.free = make([]T, max(count, s.blockSize))
	}
	taken := s.free[:count:count]
	s.free = s.free[count:]
	return taken
}

func (s *slab[T]) next() *T { return &s.take(1)[0] }

func (s *slab[T]) copyOf(values []T) []T {
	if len(values) == 0 {
		return nil
	}
	taken := s.take(len(values))
	copy(taken, values)
	return taken
}
