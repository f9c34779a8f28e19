// Downloads and KV calls that run side by side.
import { Bytes, bytesOf } from "../bytes.ts";
import type { Calls } from "../calls.ts";
import { download } from "../download.ts";
import { headersOf } from "../headers.ts";
import { Jobs } from "../jobs.ts";
import type { Task } from "../task.ts";
import { getValue } from "./kv.ts";

export const jobCalls = {
  startDownload({ jobs }, id, url, lines, limit, stallMs, totalMs) {
    jobs.start(id, (job) => download({ url, headers: headersOf(lines), limit, stallMs, totalMs }, job));
  },
  startGet: (task, id, key) => void task.jobs.start(id, async () => ({ body: await getValue(task, key) })),
  startPut({ jobs, blobs, env }, id, key) {
    const value = blobs.takeGathered().body();
    jobs.start(id, () => env.SNAPSHOTS.put(key, value).then(() => ({})));
  },
  startDelete: ({ jobs, env }, id, key) => void jobs.start(id, () => env.SNAPSHOTS.delete(key).then(() => ({}))),
  /** Describes a job that has ended: a digest, a line of fields, and headers. */
  endedJob({ jobs, blobs }) {
    const ended = jobs.ended.shift();
    if (!ended) return null;
    const [id, { status = 0, headers = "", body, sha256 = new Uint8Array(32), share, failure = "" }] = ended;
    const fields = [id, status, blobs.hold(body, share), failure.replaceAll("\n", " ")];
    return new Bytes([sha256, ...bytesOf(`${fields.join(" ")}\n${headers}`).chunks]);
  },
  async closeJobs(task) {
    await task.jobs.close();
    task.jobs = new Jobs();
  },
  /** Ends with a job, a notification, or the time unless that is negative. */
  wait({ jobs, place }, milliseconds) {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        place.object?.waiters.delete(wake);
        resolve();
      };
      const timer = milliseconds < 0 ? null : setTimeout(wake, milliseconds);
      jobs.onEnd = wake;
      place.object?.waiters.add(wake);
    });
  },
} satisfies Partial<Calls<Task>>;
