// The deploy script and the real wrangler, against a stand-in for Cloudflare's API.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { root } from "../worker/scripts/local.ts";

const namespaces: { id: string; title: string }[] = [];
const workers = new Map<string, { upload: string; token?: string }>();
let refusesUploads = false;

/** The result of a call, or Cloudflare's code for its refusal. */
function answer(method: string, path: string, body: string): object | number {
  const [, name = "", part = ""] = path.match(/workers\/(?:scripts|services)\/([^/?]+)\/?([^?]*)/) ?? [];
  const worker = workers.get(name);
  if (path.includes("/kv/namespaces")) {
    if (method === "GET") return /page=(?!1\b)\d/.test(path.replace("per_page", "")) ? [] : namespaces;
    const made = { id: `namespace${namespaces.length}`, title: JSON.parse(body).title };
    if (namespaces.some(({ title }) => title === made.title)) return 10014;
    namespaces.push(made);
    return made;
  }
  if (!name) return { subdomain: "owner" };
  if (method === "PUT" && !part) {
    if (refusesUploads) return 10021;
    workers.set(name, { ...worker, upload: body });
    return {};
  }
  if (!worker) return 10007;
  if (part !== "secrets") return { enabled: true };
  if (method === "PUT") worker.token = JSON.parse(body).text;
  return worker.token ? [{ name: "OWNER_TOKEN" }] : [];
}

const api = createServer(async (request, response) => {
  const result = answer(request.method ?? "", request.url ?? "", await text(request));
  const errors = typeof result === "number" ? [{ code: result, message: "refused" }] : [];
  response.writeHead(errors.length ? 400 : 200, { "Content-Type": "application/json" });
  response.end(JSON.stringify({ success: !errors.length, errors, messages: [], result }));
}).listen(0, "127.0.0.1");
await once(api, "listening");

const folder = await mkdtemp(join(tmpdir(), "channelbar-"));
const config = join(folder, "wrangler.json");
const settings = { name: "first", main: "worker.js", compatibility_date: "2026-04-26" };
await writeFile(config, JSON.stringify({ ...settings, kv_namespaces: [{ binding: "SNAPSHOTS" }] }));
await writeFile(join(folder, "worker.js"), "export default { fetch: () => new Response() };");
after(async () => {
  api.close();
  await rm(folder, { recursive: true });
});

function deploy(...flags: string[]): Promise<{ stdout: string; stderr: string }> {
  const env = {
    ...process.env,
    CLOUDFLARE_API_BASE_URL: `http://127.0.0.1:${(api.address() as AddressInfo).port}`,
    CLOUDFLARE_API_TOKEN: "test",
    CLOUDFLARE_ACCOUNT_ID: "account",
    OWNER_TOKEN: "",
  };
  return promisify(execFile)(process.execPath, ["--import", "tsx", "worker/scripts/deploy.ts", ...flags], {
    cwd: root,
    env,
  });
}

test("wrangler accepts the real worker", async () => {
  const { stdout, stderr } = await deploy("--dry-run", "--outdir", join(folder, "bundle"));
  assert.match(stdout, /env\.SNAPSHOTS.*--dry-run: exiting now/s);
  assert.doesNotMatch(stdout + stderr, /WARNING|ERROR/);
});

test("a deploy takes up the namespace that a failed one left behind", async () => {
  refusesUploads = true;
  await assert.rejects(deploy("--config", config), /10021/);
  refusesUploads = false;
  const { stdout } = await deploy("--config", config);
  assert.equal(namespaces.length, 1);
  assert.match(workers.get("first")?.upload ?? "", /"namespace_id":"namespace0"/);
  assert.ok(stdout.includes(`https://first.owner.workers.dev/signin.html#token=${workers.get("first")?.token}\n`));
  assert.ok(!(await readdir(folder)).includes(".wrangler-recovery.json"));
});

test("a second name gets a token of its own", async () => {
  await deploy("--config", config, "--name", "second");
  const kept = async (file: string) => (await readFile(join(folder, file), "utf8")).trim();
  assert.equal(await kept(".owner-token"), workers.get("first")?.token);
  assert.equal(await kept(".owner-token.second"), workers.get("second")?.token);
  assert.notEqual(workers.get("first")?.token, workers.get("second")?.token);
});
