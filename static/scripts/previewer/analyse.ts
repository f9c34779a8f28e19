// Calls the Go program that runs beside this script, in the page or in the Web Worker.

import type { FromAnalyser, Request } from "./protocol.ts";

declare function channelbarAnalyse(request: string, text: Uint8Array): [reply: string, panels: Uint8Array];

const encoder = new TextEncoder();

export function analyse(request: Request, text: string): FromAnalyser {
  try {
    const [reply, panels] = channelbarAnalyse(JSON.stringify(request), encoder.encode(text));
    return { reply: JSON.parse(reply), panels };
  } catch (error) {
    return { failure: String(error) };
  }
}
