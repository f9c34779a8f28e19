// The service worker: it opens the reader with no network, and serves the copies kept on this device.

import { cacheApp, dropOldApps, fromApp, keepLazily } from "./app.ts";
import { type Article, hold, takeArticle } from "./articles.ts";
import { fromDevice } from "./copies.ts";
import { fromCrawler } from "./versions.ts";

declare const self: ServiceWorkerGlobalScope;

const scope = self.registration.scope;
/** The reader's page, and its Web Workers. */
const readerFiles = ["reader.html", "reader-text.js", "crawler.js"];

self.addEventListener("install", (event) => event.waitUntil(cacheApp().then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(dropOldApps().then(() => self.clients.claim())));

self.addEventListener("message", (event) => {
  const message: Article | { keep: string[] } = event.data;
  const done = "keep" in message ? Promise.all(message.keep.map(keepLazily)) : Promise.resolve(hold(message));
  event.waitUntil(done.finally(() => event.ports[0]?.postMessage(null)));
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  // A sync asks with no-store, and must reach the instance.
  if (request.method !== "GET" || request.cache === "no-store" || !request.url.startsWith(scope)) return;
  const path = request.url.slice(scope.length).replace(/#.*/, "");
  const article = takeArticle(request);
  if (article) return event.respondWith(article);
  if (path.startsWith("copy/local-")) {
    // No server has a copy that the browser made.
    const found = /^copy\/[^/]+@/.test(path) ? fromCrawler(path) : fromDevice(request, path);
    return event.respondWith(found.then((response) => response ?? unavailable(request)));
  }
  // The scope may hold other pages of the publisher's, which are left alone.
  const stored = /^copy\/[^/]+\/https?\//.test(path) ? () => fromDevice(request, path) : fromApp(path);
  if (stored) event.respondWith(answer(event, stored));
});

/** The reader starts from the device, so a bad connection cannot stall it. Other pages start from the network. */
async function answer(event: FetchEvent, stored: () => Promise<Response | undefined>): Promise<Response> {
  const found = (await isForReader(event)) ? await stored() : undefined;
  if (found) return found;
  try {
    return await fetch(event.request);
  } catch {
    return (await stored()) ?? unavailable(event.request);
  }
}

async function isForReader({ request, clientId }: FetchEvent): Promise<boolean> {
  const isReader = (url: string) => readerFiles.some((file) => url.startsWith(scope + file));
  if (request.mode === "navigate") return request.destination !== "document" || isReader(request.url);
  const asking = self.clients.get(clientId);
  // Firefox names a Web Worker only once its script has run, which may be waiting for this very file.
  const isImported = request.url === `${scope}wasm_exec.js`;
  const client = await (isImported ? Promise.race([asking, nothingAfter(200)]) : asking);
  return client !== undefined && (client.frameType === "nested" || isReader(client.url));
}

function nothingAfter(milliseconds: number): Promise<undefined> {
  return new Promise((resolve) => setTimeout(() => resolve(undefined), milliseconds));
}

function unavailable(request: Request): Response {
  if (request.mode !== "navigate") return Response.error();
  const page =
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Not on this device</title>' +
    '<body style="font:16px/1.5 system-ui;margin:15vh auto;max-width:30em;padding:0 1em"><main><h1>Not on this device</h1>' +
    "<p>This page is not part of a copy kept here, and there is no instance within reach that has it.</p></main>";
  return new Response(page, {
    status: 503,
    headers: { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": "sandbox" },
  });
}
