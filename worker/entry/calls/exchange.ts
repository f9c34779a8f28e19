// The request and its answer.
import { bytesOf } from "../bytes.ts";
import type { Calls } from "../calls.ts";
import { headersOf, linesOf } from "../headers.ts";
import type { Task } from "../task.ts";

export const exchangeCalls = {
  lastError: (task) => bytesOf(task.lastError),
  requestHeaders: (task) => bytesOf(linesOf(task.request.headers)),
  readRequest: (task, waitMs) => task.upload.read(waitMs),
  requestBody: (task) => task.upload.whole(),
  setHeaders(task, lines) {
    task.reply.headers = headersOf(lines);
  },
  write: (task) => void task.reply.add(task.blobs.takeGathered()),
  startStream: (task, length) => void task.reply.startStream(length),
  flush: async (task, waitMs) => Number(await task.reply.flush(waitMs)),
  finish: (task, failed) => void task.end(failed),
} satisfies Partial<Calls<Task>>;
