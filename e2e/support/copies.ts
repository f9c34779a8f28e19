// The exhibit, copied by the worker and into a folder, with its own servers then switched off.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { Exhibit } from "./exhibit.ts";
import { type Manifest, startWorker, type Worker } from "./worker.ts";

export interface Copy {
  /** What all of its addresses start with. */
  root: string;
  /** The address of the copy of one of the exhibit's paths. */
  of(path: string): string;
}

export interface Copies {
  served: Copy;
  saved: Copy;
  worker: Worker;
  close(): Promise<void>;
}

export async function copyExhibit(exhibit: Exhibit): Promise<Copies> {
  const copy = (manifest: Manifest, base: string, root: string): Copy => ({
    root,
    of(path) {
      const entry = manifest.entries.find(({ url }) => url === exhibit.origin + path);
      return new URL(entry?.copy ?? assert.fail(`${path} was not copied`), base).href;
    },
  });
  const worker = await startWorker();
  const folder = await mkdtemp(join(tmpdir(), "channelbar copy #"));
  const close = async () => void (await Promise.all([worker.close(), rm(folder, { recursive: true })]));
  try {
    const manifest = await worker.subscribe(exhibit.channel, { public: true });
    const program = fileURLToPath(new URL("../../dist/channelbar", import.meta.url));
    await promisify(execFile)(program, ["crawl", exhibit.channel, "--out", folder]);
    const root = `${pathToFileURL(folder)}/`;
    return {
      served: copy(manifest, worker.url, `${worker.url}/copy/${manifest.id}/`),
      saved: copy(JSON.parse(await readFile(join(folder, "manifest.json"), "utf8")), root, root),
      worker,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
