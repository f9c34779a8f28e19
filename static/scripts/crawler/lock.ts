// Keeps two tabs from working on one channel.

const wishes = new BroadcastChannel("channelbar-crawler");
const repeatMs = 250;

/**
 * Resolves to the function that releases the lock. With `onWanted` the holder is one that gives way: it is called when
 * somebody without one is waiting, in any tab.
 */
export function lock(id: string, onWanted?: () => void): Promise<() => void> {
  const name = `channelbar-crawler ${new URL(".", location.href).pathname} ${id}`;
  // Only a page without HTTPS has no locks, and it can only run trials, which no other tab sees.
  if (!navigator.locks) return Promise.resolve(() => {});
  if (!onWanted) wishes.postMessage(name);
  const asking = onWanted ? undefined : setInterval(() => wishes.postMessage(name), repeatMs);
  return new Promise((granted, refused) => {
    const hold = async () => {
      clearInterval(asking);
      const heard = new BroadcastChannel(wishes.name);
      heard.onmessage = ({ data }) => data === name && onWanted?.();
      await new Promise<void>((release) => granted(release));
      heard.close();
    };
    navigator.locks.request(name, hold).catch(refused);
  });
}
