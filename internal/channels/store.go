package channels

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/host"
)

// startOps makes the calls of KV that the directory grants, and declines the rest. The head is never declined.
func (s *slice) startOps(ops []snapshot.Op) {
	var spent, wants directory.Spending
	for _, op := range ops {
		spending := &wants
		if op.Key == s.headKey {
			spending = &spent
		}
		switch op.Kind {
		case snapshot.OpPut:
			spending.Writes++
		case snapshot.OpDelete:
			spending.Deletes++
		}
	}
	var grant directory.Grant
	var err error
	if spent != (directory.Spending{}) || wants != (directory.Spending{}) {
		grant, err = s.charge(spent, wants)
	}
	for _, op := range ops {
		switch {
		case op.Kind == snapshot.OpGet || op.Key == s.headKey:
			s.startOp(op)
		case err != nil:
			s.answer(op, nil, err)
		case op.Kind == snapshot.OpPut && grant.Writes != nil:
			s.answer(op, nil, grant.Writes)
		case op.Kind == snapshot.OpDelete && grant.Deletes != nil:
			s.answer(op, nil, grant.Deletes)
		default:
			s.startOp(op)
		}
	}
}

func (s *slice) valueOf(op snapshot.Op) host.Blob {
	if op.Held != 0 {
		return s.held[op.Held]
	}
	return host.Bytes(op.Value)
}

func (s *slice) startOp(op snapshot.Op) {
	s.lastJob++
	switch op.Kind {
	case snapshot.OpGet:
		s.host.Jobs().Get(s.lastJob, op.Key)
	case snapshot.OpPut:
		s.host.Jobs().Put(s.lastJob, op.Key, s.valueOf(op))
	case snapshot.OpDelete:
		s.host.Jobs().Delete(s.lastJob, op.Key)
	}
	op.Value = nil
	s.ops[s.lastJob] = op
}

func (s *slice) stored(op snapshot.Op, outcome host.Outcome) {
	err := outcome.Err
	switch {
	case err != nil && strings.Contains(err.Error(), "limit exceeded for the day"):
		// The quota is the account's, so other workers can spend it without the directory's knowing.
		err = crawl.QuotaSpent(s.host.Now())
	case err == nil && op.Kind == snapshot.OpGet && outcome.Body == nil:
		err = snapshot.ErrMissing
	}
	if op.Key == s.headKey {
		s.host.Memory().Forget(op.Key)
	}
	s.answer(op, host.Take(outcome.Body), err)
}

func (s *slice) answer(op snapshot.Op, value []byte, err error) {
	s.release(op.Held)
	s.crawler().Stored(s.host.Now(), op.ID, value, err)
}
