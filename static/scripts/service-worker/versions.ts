// Earlier versions of a copy that the browser has made. Only its crawler has them, so a reader's page is asked.

import { answerWith } from "./copies.ts";

declare const self: ServiceWorkerGlobalScope;

interface Answer {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array<ArrayBuffer>;
}

export async function fromCrawler(path: string): Promise<Response | undefined> {
  const pages = await self.clients.matchAll({ type: "window" });
  const reader = pages.find(({ url }) => url.startsWith(`${self.registration.scope}reader.html`));
  if (!reader) return undefined;
  const { port1, port2 } = new MessageChannel();
  reader.postMessage(path, [port2]);
  const answer = await new Promise<Answer | null>((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
  });
  if (answer?.headers.Location) return Response.redirect(new URL(answer.headers.Location, self.location.origin).href);
  return answer ? answerWith(answer.body, answer.status, answer.headers) : undefined;
}
