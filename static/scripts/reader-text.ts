// The Web Worker in which the reader indexes, searches and makes articles, so that its page never waits.

import { load } from "./shared/wasm.ts";

declare function importScripts(url: string): void;
declare function channelbarText(request: unknown, port: MessagePort | undefined): void;

// The service worker can tell that this worker is the reader's only once this script has run.
const started = new Promise((later) => setTimeout(later))
  .then(() => importScripts("wasm_exec.js"))
  .then(() => load("reader-text.wasm"));

self.onmessage = ({ data, ports }) =>
  started.then(() => channelbarText(data, ports[0])).catch((failure) => postMessage(String(failure)));
