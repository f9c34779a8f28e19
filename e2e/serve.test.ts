// The program as it is shipped: one file, away from the checkout, with no other program to call.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdtemp, readFile, rm } from "node:fs/promises";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, type TestContext, test } from "node:test";
import { promisify } from "node:util";
import { root } from "../worker/scripts/local.ts";
import { launchBrowser, newVisit } from "./support/browser.ts";
import { channelOf, startOrigin } from "./support/origin.ts";
import { runServe } from "./support/serve.ts";
import { expectJson, type Manifest, startWorker, until, Worker } from "./support/worker.ts";

const folder = await mkdtemp(join(tmpdir(), "channelbar-"));
const program = join(folder, "channelbar");
await copyFile(join(root, "dist/channelbar"), program);
after(() => rm(folder, { recursive: true }));

const run = (...parameters: string[]) => promisify(execFile)(program, parameters, { env: { PATH: "" } });

async function serve(t: TestContext, settings: Record<string, string> = {}): Promise<Worker> {
  const instance = await startWorker({ host: "serve", program, settings: { PATH: "", ...settings } });
  t.after(() => instance.close());
  return instance;
}

/** A channel of 40 pages, whose update can be made to stand still at one of them. */
async function gazette(t: TestContext) {
  const paths = Array.from({ length: 40 }, (_, i) => `/page-${i}.html`);
  const origin = await startOrigin({ "/news.cdf": channelOf(paths) });
  t.after(() => origin.close());
  const publish = (edition: string) => {
    for (const path of paths) origin.files[path] = `<title>${path}</title><p>The ${edition} edition of ${path}</p>`;
  };
  publish("first");
  return {
    url: `${origin.url}/news.cdf`,
    publish,
    /** Resolves once the last page has been asked for, which then gets no answer. */
    stall: () => new Promise((resolve) => Object.assign(origin.files, { [paths[39]]: resolve })),
  };
}

async function editions(instance: Worker, id: string): Promise<string[]> {
  const { entries } = await expectJson<Manifest>(await instance.owner(`/api/channels/${id}/manifest`));
  const pages = entries.filter(({ url }) => url.endsWith(".html"));
  assert.equal(pages.length, 40);
  const bodies = await Promise.all(pages.map(async ({ copy }) => (await instance.owner(copy)).text()));
  return [...new Set(bodies.map((body) => body.match(/The (\w+) edition/)?.[1] ?? body))];
}

test("the first start prints a link that signs in, and the previewer works", async (t) => {
  const options = { program, port: 0, data: join(folder, "first"), env: { PATH: "" } };
  const first = await runServe(options);
  t.after(() => first.process.kill());
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const { page, errors } = await newVisit(browser);
  await page.goto(first.greeting.match(/http\S+#token=\S+/)?.[0] ?? "");
  await page.getByText("You are signed in as the owner").waitFor();
  const wasm = page.waitForResponse(/previewer\.wasm/);
  await page.goto(first.origin);
  assert.equal((await wasm).headers()["content-encoding"], "gzip");
  await page.getByRole("treeitem").first().waitFor();
  assert.deepEqual(errors, []);
  await assert.rejects(runServe({ ...options, onLog: () => {} }), /in use by another channelbar serve/);

  first.process.kill();
  assert.deepEqual(await once(first.process, "close"), [0, null]);
  const token = (await readFile(join(options.data, "owner-token"), "utf8")).trim();
  const second = await runServe(options);
  t.after(() => second.process.kill());
  assert.ok(first.greeting.includes(token) && !second.greeting.includes(token));
  const headers = { Authorization: `Bearer ${token}` };
  assert.ok((await expectJson<{ owner: boolean }>(await fetch(`${second.origin}/instance.json`, { headers }))).owner);
});

test("it updates on schedule, and has every copy after kill -9 in mid-update", async (t) => {
  const [instance, site] = [await serve(t, { MIN_INTERVAL_MINUTES: "0.01" }), await gazette(t)];
  const { id } = await instance.subscribe(site.url, { intervalMinutes: 0.02 });
  site.publish("second");
  await until("the scheduled update", async () => String(await editions(instance, id)) === "second");

  site.publish("third");
  await site.stall();
  const served = await editions(instance, id);
  await instance.kill();
  await instance.start();
  assert.deepEqual(await editions(instance, id), served);
  await instance.kill();
  site.publish("third");
  await instance.start();
  await until("the update to go on", async () => String(await editions(instance, id)) === "third");
  assert.deepEqual(instance.log, []);
});

test("a backup taken during an update restores to an instance with every copy", async (t) => {
  const [instance, site, other] = [await serve(t), await gazette(t), await gazette(t)];
  const [{ id }, resting] = [await instance.subscribe(site.url), await instance.subscribe(other.url)];
  site.publish("second");
  const stalled = site.stall();
  await instance.owner(`/api/channels/${id}/refresh`, { method: "POST" });
  await stalled;
  const backup = join(folder, "backup");
  await run("backup", "--data", instance.state, backup);
  await assert.rejects(run("backup", "--data", instance.state, backup), /exists already/);
  await instance.close();

  const restored = new Worker(backup, { host: "serve", program });
  t.after(() => restored.close());
  await restored.start();
  assert.deepEqual([await editions(restored, id), await editions(restored, resting.id)], [["first"], ["first"]]);
  await restored.stop();
  site.publish("second");
  await restored.start();
  await until("the update to go on", async () => String(await editions(restored, id)) === "second");
});

test("only the health route answers under another name", async (t) => {
  const instance = await serve(t);
  const status = async (path: string) => {
    const [response] = await once(get(instance.url + path, { headers: { Host: "other.test" } }), "response");
    return response.resume().statusCode;
  };
  assert.deepEqual([await status("/"), await status("/api/channels"), await status("/healthz")], [421, 421, 200]);
});

test("a visitor adds a local address only if the owner has listed it", async (t) => {
  const site = await gazette(t);
  const add = async (PUBLIC_HOSTS: string) =>
    (await (await serve(t, { PUBLIC_HOSTS })).visitor("/api/channels", { json: { url: site.url } })).status;
  assert.deepEqual([await add("*"), await add(new URL(site.url).host)], [403, 201]);
});

test("a wrong setting or a weak token is named at the start", async () => {
  const start = (env: Record<string, string>) =>
    runServe({ program, port: 0, data: join(folder, "refused"), env, onLog: () => {} });
  await assert.rejects(start({ OWNER_TOKEN: "hunter2hunt!" }), /OWNER_TOKEN is too easy to guess/);
  await assert.rejects(start({ MAX_URLS: "many", PUBLIC_URL: "https://a.test/bar" }), /PUBLIC_URL.*MAX_URLS/s);
});
