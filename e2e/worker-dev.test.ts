// The dev server, as a new user meets it.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { root } from "../worker/scripts/local.ts";
import { assertAccessible, launchBrowser, newVisit } from "./support/browser.ts";
import { expectJson, type Manifest, type Status, until } from "./support/worker.ts";

const state = await mkdtemp(join(tmpdir(), "channelbar-"));
const script = ["--import", "tsx", "worker/scripts/dev.ts"];
const env = { ...process.env, PORT: "0", CHANNELBAR_STATE: state, OWNER_TOKEN: "", PUBLIC_HOSTS: "a.test" };
let stop = async () => {};
let printed = "";
let origin = "";

type List = { channels: Status[] };

async function start(): Promise<void> {
  const dev = spawn(process.execPath, script, { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(dev, "exit");
  stop = async () => {
    dev.kill();
    await exited;
  };
  printed = "";
  dev.stdout.on("data", (chunk) => {
    printed += chunk;
  });
  await until("the dev server", () => printed.includes("Ctrl-C"));
  origin = printed.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0] ?? "";
}

before(start);
after(async () => {
  await stop();
  await rm(state, { recursive: true, maxRetries: 3 });
});

test("the printed curl line gives the sample's manifest, and each copy link answers", async () => {
  const manifest = await expectJson<Manifest>(await fetch(printed.match(/curl '(.*)'/)?.[1] ?? ""));
  assert.ok(manifest.complete && manifest.entries.length > 8);
  for (const { copy } of manifest.entries) assert.equal((await fetch(origin + copy)).status, 200, copy);
});

test("the site is served, with settings from the environment", async () => {
  assert.match(await (await fetch(`${origin}/`)).text(), /<title>.*Channelbar/);
  const sample = await fetch(`${origin}/samples/harbour/harbour.cdf`);
  assert.equal(sample.headers.get("content-type"), "application/x-cdf");
  const guide = await fetch(`${origin}/guide.html`, { redirect: "manual" });
  assert.deepEqual([guide.status, guide.headers.get("content-security-policy")], [200, "frame-ancestors 'none'"]);
  const { publicHosts } = await expectJson<{ publicHosts: string[] }>(await fetch(`${origin}/instance.json`));
  assert.deepEqual(publicHosts, ["a.test"]);
});

test("the subscribe page links to the CDF without a script", async () => {
  const page = async (url: string) => (await fetch(`${origin}/subscribe.html?url=${encodeURIComponent(url)}`)).text();
  assert.ok((await page('http://a.test/x.cdf?a=1&copy="')).includes('href="http://a.test/x.cdf?a=1&amp;copy=%22"'));
  assert.ok(!(await page("javascript:alert(1)")).includes("alert(1)"));
});

test("the printed link signs in, and a wrong token is named", async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const { page } = await newVisit(browser);
  const isOwner = () => page.evaluate(async () => (await (await fetch("instance.json")).json()).owner);
  await page.goto(`${origin}/signin.html#token=guess`);
  await page.getByRole("alert").getByText("The token is wrong.").waitFor();
  await assertAccessible(page);
  assert.equal(await isOwner(), false);

  await page.goto(printed.match(/http\S+#token=\S+/)?.[0] ?? "");
  await page.waitForURL(`${origin}/guide.html`);
  assert.equal(await isOwner(), true);
  assert.equal(await page.evaluate("document.cookie"), "");
  await page.evaluate(() => fetch("api/session", { method: "DELETE" }));
  assert.equal(await isOwner(), false);
});

test("a visitor who asks too often is told to wait", async () => {
  const post = () => fetch(`${origin}/api/channels`, { method: "POST", body: "{}" });
  let answer = await post();
  for (let count = 0; count < 200 && answer.status === 400; count++) answer = await post();
  assert.deepEqual([answer.status, answer.headers.get("retry-after")], [429, "60"]);
});

test("a port that is taken is named", async () => {
  const second = promisify(execFile)(process.execPath, script, {
    cwd: root,
    env: { ...env, PORT: new URL(origin).port, CHANNELBAR_STATE: join(state, "second") },
  });
  await assert.rejects(second, /is in use/);
});

test("a sample that was deleted stays deleted", async () => {
  const headers = { Authorization: `Bearer ${printed.match(/#token=(\S+)/)?.[1]}` };
  const list = async () => (await expectJson<List>(await fetch(`${origin}/api/channels`, { headers }))).channels;
  const [sample] = await list();
  assert.equal((await fetch(`${origin}/api/channels/${sample?.id}`, { method: "DELETE", headers })).status, 204);
  await stop();
  await start();
  assert.deepEqual(await list(), []);
  assert.doesNotMatch(printed, /curl/);
});
