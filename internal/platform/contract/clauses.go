package contract

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/platform"
)

// clause is checked inside an empty partition. Its blobs' keys begin with the prefix.
type clause struct {
	name  string
	check func(env *platform.Env, prefix string) error
}

func clauses() []clause {
	all := []clause{
		{"a range is a part of a value", ranges},
		{"the cache keeps a value for its time", caching},
		{"a forgotten value is loaded anew", forgetting},
		{"keys are listed by prefix, in order", keys},
		{"each partition has its own rows, and a question may be asked back", asking},
		{"the last alarm that was set runs, and may set the next", alarms},
		{"wiping leaves nothing", wiping},
	}
	for _, stored := range storetest.Contract {
		all = append(all, clause{"blobs: " + stored.Name, func(env *platform.Env, prefix string) error {
			return stored.Check(Store{env, prefix}, func() {})
		}}, clause{"rows: " + stored.Name, func(env *platform.Env, _ string) error {
			return stored.Check(&channels.Journal{Rows: env.Partition}, func() {})
		}})
	}
	return all
}

func same(what string, got, want any) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s is %.80q, want %.80q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}

func text(value blob.Blob, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case value == nil:
		return "missing"
	}
	return string(blob.Take(value))
}

func ranges(env *platform.Env, prefix string) error {
	long := strings.Repeat("0123456789", 300_000)
	return errors.Join(
		Store{env, prefix}.Put("short", []byte("0123456789")),
		Store{env, prefix}.Put("long", []byte(long)),
		same("a short range", text(env.Blobs.Range(prefix+"short", 2, 3)), "234"),
		same("a long range", text(env.Blobs.Range(prefix+"long", 7, 2_000_000)), long[7:2_000_007]),
		same("a range past the end", text(env.Blobs.Range(prefix+"short", 8, 3)), platform.ErrShort.Error()),
		same("a range of nothing", text(env.Blobs.Range(prefix+"none", 0, 1)), "missing"),
		same("the rest of nothing", text(env.Blobs.Range(prefix+"none", 0, platform.ToEnd)), "missing"),
	)
}

func forgetting(env *platform.Env, prefix string) (err error) {
	for _, value := range []string{"first", "second"} {
		err = errors.Join(err, Store{env, prefix}.Put("head", []byte(value)))
		env.Cache.Forget(prefix + "head")
		err = errors.Join(err, same("the value", text(env.Blobs.Load(prefix+"head", time.Hour)), value))
	}
	return err
}

// caching runs before anything is forgotten, after which a platform may keep nothing more for this request.
func caching(env *platform.Env, prefix string) error {
	env.Cache.Remember(prefix+"brief", time.Millisecond, blob.Bytes("a"))
	err := same("what is given back", text(env.Cache.Remember(prefix+"lasting", time.Hour, blob.Bytes("b")), nil), "b")
	env.Partition.Wait(20 * time.Millisecond)
	return errors.Join(err,
		same("a value past its time", text(env.Cache.Recall(prefix+"brief"), nil), "missing"),
		same("a value within its time", text(env.Cache.Recall(prefix+"lasting"), nil), "b"))
}

func keys(env *platform.Env, _ string) error {
	for _, key := range []string{"a/2", "a_", "a/1", "A/3", "a/gone", "b"} {
		env.Partition.Put(key, blob.Bytes(key))
	}
	env.Partition.Wait(time.Millisecond)
	env.Partition.Put("a/0", blob.Bytes("new"))
	env.Partition.Delete("a/gone")
	return errors.Join(
		same("the list", env.Partition.Keys("a/"), []string{"a/0", "a/1", "a/2"}),
		same("a list whose prefix looks like a pattern", env.Partition.Keys("a_"), []string{"a_"}))
}

func asking(env *platform.Env, _ string) error {
	ask := func(message, body string) string {
		answer, err := env.Partitions.Ask(other, message, []byte(body))
		return text(blob.Bytes(answer), err)
	}
	env.Partition.Put(rowKey, blob.Bytes("home"))
	return errors.Join(
		same("the first answer", ask(swapRow, "one"), ""),
		same("the second answer", ask(swapRow, "two"), "one"),
		same("the answer from home", ask(callBack, "three"), "home"),
		same("the row at home", text(env.Partition.Get(rowKey), nil), "three"))
}

func alarms(env *platform.Env, _ string) error {
	env.Partition.SetAlarm(env.Now().Add(time.Hour))
	env.Partition.SetAlarm(env.Now().Add(time.Millisecond))
	marks := func() string { return text(env.Partition.Get(alarmKey), nil) }
	for end := env.Now().Add(time.Minute); marks() != "xx" && env.Now().Before(end); {
		env.Partition.Wait(end.Sub(env.Now()))
	}
	env.Partition.Wait(50 * time.Millisecond)
	return same("what the alarms left", marks(), "xx")
}

func wiping(env *platform.Env, _ string) error {
	env.Partition.Put(rowKey, blob.Bytes("row"))
	env.Partition.SetState("state")
	env.Partition.Wait(time.Millisecond)
	return errors.Join(
		same("the state", env.Partition.State(), "state"),
		env.Partition.Wipe(),
		same("the number of rows", len(env.Partition.Keys("")), 0),
		same("the state afterwards", env.Partition.State(), nil))
}
