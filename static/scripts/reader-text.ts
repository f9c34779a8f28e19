// The Web Worker in which the reader indexes, searches and makes articles, so that its page never waits.

import { load } from "./shared/wasm.ts";

declare function importScripts(url: string): void;
declare function channelbarText(request: unknown, port: MessagePort | undefined): void;

importScripts("wasm_exec.js");

self.onmessage = ({ data, ports }) =>
  load("reader-text.wasm")
    .then(() => channelbarText(data, ports[0]))
    .catch((failure) => postMessage(String(failure)));
