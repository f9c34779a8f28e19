// A trial crawl lives in the memory of the previewer's crawler. trial.ts, a service worker, asks that for its files.

export const trialChannel = `channelbar-trial ${new URL(".", location.href).pathname}`;

export interface Answer {
  status: number;
  headers: [string, string][];
  body: Uint8Array<ArrayBuffer>;
}
