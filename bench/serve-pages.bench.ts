// Every page of Python's manual in turn, from `channelbar serve`, kiwix-serve and nginx, under wrk.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { excluded, guard, pythonManual } from "../e2e/sites/index.ts";
import { freePort } from "../e2e/support/port.ts";
import { startSite } from "../e2e/support/site.ts";
import { type Manifest, startWorker, until } from "../e2e/support/worker.ts";
import { paired, printTable, times } from "./support/measure.ts";
import { indexed } from "./worker/contestants.ts";

if (["wrk", "kiwix-serve", "nginx"].some((name) => spawnSync(name, ["-v"]).error)) {
  console.log("This needs Debian's wrk, kiwix-tools, nginx-light and python3.11-doc.");
  process.exit();
}

const run = promisify(execFile);
const program = join(process.cwd(), "dist/channelbar");
const scratch = mkdtempSync(join(tmpdir(), "channelbar-bench-"));
// nginx reads as another user.
chmodSync(scratch, 0o755);
const [folder, archive] = [join(scratch, "copy"), join(scratch, "manual.zim")];
const pagesOf = ({ entries }: Manifest) => entries.filter(({ type }) => type === "text/html").map(({ copy }) => copy);

const site = await startSite({ dir: pythonManual });
const instance = await startWorker({ host: "serve", program });
const served = pagesOf(await instance.subscribe(site.start, { as: "site", exclude: excluded }));
await run(program, ["crawl", site.start, "--out", folder, ...guard]);
await run(program, ["export", folder, "--to", "zim", "--out", archive]);
await Promise.all([site.close(), indexed(instance)]);
const saved = pagesOf(JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")));

async function startPeer(command: (port: number) => string[]): Promise<string> {
  const port = await freePort();
  const [name = "", ...args] = command(port);
  const peer = spawn(name, args, { stdio: "ignore" });
  peer.unref();
  process.on("exit", () => peer.kill());
  const url = `http://127.0.0.1:${port}`;
  await until(name, () => fetch(url).then(Boolean, () => false));
  return url;
}

const kiwix = await startPeer((port) => ["kiwix-serve", "--address", "127.0.0.1", "--port", `${port}`, archive]);
const nginx = await startPeer((port) => {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const server = `server { listen 127.0.0.1:${port}; root ${folder}; }`;
  const http = `access_log off; sendfile on; tcp_nopush on; ${temporary.join(" ")} ${server}`;
  writeFileSync(join(scratch, "nginx.conf"), `daemon off; pid pid; worker_processes auto; events {} http { ${http} }`);
  return ["nginx", "-p", scratch, "-e", "errors", "-c", "nginx.conf"];
});

async function rate(url: string, paths: string[], headers: string[] = []): Promise<number> {
  const script = join(scratch, "turns.lua");
  const next = 'function request() at = at % #paths + 1 return wrk.format("GET", paths[at]) end';
  writeFileSync(script, `local paths, at = {${paths.map((path) => JSON.stringify(path))}}, 0\n${next}`);
  const options = ["-t1", "-c16", "-d3s", "-s", script, ...headers.flatMap((header) => ["-H", header])];
  const { stdout } = await run("wrk", [...options, url]);
  assert.doesNotMatch(stdout, /Non-2xx|Socket errors/);
  const [, requests, gigabytes] = /(\d+) requests in .*, ([\d.]+[MG])B read/.exec(stdout) ?? [];
  const bytes = Number.parseFloat(gigabytes ?? "") * 2 ** (gigabytes?.endsWith("G") ? 30 : 20);
  assert.ok(bytes / Number(requests) > 50_000, `these were not the pages: ${stdout}`);
  return Number(/Requests\/sec: +([\d.]+)/.exec(stdout)?.[1]);
}

const below = (prefix: string) => saved.map((path) => prefix + path);
const results = await paired({
  "channelbar serve": () => rate(instance.url, served, [`Authorization: Bearer ${instance.token}`]),
  "kiwix-serve": () => rate(kiwix, below("/manual/")),
  nginx: () => rate(nginx, below("/")),
});
printTable(
  `The ${served.length} pages of Python's manual in turn, over 16 connections`,
  ["Server", "Pages a second", "Channelbar's speed against it"],
  (["channelbar serve", "kiwix-serve", "nginx"] as const).map((name) => [
    name,
    Math.round(results.median(name)),
    times(results.ratio("channelbar serve", name)),
  ]),
);
await instance.close();
rmSync(scratch, { recursive: true });
