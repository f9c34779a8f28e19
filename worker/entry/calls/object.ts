// The Durable Object that a task runs in.
import { Bytes, bytesOf } from "../bytes.ts";
import type { Calls } from "../calls.ts";
import type { Task } from "../task.ts";

function storageOf({ place }: Task): DurableObjectStorage {
  if (!place.object) throw new Error("the front worker has no storage");
  return place.object.storage;
}

export const objectCalls = {
  objectNamespace: ({ place }) => bytesOf(place.object?.namespace ?? ""),
  objectNumber: ({ place }) => place.object?.number ?? 0,
  getRow(task, key) {
    const value = storageOf(task).kv.get<Uint8Array>(key);
    return value ? new Bytes([value]) : null;
  },
  putRow: (task, key) => void storageOf(task).kv.put(key, task.blobs.takeGathered().joined()),
  deleteRow: (task, key) => void storageOf(task).kv.delete(key),
  rowKeys: (task, prefix) => bytesOf(JSON.stringify(Array.from(storageOf(task).kv.list({ prefix }), ([key]) => key))),
  wipe: (task) => storageOf(task).deleteAll(),
  // A failed write resets the object, so there is nothing to wait for.
  setAlarm: (task, time) => void storageOf(task).setAlarm(time),
  notify({ place }) {
    for (const wake of place.object?.waiters ?? []) wake();
  },
} satisfies Partial<Calls<Task>>;
