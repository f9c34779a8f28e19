// The service worker for trial/, where the previewer's trial copies are shown. It stores nothing.

import { type Answer, trialChannel } from "./shared/trial.ts";

interface FetchEvent extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

const patienceMs = 15_000;
const crawlers = new BroadcastChannel(trialChannel);
const waiting = new Map<string, (answer?: Answer) => void>();
crawlers.onmessage = ({ data }) => waiting.get(data.id)?.(data.answer);

async function respond({ url }: Request): Promise<Response> {
  const { pathname, search, origin } = new URL(url);
  const id = crypto.randomUUID();
  const answer = await new Promise<Answer | undefined>((resolve) => {
    waiting.set(id, resolve);
    setTimeout(resolve, patienceMs);
    crawlers.postMessage({ id, path: pathname + search });
  });
  waiting.delete(id);
  if (!answer) return new Response("This trial copy went with the previewer that made it.", { status: 404 });
  const headers = new Headers(answer.headers);
  if (answer.status === 302) return Response.redirect(origin + headers.get("Location"));
  // Firefox checks an answer that has no URL as if it came from this script.
  const policy = headers.get("Content-Security-Policy") ?? "sandbox";
  headers.set("Content-Security-Policy", policy.replace(/ \S+\/trial\/copy\/[^ ;]+/g, `$& ${location.href}`));
  return new Response(answer.body, { status: answer.status, headers });
}

addEventListener("fetch", (event) => (event as FetchEvent).respondWith(respond((event as FetchEvent).request)));
