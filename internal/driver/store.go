package driver

import (
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
)

func (r *Run) startOps(ops []snapshot.Op) {
	var refusals []error
	if r.Permit != nil && len(ops) > 0 {
		refusals = r.Permit(ops)
	}
	for i, op := range ops {
		if refusals != nil && refusals[i] != nil {
			r.answer(op, nil, refusals[i])
		} else {
			r.startOp(op)
		}
	}
}

func (r *Run) startOp(op snapshot.Op) {
	r.lastJob++
	switch {
	case op.Kind == snapshot.OpGet:
		r.Jobs.Get(r.lastJob, op.Key)
	case op.Kind == snapshot.OpDelete:
		r.Jobs.Delete(r.lastJob, op.Key)
	case op.Held != 0:
		r.Jobs.Put(r.lastJob, op.Key, r.held[op.Held])
	default:
		r.Jobs.Put(r.lastJob, op.Key, blob.Bytes(op.Value))
	}
	op.Value = nil
	r.ops[r.lastJob] = op
}

func (r *Run) stored(op snapshot.Op, outcome Outcome) error {
	err := outcome.Err
	if r.Stored != nil {
		if fatal := r.Stored(op, err); fatal != nil {
			return fatal
		}
	}
	if err == nil && op.Kind == snapshot.OpGet && outcome.Body == nil {
		err = snapshot.ErrMissing
	}
	r.answer(op, blob.Take(outcome.Body), err)
	return nil
}

func (r *Run) answer(op snapshot.Op, value []byte, err error) {
	r.release(op.Held)
	r.Crawler().Stored(r.Now(), op.ID, value, err)
}
