// The Web Worker in which the previewer's Go program reads and checks a large text, so that typing never waits.

import { analyse } from "./previewer/analyse.ts";
import type { ToAnalyser } from "./previewer/protocol.ts";
import { start } from "./shared/wasm.ts";

declare function importScripts(url: string): void;

importScripts("wasm_exec.js");

let started: Promise<void>;

self.onmessage = async ({ data }: MessageEvent<ToAnalyser>) => {
  if (data instanceof WebAssembly.Module) {
    started = start(data);
    return;
  }
  const answer = await started.then(
    () => analyse(data.request, data.text),
    (error) => ({ failure: String(error) }),
  );
  postMessage(answer, { transfer: "panels" in answer ? [answer.panels.buffer] : [] });
};
