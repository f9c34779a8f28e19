//go:build js && wasm

package cloudflare

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

const (
	// computeObjects share the heavy work that belongs to no channel.
	computeObjects = 4
	// keepState is how long an idle object's state stays. The platform does not say when an object leaves.
	keepState = 2 * time.Minute

	// Only objects are sent these paths: the front worker has no route for them, and so never passes them on.
	alarmPath     = "/internal/alarm"
	messagePrefix = "/internal/message/"
)

// object is what Go keeps of one Durable Object.
type object struct {
	state any
	tasks int
	left  time.Time
}

// partition is a Durable Object, as one task sees it.
type partition struct {
	*task
	kind   platform.Kind
	object *object
}

// enterObject gives nil in the front worker.
func (t *task) enterObject() *partition {
	number := objectNumber(t.id).must(t)
	if number == 0 {
		return nil
	}
	objects, now := t.isolate.objects, time.Now()
	maps.DeleteFunc(objects, func(_ int, o *object) bool { return o.tasks == 0 && now.Sub(o.left) > keepState })
	if objects[number] == nil {
		objects[number] = new(object)
	}
	objects[number].tasks++
	return &partition{task: t, kind: platform.Kind(objectNamespace(t.id).bytes(t)), object: objects[number]}
}

func (p *partition) leave() {
	p.object.tasks--
	p.object.left = time.Now()
}

func (p *partition) Kind() platform.Kind      { return p.kind }
func (p *partition) State() any               { return p.object.state }
func (p *partition) SetState(state any)       { p.object.state = state }
func (p *partition) Notify()                  { notify(p.id).must(p.task) }
func (p *partition) SetAlarm(at time.Time)    { setAlarm(p.id, float64(at.UnixMilli())).must(p.task) }
func (p *partition) Get(key string) blob.Blob { return getRow(p.id, key).blob(p.task) }
func (p *partition) Delete(key string)        { deleteRow(p.id, key).must(p.task) }

func (p *partition) Put(key string, value blob.Blob) {
	p.gather(value)
	putRow(p.id, key).must(p.task)
}

func (p *partition) Keys(prefix string) (keys []string) {
	rowKeys(p.id, prefix).decode(p.task, &keys)
	return keys
}

func (p *partition) Wipe() error {
	p.object.state = nil
	return wipe(p.id).await(p.task)
}

// objects is the platform's Partitions. A kind of partition is named as its binding is.
type objects struct{ *task }

func (o objects) Enter(name platform.Name) platform.Partition {
	forward(o.id, string(name.Kind), objectName(name)).must(o.task)
	return nil
}

func (o objects) Ask(to platform.Name, message string, body []byte) ([]byte, error) {
	o.gather(blob.Bytes(body))
	answer, err := callObject(o.id, string(to.Kind), objectName(to), messagePrefix+message).await(o.task)
	return blob.Take(answer), err
}

func objectName(name platform.Name) string {
	if name.Kind == platform.Compute {
		return strconv.Itoa(rand.IntN(computeObjects))
	}
	return name.ID
}
