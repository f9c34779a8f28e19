// The crawl in a browser, through the routes that the pages use, in every engine.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { after, before, type TestContext, test } from "node:test";
import { siteDirectory } from "./support/browser.ts";
import { crawlerPage } from "./support/crawler.ts";
import { inEachEngine, Tab } from "./support/engines.ts";
import { type Answer, channelOf, startOrigin } from "./support/origin.ts";
import { type Manifest, type Status, until } from "./support/worker.ts";

const home = await startOrigin({ "/bar/page.html": crawlerPage });
for (const [name, type] of Object.entries({
  "crawler.js": "javascript",
  "wasm_exec.js": "javascript",
  "crawler.wasm": "plain",
})) {
  const body = readFileSync(join(siteDirectory, name));
  home.files[`/bar/${name}`] = (_, response) => response.writeHead(200, { "Content-Type": `text/${type}` }).end(body);
}
after(() => home.close());

/** What the sites were sent, and the paths whose bodies they gave. */
const seen: IncomingMessage[] = [];
const bodies: string[] = [];

function open(body: string, status = 200, headers = {}): Answer {
  const etag = `"${createHash("sha256").update(body).digest("hex")}"`;
  return (request, response: ServerResponse) => {
    seen.push(request);
    const same = status === 200 && request.headers["if-none-match"] === etag;
    if (!same && status === 200) bodies.push(request.url ?? "");
    response.writeHead(same ? 304 : status, { "Access-Control-Allow-Origin": "*", ETag: etag, ...headers }).end(body);
  };
}

inEachEngine("the browser's crawl", (engine) => {
  let tab: Tab;
  before(async () => {
    tab = await Tab.open(engine);
    await tab.goto(`${home.url}/bar/page.html`);
    await tab.evaluate("document.cookie = 'session=1; path=/'");
  });
  after(() => tab.close());

  const ask = <T>(method: string, path: string, body?: object, frame: number[] = []) =>
    tab.evaluate<T>(`ask(...${JSON.stringify([method, path, body])})`, frame);
  const settled = (id: string, frame: number[] = []) =>
    until("the crawl to end", async () => {
      const status = await ask<Status>("GET", `api/channels/${id}`, undefined, frame);
      return status.state === "crawling" ? undefined : status;
    });
  const subscribe = async (url: string, fields = {}) =>
    (await ask<Status>("POST", "api/channels", { url, ...fields })).id;
  async function manifestOf(id: string): Promise<Manifest> {
    await settled(id);
    return ask<Manifest>("GET", `api/channels/${id}/manifest`);
  }
  async function site(t: TestContext, files: Record<string, Answer>) {
    const origin = await startOrigin(files);
    t.after(() => origin.close());
    return origin;
  }

  for (const where of ["its own origin", "another origin"]) {
    test(`copies a channel on ${where}, and then downloads only what changed`, async (t) => {
      const origin = where === "its own origin" ? home : await site(t, {});
      const closed = await site(t, { "/far.gif": "GIF89a" });
      Object.assign(origin.files, {
        "/robots.txt": open("User-agent: *\nDisallow: /private"),
        "/c.cdf": open(channelOf(["a.html", "old.html", "private.html"])),
        "/a.html": open(
          `<p>One<img src="${closed.url}/far.gif"><img src="http://10.0.0.1/a.gif"><script>run()</script>`,
        ),
        "/old.html": open("", 301, { Location: "/b.html" }),
        "/b.html": open("<p>Two"),
      });
      seen.length = 0;
      const id = await subscribe(`${origin.url}/c.cdf`);
      const { entries, skipped } = await manifestOf(id);
      const name = (url: string) => url.slice(url.lastIndexOf("/"));
      assert.deepEqual(entries.map(({ url, redirect }) => name(url) + name(redirect ?? "")).sort(), [
        "/a.html",
        "/b.html",
        "/old.html/b.html",
      ]);
      assert.deepEqual(skipped.map(({ url, reason }) => `${name(url)} ${reason}`).sort(), [
        "/a.gif address",
        "/far.gif cross-origin",
        "/private.html robots",
      ]);
      const { copy } = entries.find(({ url }) => url.endsWith("/a.html")) ?? assert.fail();
      assert.match(await ask<string>("GET", copy), new RegExp(`^<p>One<img src="/bar/copy/${id}/http/.*<template>`));

      origin.files["/b.html"] = open("<p>Three");
      bodies.length = 0;
      await ask("POST", `api/channels/${id}/refresh`);
      const changed = (await manifestOf(id)).entries.filter(({ state }) => state !== "unchanged");
      assert.deepEqual(
        changed.map(({ url }) => name(url)),
        ["/b.html"],
      );
      // Only the browser's cache can ask another origin whether a file has changed, and WebKit's does not under WebDriver.
      if (origin === home || engine !== "WebKit")
        assert.deepEqual(
          bodies.filter((path) => path !== "/robots.txt"),
          ["/b.html"],
        );
      assert.deepEqual(
        seen.filter(({ method, headers }) => method !== "GET" || headers.cookie),
        [],
      );
      assert.ok(!tab.blocked.some((url) => url.includes("10.0.0.1")));

      const page = `url=${origin.url}/b.html`;
      const { snapshots } = await ask<{ snapshots: { copy: string }[] }>("GET", `api/channels/${id}/snapshots?${page}`);
      assert.equal(await ask("GET", snapshots[1]?.copy ?? ""), "<p>Two");
      assert.match(JSON.stringify(await ask("GET", `api/channels/${id}/diff?${page}`)), /Two.*Three/);

      await ask("DELETE", `api/channels/${id}`);
      assert.match(await ask<string>("GET", `api/channels/${id}/manifest`).then(JSON.stringify), /no such channel/);
    });
  }

  test("says what a publisher who allows no other site can do", async (t) => {
    const origin = await site(t, { "/c.cdf": channelOf(["a.html"]) });
    assert.match((await settled(await subscribe(`${origin.url}/c.cdf`))).lastError, /Access-Control-Allow-Origin/);
  });

  test("stops at a size that can be raised, and holds an update that would lose the copy", async (t) => {
    const pages = Array.from({ length: 6 }, (_, n) => `/${n}.html`);
    const files = Object.fromEntries(pages.map((path) => [path, open(`<p>${`Page ${path} `.repeat(200)}`)]));
    const origin = await site(t, { "/c.cdf": open(channelOf(pages)), ...files });
    const id = await subscribe(`${origin.url}/c.cdf`, { maxBytes: 8000 });
    assert.ok((await manifestOf(id)).skipped.some(({ reason }) => reason === "size-limit"));
    await ask("PATCH", `api/channels/${id}`, { maxBytes: null });
    assert.equal((await manifestOf(id)).entries.length, 6);

    for (const path of pages) origin.files[path] = open("<p>We will be back soon.");
    await ask("POST", `api/channels/${id}/refresh`);
    const { held, snapshot } = await settled(id);
    assert.ok(held);
    await ask("POST", `api/channels/${id}/accept`);
    assert.notEqual((await settled(id)).snapshot, snapshot);
  });

  test("has one page crawl at a time, and another go on when that one is closed", async (t) => {
    const pages = Array.from({ length: 60 }, (_, n) => `/${n}.html`);
    const slow =
      (path: string): Answer =>
      (_, response) => {
        setTimeout(() => response.writeHead(200, { "Access-Control-Allow-Origin": "*" }).end(`<p>Page ${path}`), 400);
      };
    const origin = await site(t, {
      "/c.cdf": open(channelOf(pages)),
      ...Object.fromEntries(pages.map((path) => [path, slow(path)])),
    });
    await tab.evaluate(
      "void document.body.append(Object.assign(document.createElement('iframe'), { src: location.href }))",
    );
    await tab.until("typeof ask === 'function'", [0]);
    const { id } = await ask<Status>("POST", "api/channels", { url: `${origin.url}/c.cdf` }, [0]);
    await until("half the pages", async () => (await ask<Status>("GET", `api/channels/${id}`)).progress.done >= 20);
    const asked = origin.requests.filter((path) => path.endsWith(".html"));
    assert.equal(new Set(asked).size, asked.length);
    await tab.evaluate("document.querySelector('iframe').remove()");
    assert.equal((await manifestOf(id)).entries.length, 60);
    assert.equal(origin.requests.filter((path) => path === "/0.html").length, 1);
  });
});
