// The reader's own files, cached as one set for each build of the site.

declare const self: ServiceWorkerGlobalScope;
/** Set by the build. A new value makes browsers install this worker, and so fetch the files, again. */
declare const SITE_DIGEST: string;

const prefix = `channelbar-app ${self.registration.scope} `;
const cacheName = prefix + SITE_DIGEST;

const appFiles = [
  "reader.html",
  "subscribe.html",
  "guide.html",
  "reader.js",
  "reader.wasm",
  "wasm_exec.js",
  "manifest.webmanifest",
  "theme.js",
  "icons/app-192.png",
  "images/mark.svg",
  "images/bar-page.svg",
  "images/bar-folder.svg",
  "images/bar-folder-open.svg",
  "styles/base.css",
  "styles/bar.css",
  "styles/channels.css",
  "styles/reader.css",
  "styles/reader-views.css",
  "styles/subscribe.css",
  "styles/guide.css",
];
/** Large and seldom needed, so kept only once it has been used. */
const lazyFile = "convert.wasm";

export async function cacheApp(): Promise<void> {
  const cache = await caches.open(cacheName);
  await Promise.all(appFiles.map((file) => keep(cache, file)));
}

async function keep(cache: Cache, file: string): Promise<void> {
  const response = await fetch(file, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${file} answered ${response.status}`);
  // Some hosts redirect page.html to page, and an answer that was redirected cannot serve a navigation.
  await cache.put(file, response.redirected ? new Response(response.body, response) : response);
}

export async function dropOldApps(): Promise<void> {
  const old = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
  await Promise.all(old.map((name) => caches.delete(name)));
}

/** A way to get the stored file at this path, or undefined when the path is not the reader's. */
export function fromApp(path: string): (() => Promise<Response | undefined>) | undefined {
  const file = path.replace(/\?.*/, "");
  const match = () => caches.match(file, { cacheName, ignoreVary: true });
  if (appFiles.includes(file)) return match;
  if (file !== lazyFile) return undefined;
  return async () => {
    if (!(await match())) await keep(await caches.open(cacheName), file).catch(() => undefined);
    return match();
  };
}
