// Feeds, sitemaps and pages as channels, on real workerd and in the reader.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { launchBrowser, newVisit } from "./support/browser.ts";
import { choose, gleaming, htmlPage, Publisher, picture, read, subscribePage, update } from "./support/publisher.ts";
import { expectJson, type Manifest, startWorker, type Worker } from "./support/worker.ts";

let worker: Worker;
before(async () => {
  worker = await startWorker();
});
after(() => worker.close());

function feedOf(...days: number[]): string {
  const item = (day: number) => `<item><title>Day ${day}</title><link>/day-${day}.html</link>
    <pubDate>${new Date(Date.UTC(2024, 0, day)).toUTCString()}</pubDate>
    <description><![CDATA[<p>The feed's own words. <img src="/feed-${day}.svg" alt="">]]></description></item>`;
  return `<rss version="2.0"><channel><title>Log</title><ttl>60</ttl>${days.map(item).join("")}</channel></rss>`;
}

/** A blog that has pages for days 1 to 3, and none for any later day. */
function startBlog(): Promise<Publisher> {
  const files: Record<string, string> = {
    "/": htmlPage("Log", `<link rel="alternate" type="application/rss+xml" href="/feed.xml">`),
    "/feed.xml": feedOf(2, 1),
    "/feed-4.svg": picture("navy"),
    "/about.html": htmlPage("About"),
  };
  for (const day of [1, 2, 3]) {
    files[`/day-${day}.html`] = htmlPage(
      `Day ${day}`,
      `<img src="day-${day}.svg" alt=""><a href="about.html">About</a>`,
    );
    files[`/day-${day}.svg`] = picture("teal");
  }
  return new Publisher(files).start();
}

const states = ({ entries }: Manifest) =>
  Object.fromEntries(entries.map(({ url, state }) => [new URL(url).pathname, state]));

test("an RSS feed gives a copy of its posts with their images, and a new post gleams", async (t) => {
  const blog = await startBlog();
  const browser = await launchBrowser();
  t.after(() => Promise.all([browser.close(), blog.stop()]));
  const url = `${blog.url}/feed.xml`;
  const manifest = await worker.subscribe(url, { public: true });
  assert.deepEqual(Object.keys(states(manifest)).sort(), ["/day-1.html", "/day-1.svg", "/day-2.html", "/day-2.svg"]);

  const { page } = await newVisit(browser);
  await page.goto(subscribePage(`${worker.url}/`, url));
  await choose(page, "Keep it offline");
  await blog.stop();
  for (const title of ["Day 1", "Day 2"]) {
    const image = (await read(page, title)).locator("img");
    assert.equal(await image.evaluate((shown: HTMLImageElement) => shown.decode().then(() => shown.naturalWidth)), 80);
  }
  assert.deepEqual(await gleaming(page), []);

  await blog.start();
  blog.files["/feed.xml"] = feedOf(3, 2, 1);
  await worker.refresh(manifest.id);
  await update(page);
  assert.deepEqual(await gleaming(page), ["Log", "Day 3"]);
});

test("posts stay after they leave the feed, and the feed stands in for a missing page", async (t) => {
  const blog = await startBlog();
  t.after(() => blog.stop());
  const { id } = await worker.subscribe(`${blog.url}/`);
  blog.files["/feed.xml"] = feedOf(4, 2);
  delete blog.files["/day-1.html"];
  const manifest = await worker.refresh(id, { force: true });
  assert.deepEqual(manifest.removed, []);
  assert.deepEqual([states(manifest)["/day-4.html"], states(manifest)["/feed-4.svg"]], ["new", "new"]);
  const copyOf = async (path: string) =>
    (await worker.owner(manifest.entries.find(({ url }) => url === blog.url + path)?.copy ?? "")).text();
  assert.match(await copyOf("/day-1.html"), /<h1>Day 1<\/h1><img/);
  assert.match(await copyOf("/day-4.html"), /The feed's own words. <img src="\/copy\//);

  blog.files["/day-4.html"] = htmlPage("The page itself");
  assert.equal(states(await worker.refresh(id))["/day-4.html"], "changed");
});

test("a feed that breaks is named as the cause, and its copy stays", async (t) => {
  const blog = await startBlog();
  t.after(() => blog.stop());
  const { id, entries } = await worker.subscribe(`${blog.url}/feed.xml`);
  blog.files["/feed.xml"] = feedOf(3, 2, 1).slice(0, -30);
  await worker.owner(`/api/channels/${id}/refresh?wait=60`, { method: "POST" });
  assert.match((await worker.status(id)).lastError, /RSS feed is cut short/);
  assert.deepEqual((await expectJson<Manifest>(await worker.owner(`/api/channels/${id}/manifest`))).entries, entries);
});

const sitemapOf = (urls: string[]) =>
  `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join("\n")}</urlset>`;

test("a sitemap index can be subscribed to, and imported by its URL", async (t) => {
  const blog = await startBlog();
  t.after(() => blog.stop());
  const parts = ["/a.xml", "/b.xml"].map((path) => `<sitemap><loc>${blog.url}${path}</loc></sitemap>`);
  blog.files["/sitemap.xml"] = `<sitemapindex>${parts.join("")}</sitemapindex>`;
  blog.files["/a.xml"] = sitemapOf([`${blog.url}/about.html`]);
  blog.files["/b.xml"] = sitemapOf([`${blog.url}/day-1.html`]);
  const url = `${blog.url}/sitemap.xml`;
  assert.deepEqual(Object.keys(states(await worker.subscribe(url))), ["/about.html", "/day-1.html", "/day-1.svg"]);

  const imported = await worker.owner("/api/import", { json: { url } });
  assert.equal(imported.headers.get("Content-Type"), "application/x-cdf");
  assert.match(await imported.text(), /HREF="about.html".*HREF="day-1.html"/s);

  const requests = blog.received.length;
  const refused = await worker.visitor("/api/import", { json: { url } });
  assert.ok([401, 403].includes(refused.status));
  assert.equal(blog.received.length, requests);
});

test("a 50,000-URL sitemap imports and passes check, and one URL more names the limit", async () => {
  const urls = Array.from({ length: 50_001 }, (_, i) => `https://harbour.test/log/${i % 97}/entry-${i}.html`);
  const post = (path: string, body: string) => worker.owner(path, { method: "POST", body });
  const channel = await (await post("/api/import", sitemapOf(urls.slice(1)))).text();
  assert.equal(channel.match(/<ITEM /g)?.length, 50_000);
  const { diagnostics } = await expectJson<{ diagnostics: { severity: string }[] }>(await post("/api/check", channel));
  assert.deepEqual(
    diagnostics.filter(({ severity }) => severity === "error"),
    [],
  );
  const { detail } = await expectJson<{ detail: string }>(await post("/api/import", sitemapOf(urls)), 422);
  assert.match(detail, /more than 50,000 URLs/);
});

test("a visitor may post only a small feed or sitemap", async () => {
  const post = (body: string | Buffer) => worker.visitor("/api/import?url=https://a.test/f", { method: "POST", body });
  assert.match(await (await post(feedOf(1))).text(), /HREF="https:\/\/a.test\/day-1.html"/);
  for (const [body, status, cause] of [
    [feedOf(1) + " ".repeat(512 << 10), 413, /at most 512 KiB/],
    [gzipSync(feedOf(1)), 413, /uncompressed/],
    [htmlPage("Home"), 422, /an HTML page.*may post a feed or a sitemap/],
  ] as const) {
    assert.match((await expectJson<{ detail: string }>(await post(body), status)).detail, cause);
  }
});
