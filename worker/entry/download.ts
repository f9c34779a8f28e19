import { Share } from "./budget.ts";
import { readBody } from "./bytes.ts";
import { linesOf } from "./headers.ts";
import { type Job, messageOf, type Outcome } from "./jobs.ts";
import { downloads } from "./memory.ts";

/** An unwanted body this small is read all the same, which keeps its connection open for the next request. */
const WORTH_DRAINING = 16 << 10;

interface Wanted {
  url: string;
  headers: Record<string, string>;
  limit: number;
  /** The most that one piece may take, and all of them. */
  stallMs: number;
  totalMs: number;
}

/** Makes one GET, and follows no redirect. */
export async function download({ url, headers, limit, stallMs, totalMs }: Wanted, job: Job): Promise<Outcome> {
  const share = new Share();
  const result = { status: 0, headers: "", failure: "" };
  const { controller } = job;
  const end = Date.now() + totalMs;
  const restartClock = () => {
    job.deadline = Math.min(Date.now() + stallMs, end);
  };
  restartClock();
  try {
    const response = await fetch(url, { headers, redirect: "manual", cache: "no-store", signal: controller.signal });
    result.status = response.status;
    result.headers = linesOf(response.headers);
    if (!response.ok) {
      await discard(response, controller);
      return result;
    }
    const body = await readBody(response, limit, (bytes) => {
      const waiting = downloads.take(share, bytes);
      if (!waiting) return void restartClock();
      // Waiting for memory is not the origin's slowness.
      job.deadline = Infinity;
      return waiting.then(restartClock);
    });
    if (body) return { ...result, body, share, sha256: new Uint8Array(await body.sha256()) };
    result.failure = "too-large";
    controller.abort();
  } catch (error) {
    result.failure = controller.signal.aborted ? "timeout" : messageOf(error);
  }
  downloads.release(share);
  return result;
}

async function discard(response: Response, controller: AbortController): Promise<void> {
  if (!response.body) return;
  const length = Number(response.headers.get("content-length") ?? Infinity);
  if (length > WORTH_DRAINING || response.headers.has("content-encoding")) return controller.abort();
  await response.arrayBuffer().catch(() => {});
}
