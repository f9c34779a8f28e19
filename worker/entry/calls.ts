// Generated from worker/internal/cloudflare/calls.go by cmd/workercalls. Do not edit.
import type { Bytes } from "./bytes.ts";

/** Everything that Go can ask of the platform. */
// biome-ignore format: generated
export interface Calls<Task> {
  lastError(task: Task): Bytes | null;
  requestHeaders(task: Task): Bytes | null;
  readRequest(task: Task, waitMs: number): Promise<number>;
  requestBody(task: Task): Bytes | null;
  setHeaders(task: Task, lines: string): undefined;
  write(task: Task): undefined;
  startStream(task: Task, length: number): undefined;
  flush(task: Task, waitMs: number): Promise<number>;
  forward(task: Task, namespace: string, name: string): undefined;
  finish(task: Task, failed: boolean): undefined;
  gatherMemory(task: Task, from: Uint8Array): undefined;
  gatherBlob(task: Task, handle: number, offset: number, length: number): undefined;
  copyBlob(task: Task, handle: number, offset: number, to: Uint8Array): undefined;
  blobLength(task: Task, handle: number): number;
  releaseBlob(task: Task, handle: number): undefined;
  load(task: Task, key: string, keepMs: number): Promise<Bytes | null>;
  open(task: Task, key: string): Promise<number>;
  pipe(task: Task, key: string, offset: number, length: number): Promise<void>;
  recall(task: Task, key: string): Bytes | null;
  remember(task: Task, key: string, keepMs: number): Bytes | null;
  forget(task: Task, key: string): undefined;
  memoryUsage(task: Task): Bytes | null;
  startDownload(task: Task, id: number, url: string, lines: string, limit: number, stallMs: number, totalMs: number): undefined;
  startGet(task: Task, id: number, key: string): undefined;
  startPut(task: Task, id: number, key: string): undefined;
  startDelete(task: Task, id: number, key: string): undefined;
  endedJob(task: Task): Bytes | null;
  closeJobs(task: Task): Promise<void>;
  wait(task: Task, milliseconds: number): Promise<void>;
  objectNamespace(task: Task): Bytes | null;
  objectNumber(task: Task): number;
  getRow(task: Task, key: string): Bytes | null;
  putRow(task: Task, key: string): undefined;
  deleteRow(task: Task, key: string): undefined;
  rowKeys(task: Task, prefix: string): Bytes | null;
  wipe(task: Task): Promise<void>;
  setAlarm(task: Task, time: number): undefined;
  notify(task: Task): undefined;
  callObject(task: Task, namespace: string, name: string, path: string): Promise<Bytes | null>;
  allow(task: Task, limiter: string, key: string): Promise<number>;
  sendMail(task: Task, from: string, to: string): Promise<void>;
  loadAsset(task: Task, path: string): Promise<Bytes | null>;
}

/** The types of each call's parameters after the task. */
export const parameters = {
  lastError: [],
  requestHeaders: [],
  readRequest: ["number"],
  requestBody: [],
  setHeaders: ["string"],
  write: [],
  startStream: ["number"],
  flush: ["number"],
  forward: ["string", "string"],
  finish: ["boolean"],
  gatherMemory: ["Uint8Array"],
  gatherBlob: ["number", "number", "number"],
  copyBlob: ["number", "number", "Uint8Array"],
  blobLength: ["number"],
  releaseBlob: ["number"],
  load: ["string", "number"],
  open: ["string"],
  pipe: ["string", "number", "number"],
  recall: ["string"],
  remember: ["string", "number"],
  forget: ["string"],
  memoryUsage: [],
  startDownload: ["number", "string", "string", "number", "number", "number"],
  startGet: ["number", "string"],
  startPut: ["number", "string"],
  startDelete: ["number", "string"],
  endedJob: [],
  closeJobs: [],
  wait: ["number"],
  objectNamespace: [],
  objectNumber: [],
  getRow: ["string"],
  putRow: ["string"],
  deleteRow: ["string"],
  rowKeys: ["string"],
  wipe: [],
  setAlarm: ["number"],
  notify: [],
  callObject: ["string", "string", "string"],
  allow: ["string", "string"],
  sendMail: ["string", "string"],
  loadAsset: ["string"],
} as const;
