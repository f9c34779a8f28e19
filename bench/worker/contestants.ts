// Channelbar and the plain JavaScript worker, under the same Miniflare with the same options.
import assert from "node:assert/strict";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expectJson, startWorker, until, type Worker } from "../../e2e/support/worker.ts";
import { root } from "../../worker/scripts/local.ts";

export function startOurs(plan: "free" | "paid"): Promise<Worker> {
  return startWorker({ settings: { PLAN: plan } });
}

export function startPlain(): Promise<Worker> {
  const path = join(root, "bench/worker/plain.ts");
  const contents = buildSync({ entryPoints: [path], write: false, format: "esm" }).outputFiles[0]?.text;
  const modules = [{ type: "ESModule" as const, path, contents }];
  return startWorker({ miniflare: { modules, durableObjects: {} } });
}

/** Waits for the search index, whose making would otherwise slow whatever is timed next. */
export async function indexed(worker: Worker): Promise<void> {
  const isDone = async () =>
    !(await expectJson<{ indexing?: string[] }>(await worker.owner("/api/search?q=x"))).indexing;
  await until("the search index", isDone, 600_000);
}

export const plainPath = (action: "crawl" | "update" | "read", url: string) =>
  `/api/${action}?url=${encodeURIComponent(url)}`;

// workerd closes a connection after five idle seconds, and a request that crosses with that fails.
const agent = new Agent({ keepAlive: true, timeout: 2000 });

/** Makes a request that must succeed, with less overhead than fetch has, and gives the size of the answer. */
export function ask(url: string, method = "GET", body?: string): Promise<number> {
  return new Promise((resolve, reject) => {
    const sending = request(url, { agent, method }, (answer) => {
      assert.equal(answer.statusCode, 200, url);
      let size = 0;
      answer.on("data", (chunk) => {
        size += chunk.length;
      });
      answer.on("end", () => resolve(size));
    });
    sending.on("error", reject).end(body);
  });
}
