// Starts the generated sites of internal/testsite for tests and benchmarks.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export interface SiteOptions {
  /** "archive" is held out of tuning; "corpus" needs CHANNELBAR_CORPUS. */
  shape?: "mixed" | "images" | "links" | "corpus" | "archive" | "small";
  /** About how many files: 1,600 by default, which for most shapes is 25 MB. */
  urls?: number;
  latencyMs?: number;
  /** Give the channel's items a LASTMOD. */
  lastMod?: boolean;
  /** The speed of the line that all answers share. */
  megabits?: number;
  /** A folder to serve in place of a generated site. It has no channel. */
  dir?: string;
  /** For a folder: answer missing pages with index.html; send gzip; add a dated sitemap and far-future assets. */
  fallback?: boolean;
  compress?: boolean;
  dated?: boolean;
}

export interface SiteStats {
  requests: number;
  bodies: number;
  bytes: number;
  /** How many different files were sent whole. */
  distinct: number;
  notModified: number;
  notFound: number;
  maxInFlight: number;
}

export interface Site {
  origin: string;
  /** The URLs of the CDF, of the page that leads to every other file, and of one content page. */
  channel: string;
  start: string;
  page: string;
  /** How many files there are, the CDF included, and their size. */
  urls: number;
  bytes: number;
  stats(): Promise<SiteStats>;
  /** Starts counting again, and gives the counts so far. */
  reset(): Promise<SiteStats>;
  paths(): Promise<string[]>;
  /** Edits the first few pages and gives their paths. */
  change(pages: number): Promise<string[]>;
  setLatency(ms: number): Promise<void>;
  close(): Promise<void>;
}

const root = fileURLToPath(new URL("../..", import.meta.url));
const program = `${root}dist/tools/site`;
let built: Promise<unknown> | undefined;

export async function startSite(options: SiteOptions = {}): Promise<Site> {
  built ??= promisify(execFile)("go", ["build", "-o", program, "./e2e/site"], { cwd: root });
  await built;
  const { shape = "mixed", urls = 1600, latencyMs = 0, lastMod = false } = options;
  const flags = [`-shape=${shape}`, `-urls=${urls}`, `-latency=${latencyMs}ms`, `-lastmod=${lastMod}`];
  for (const name of ["megabits", "dir", "fallback", "compress", "dated"] as const) {
    if (options[name]) flags.push(`-${name}=${options[name]}`);
  }
  const server = spawn(program, flags, { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(server, "exit");
  const first = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  if (first.done) throw new Error(`The site ${options.dir ?? shape} did not start.`);
  const description: Pick<Site, "origin" | "channel" | "start" | "page" | "urls" | "bytes"> = JSON.parse(first.value);

  async function ask<T>(method: string, command: string): Promise<T> {
    const answer = await fetch(`${description.origin}/_site/${command}`, { method });
    return (await answer.json()) as T;
  }
  return {
    ...description,
    stats: () => ask("GET", "stats"),
    reset: () => ask("POST", "reset"),
    paths: () => ask("GET", "paths"),
    change: (pages) => ask("POST", `change?pages=${pages}`),
    setLatency: (ms) => ask("POST", `latency?ms=${ms}`),
    async close() {
      server.stdin.end();
      await exited;
    },
  };
}
