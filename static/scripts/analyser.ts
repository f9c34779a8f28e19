// The Web Worker in which the previewer's Go program reads and checks the text, so that typing never waits.

import type { FromAnalyser, ToAnalyser } from "./previewer/protocol.ts";
import { start } from "./shared/wasm.ts";

declare function importScripts(url: string): void;
declare function channelbarAnalyse(request: string, text: Uint8Array): [reply: string, panels: Uint8Array];

importScripts("wasm_exec.js");

const encoder = new TextEncoder();
let started: Promise<void>;

self.onmessage = async ({ data }: MessageEvent<ToAnalyser>) => {
  if (data instanceof WebAssembly.Module) {
    started = start(data);
    return;
  }
  try {
    await started;
    const [reply, panels] = channelbarAnalyse(JSON.stringify(data.request), encoder.encode(data.text));
    postMessage({ reply: JSON.parse(reply), panels } satisfies FromAnalyser, { transfer: [panels.buffer] });
  } catch (error) {
    postMessage({ failure: String(error) } satisfies FromAnalyser);
  }
};
