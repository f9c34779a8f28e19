// The crawler's values, in IndexedDB. Each key starts with its channel's id; those of a trial stay in memory.

const trial = new Map<string, Uint8Array>();
const isTrial = (key: string) => key.startsWith("trial-");

const recent = new Map<string, Uint8Array>();
const maxRecentBytes = 64 << 20;
let recentBytes = 0;

let database: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(`channelbar-crawler ${new URL(".", location.href).pathname}`, 1);
    request.onupgradeneeded = () => request.result.createObjectStore("values");
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Transactions take effect in the order in which they are begun. */
async function transact<T>(mode: IDBTransactionMode, ask: (values: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  database ??= open();
  const transaction = (await database).transaction("values", mode);
  const request = ask(transaction.objectStore("values"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(new Error(transaction.error?.name ?? "AbortError"));
  });
}

async function remember(key: string): Promise<Uint8Array | undefined> {
  const value: Uint8Array | undefined = await transact("readonly", (values) => values.get(key));
  if (!value || recent.has(key)) return value;
  for (const [oldest, { length }] of recent) {
    if (recentBytes + value.length <= maxRecentBytes) break;
    recent.delete(oldest);
    recentBytes -= length;
  }
  recent.set(key, value);
  recentBytes += value.length;
  return value;
}

export const store = {
  get: (key: string) => (isTrial(key) ? trial.get(key) : transact("readonly", (values) => values.get(key))),
  /** For a value that never changes. One that was read lately comes with no wait. */
  getFixed: (key: string) => (isTrial(key) ? trial.get(key) : (recent.get(key) ?? remember(key))),
  put(key: string, value: Uint8Array) {
    return isTrial(key) ? void trial.set(key, value) : transact("readwrite", (values) => values.put(value, key));
  },
  remove(key: string) {
    return isTrial(key) ? void trial.delete(key) : transact("readwrite", (values) => values.delete(key));
  },
  removeAll(prefix: string) {
    for (const key of trial.keys()) if (key.startsWith(prefix)) trial.delete(key);
    if (isTrial(prefix)) return undefined;
    return transact("readwrite", (values) => values.delete(IDBKeyRange.bound(prefix, `${prefix}\uffff`)));
  },
  /** Whether the path of a copied file is that of a trial which this crawler made. */
  hasTrial: (path: string) => trial.has(`${/\/trial\/copy\/([^/]+)\//.exec(path)?.[1]} subscription`),
};
