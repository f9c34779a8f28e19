// The Web Worker in which wasm/crawler runs, with the browser's side of what it needs.

import { download, type Folder, fromFile } from "./crawler/download.ts";
import { lock } from "./crawler/lock.ts";
import { store } from "./crawler/store.ts";
import { type Answer, trialChannel } from "./shared/trial.ts";
import { compile, start } from "./shared/wasm.ts";

interface Question {
  id: number;
  method: string;
  path: string;
  body: Uint8Array;
  folder?: Folder;
}

declare function importScripts(url: string): void;
declare function channelbarCrawl(question: Omit<Question, "id">, reply: (answer: Answer) => void): void;

importScripts("wasm_exec.js");
Object.assign(globalThis, { channelbarDevice: { store, lock, download, fromFile } });

// An uncaught error is how the page learns that there is no crawler any more.
const started = compile("crawler.wasm").then((module) =>
  start(module, () => reportError(new Error("crawler.wasm has stopped"))),
);
started.catch(reportError);

self.onmessage = async ({ data }: MessageEvent<Question>) => {
  await started;
  channelbarCrawl(data, (answer) => postMessage({ id: data.id, ...answer }, { transfer: [answer.body.buffer] }));
};

const trials = new BroadcastChannel(trialChannel);
trials.onmessage = ({ data: { id, path } }: MessageEvent<{ id: string; path?: string }>) => {
  if (!path || !store.hasTrial(path)) return;
  channelbarCrawl({ method: "GET", path, body: new Uint8Array() }, (answer) => trials.postMessage({ id, answer }));
};
