// Runs the worker on local workerd, configured from wrangler.toml. The dev server, the tests and the benchmarks all
// start it this way: `wrangler dev` would put an inspector and a proxy in front of it, which halve its speed.
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { Miniflare, type MiniflareOptions, type WorkerOptions } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";

export const root = resolve(import.meta.dirname, "../..");

export interface LocalOptions {
  /** 0 takes a free one. */
  port: number;
  /** The folder for KV and the objects' storage. */
  state: string;
  settings: Record<string, string>;
  /** Another Go program to run on the same entry. */
  wasm?: Uint8Array;
  /** Changes the worker's options, say to add a binding or to put a mock in place of the network. */
  miniflare?: Partial<WorkerOptions>;
  /** Takes what the worker logs, which otherwise goes to this process's output. */
  onLog?: (line: string) => void;
}

export interface Local {
  origin: string;
  miniflare: Miniflare;
  workerd: ChildProcess;
}

// Miniflare does not tell which process it started, nor when that ends.
const children: ChildProcess[] = [];
subscribe("child_process", (message) => children.push((message as { process: ChildProcess }).process));

export async function runLocally({ port, state, settings, wasm, miniflare, onLog }: LocalOptions): Promise<Local> {
  const { workerOptions, main } = unstable_getMiniflareWorkerOptions(join(root, "wrangler.toml"));
  const { outputFiles } = await build({
    entryPoints: [main ?? ""],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2022",
    external: ["cloudflare:*", "*.wasm"],
  });
  const earlier = children.length;
  const { assets, ...bindings } = workerOptions;
  const site = { name: "site", modules: true, script: "export default {}", assets: { ...assets, routerConfig: {} } };
  const worker = {
    ...bindings,
    name: "channelbar",
    // Miniflare's stand-in for Cloudflare's asset router takes as long as serving a page does, so these go round it.
    routes: assets?.routerConfig?.static_routing?.user_worker.map((path: string) => `*${path.replace(/\*?$/, "*")}`),
    serviceBindings: { ASSETS: site.name },
    modulesRoot: root,
    modules: [
      { type: "ESModule", path: main ?? "", contents: outputFiles[0]?.text },
      { type: "CompiledWasm", path: join(root, "dist/worker/worker.wasm"), contents: wasm },
    ],
    bindings: { ...workerOptions.bindings, DEV: "true", ALLOW_LOCAL_CHANNELS: "true", ...settings },
    // Locally, mail only goes to files.
    email: { send_email: [{ name: "MAIL" }] },
    ...miniflare,
  };
  const server = new Miniflare({
    workers: [site, worker],
    host: "127.0.0.1",
    port,
    defaultPersistRoot: state,
    cf: false,
    handleStructuredLogs: onLog && (({ message }: { message: string }) => onLog(message)),
  } as MiniflareOptions);
  try {
    const { origin } = await server.ready;
    const workerd = children.slice(earlier).find((child) => child.spawnfile.includes("workerd")) as ChildProcess;
    return { origin, miniflare: server, workerd };
  } catch (error) {
    await server.dispose().catch(() => {});
    throw error;
  }
}

export function signInLink(origin: string, token: string): string {
  return `${origin}/signin.html#token=${encodeURIComponent(token)}`;
}
