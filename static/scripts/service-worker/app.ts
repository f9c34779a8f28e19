// The reader's own files, cached as one set for each build of the site.

declare const self: ServiceWorkerGlobalScope;
/** Set by the build. A new value makes browsers install this worker, and so fetch the files, again. */
declare const SITE_DIGEST: string;

const prefix = `channelbar-app ${self.registration.scope} `;
const cacheName = prefix + SITE_DIGEST;

const appFiles = [
  "reader.html",
  "reader.js",
  "reader.wasm",
  "reader-text.js",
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
  "styles/reader-page.css",
  "styles/subscribe.css",
];
/** `channelbar open` has none. */
const subscribePage = "subscribe.html";
/** Large or seldom needed, so kept only once they have been used. */
const lazyFiles = [subscribePage, "convert.wasm", "reader-text.wasm", "crawler.js", "crawler.wasm"];

export async function cacheApp(): Promise<void> {
  const cache = await caches.open(cacheName);
  await Promise.all([keepLazily(subscribePage), ...appFiles.map((file) => keep(cache, file))]);
  // What worked offline before a deployment must still do so after it.
  for (const name of await oldCaches()) {
    for (const file of lazyFiles) {
      if (await caches.match(file, { cacheName: name, ignoreVary: true })) await keepLazily(file);
    }
  }
}

async function keep(cache: Cache, file: string): Promise<void> {
  const response = await fetch(file, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${file} answered ${response.status}`);
  // Some hosts redirect page.html to page, and an answer that was redirected cannot serve a navigation.
  await cache.put(file, response.redirected ? new Response(response.body, response) : response);
}

function match(file: string): Promise<Response | undefined> {
  return caches.match(file, { cacheName, ignoreVary: true });
}

const arriving = new Map<string, Promise<void>>();

async function keepIfAbsent(file: string): Promise<void> {
  if (!(await match(file))) await keep(await caches.open(cacheName), file);
}

/** Those who ask at the same time share one download. */
export async function keepLazily(file: string): Promise<Response | undefined> {
  const keeping = arriving.get(file) ?? keepIfAbsent(file).finally(() => arriving.delete(file));
  arriving.set(file, keeping);
  await keeping.catch(() => undefined);
  return match(file);
}

async function oldCaches(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
}

export async function dropOldApps(): Promise<void> {
  await Promise.all((await oldCaches()).map((name) => caches.delete(name)));
}

/** A way to get the stored file at this path, or undefined when the path is not the reader's. */
export function fromApp(path: string): (() => Promise<Response | undefined>) | undefined {
  const file = path.replace(/\?.*/, "");
  if (appFiles.includes(file)) return () => match(file);
  return lazyFiles.includes(file) ? () => keepLazily(file) : undefined;
}
