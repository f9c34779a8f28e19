// Search, books and archives on a real instance, and `channelbar open` in a browser.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { root } from "../worker/scripts/local.ts";
import { type FileServer, launchBrowser, newVisit, serveFiles } from "./support/browser.ts";
import { expectJson, startWorker } from "./support/worker.ts";

interface Found {
  results: { title: string; copy: string; snippet: string }[];
}

const program = join(root, "dist/channelbar");
const channelbar = (...args: string[]) => promisify(execFile)(program, args);
const puddings = (time: string) =>
  `<!doctype html><meta charset=utf-8><title>Puddings</title><h1>Puddings</h1><h2 id=burnt>Burnt cream</h2><p>A crème brûlée takes ${time}.`;
let folder: string;
let site: FileServer;

before(async () => {
  folder = await mkdtemp(join(tmpdir(), "channelbar-"));
  await mkdir(join(folder, "site"));
  await writeFile(join(folder, "site/index.html"), "<title>Recipes</title><a href=puddings.html>Sweet</a>");
  await writeFile(join(folder, "site/puddings.html"), puddings("an hour"));
  site = await serveFiles(join(folder, "site"));
});

after(async () => {
  await site.close();
  await rm(folder, { recursive: true });
});

test("an instance searches a copy at once, and exports it", async (t) => {
  const worker = await startWorker();
  t.after(() => worker.close());
  const { id } = await worker.subscribe(site.url);
  const { results } = await expectJson<Found>(await worker.owner("/api/search?q=creme+brul"));
  assert.deepEqual(
    results.map((result) => result.snippet),
    ["A crème brûlée takes an hour."],
  );
  assert.match(results[0]?.copy ?? "", /puddings\.html#burnt$/);
  assert.deepEqual(await expectJson(await worker.visitor("/api/search?q=creme")), { results: [] });
  for (const [format, start] of Object.entries({ epub: /^PK.{28}mimetypeapplication\/epub\+zip/s, zim: /^ZIM/ })) {
    const answer = await worker.owner(`/api/channels/${id}/export/${format}`);
    assert.match(Buffer.from(await answer.arrayBuffer()).toString("latin1"), start);
  }
});

test("a folder opens in the reader with search and history, and only with its token", async (t) => {
  const copy = join(folder, "copy");
  await channelbar("crawl", site.url, "--out", copy);
  await writeFile(join(folder, "site/puddings.html"), puddings("all day long"));
  await channelbar("update", copy, "--force");
  const opened = spawn(program, ["open", copy], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => opened.kill());
  const [address] = await once(createInterface(opened.stdout), "line");
  const { origin, searchParams } = new URL(address);
  const headers = { Authorization: `Bearer ${searchParams.get("token")}`, Origin: "http://other.test" };
  const ask = (path: string) => fetch(origin + path, { headers });

  const listed = await ask("/api/channels");
  assert.equal(listed.headers.get("Access-Control-Allow-Origin"), null);
  const id = (await expectJson<{ channels: { id: string }[] }>(listed)).channels[0]?.id;
  const page = new URLSearchParams({ url: `${site.url}puddings.html` });
  const versions = await ask(`/api/channels/${id}/snapshots?${page}`);
  const earlier = (await expectJson<{ snapshots: { copy: string }[] }>(versions)).snapshots[1]?.copy ?? "";
  const shown = await ask(earlier);
  assert.equal(shown.headers.get("Access-Control-Allow-Origin"), null);
  assert.match(await shown.text(), /an hour/);
  assert.match(await (await ask(`/api/channels/${id}/diff?${page}`)).text(), /all day long/);
  for (const path of ["/api/channels", "/api/search?q=creme", "/instance.json", earlier]) {
    assert.equal((await fetch(origin + path)).status, 401, path);
  }
  const [renamed] = await once(
    get(`${origin}/api/channels`, { headers: { ...headers, Host: "other.test" } }),
    "response",
  );
  assert.equal(renamed.resume().statusCode, 421);

  const browser = await launchBrowser();
  t.after(() => browser.close());
  const { page: tab, errors } = await newVisit(browser);
  await tab.goto(address);
  assert.equal(new URL(tab.url()).search, "");
  await tab.frameLocator("iframe").getByText("Sweet").waitFor();
  await tab.getByRole("button", { name: "Start page" }).click();
  await tab.getByRole("searchbox").fill("creme");
  await tab.locator("mark", { hasText: "crème" }).waitFor();
  await tab.locator("main").getByText("Puddings", { exact: true }).last().click();
  await tab.frameLocator("iframe").getByText("all day long").waitFor();
  assert.deepEqual(errors, []);
});
