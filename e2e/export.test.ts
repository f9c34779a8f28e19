// The exports and the digest on real workerd, read by other people's programs.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { htmlPage, Publisher, picture } from "./support/publisher.ts";
import { channelbar, feedparser, lacksFeedparser, spreadsheet, warcio } from "./support/readers.ts";
import { expectJson, type Manifest, startWorker, until, type Worker } from "./support/worker.ts";

const awkwardTitle = `=SUM(1,2) "Café"`;
const awkwardText = `One, "two"\nthree; =four`;
const largeFile = randomBytes(3 << 20);

const site = new Publisher({
  "/news.cdf": `<CHANNEL HREF="home.html"><TITLE>News</TITLE><SCHEDULE><INTERVALTIME HOUR="5"/></SCHEDULE>
    <ITEM HREF="sums.html" LASTMOD="2024-01-02T03:04"><TITLE>${awkwardTitle}</TITLE>
      <ABSTRACT XML-SPACE="PRESERVE">${awkwardText}</ABSTRACT></ITEM>
    <CHANNEL><TITLE>Sea</TITLE><ITEM HREF="moved.html" LASTMOD="2024-01-01T00:00"/></CHANNEL>
    <ITEM HREF="chart.bin"><USAGE VALUE="NONE"/></ITEM></CHANNEL>`,
  "/diary.cdf": `<CHANNEL><TITLE>Diary</TITLE><ITEM HREF="home.html"><TITLE>Confidential</TITLE></ITEM></CHANNEL>`,
  "/home.html": htmlPage("Home"),
  "/sums.html": htmlPage("Sums", `<img src="sums.svg" alt="">`),
  "/sums.svg": picture("teal"),
  "/moved.html": (response) => response.writeHead(301, { Location: "/gale.html" }).end(),
  "/gale.html": (response) =>
    response
      .writeHead(200, { "Content-Type": "text/html", "Content-Encoding": "gzip", "Set-Cookie": "session=secret" })
      .end(gzipSync(htmlPage("Gale", "<p>Stay in port."))),
  "/chart.bin": (response) => response.writeHead(200, { "Content-Type": "application/octet-stream" }).end(largeFile),
});

let worker: Worker;
let folder: string;
let news: Manifest;
let diary: Manifest;
before(async () => {
  [worker, folder] = await Promise.all([startWorker(), mkdtemp(join(tmpdir(), "channelbar-")), site.start()]);
  news = await worker.subscribe(`${site.url}/news.cdf`, { public: true });
  diary = await worker.subscribe(`${site.url}/diary.cdf`, { username: "me", password: "secret" });
});
after(() => Promise.all([worker.close(), site.stop(), rm(folder, { recursive: true })]));

const exportPath = ({ id }: Manifest, format: string) => `/api/channels/${id}/export/${format}`;

async function bytesOf(answer: Promise<Response>, mediaType: string): Promise<Buffer> {
  const response = await answer;
  const body = Buffer.from(await response.arrayBuffer());
  assert.equal(response.status, 200, body.toString("utf8", 0, 300));
  assert.equal(response.headers.get("Content-Type")?.split(";")[0], mediaType);
  return body;
}

const exported = (format: string, mediaType: string) => bytesOf(worker.visitor(exportPath(news, format)), mediaType);

async function saved(name: string, data: Buffer): Promise<string> {
  await writeFile(join(folder, name), data);
  return join(folder, name);
}

test("feedparser reads the Atom feed, and it imports as the same items", { skip: lacksFeedparser }, async () => {
  const atom = await exported("atom", "application/atom+xml");
  const entries = [
    { title: awkwardTitle, link: `${site.url}/sums.html`, updated: "2024-01-02T03:04" },
    { title: "Gale", link: `${site.url}/moved.html`, updated: "2024-01-01T00:00" },
  ];
  assert.deepEqual(feedparser(atom), { fault: "", title: "News", entries });
  const again = await channelbar("import", await saved("news.atom", atom));
  const hidden = { title: null, link: `${site.url}/chart.bin`, updated: null };
  assert.deepEqual(feedparser(again), { fault: "", title: "News", entries: [...entries, hidden] });
  assert.equal(feedparser(await channelbar("export", `${site.url}/news.cdf`, "--to", "atom")).fault, "");
});

test("feedparser reads the CDF", { skip: lacksFeedparser }, async () => {
  const { fault, entries } = feedparser(await exported("cdf", "application/x-cdf"));
  assert.equal(fault, "");
  assert.equal(entries[0]?.title, awkwardTitle);
});

test("the CDF fits the ie4 profile, and each of its URLs answers from the copy", async () => {
  const cdf = await exported("cdf", "application/x-cdf");
  const report = await channelbar("check", await saved("old.cdf", cdf), "--profile", "ie4");
  assert.doesNotMatch(report.toString(), /warning|error/);
  const urls = [...cdf.toString().matchAll(/HREF="(.*?)"/g)].map(([, url = ""]) => url);
  assert.equal(urls.length, 4);
  for (const url of urls) {
    assert.ok(url.startsWith(`${worker.url}/copy/${news.id}/`), url);
    const response = await fetch(url, { redirect: "manual" });
    await response.arrayBuffer();
    assert.equal(response.status, 200, url);
  }
});

test("the Netcaster pair is served as harmless HTML, and read back", async () => {
  const response = await worker.visitor(exportPath(news, "netcaster-page"));
  assert.match(response.headers.get("Content-Security-Policy") ?? "", /sandbox/);
  assert.match(await response.text(), /<LAYER SRC=".*\/export\/netcaster" VISIBILITY=HIDDEN>/);
  const channel = await channelbar("import", worker.url + exportPath(news, "netcaster-page"));
  assert.ok(channel.includes(`<A HREF="${site.url}/sums.html">`));
});

test("warcio reads the WARC, with the manifest's digests", async () => {
  await channelbar("crawl", `${site.url}/news.cdf`, "--out", join(folder, "copy"));
  const archives = [
    await exported("warc", "application/warc"),
    await channelbar("export", join(folder, "copy"), "--to", "warc"),
  ];
  for (const archive of archives) {
    const captures = await warcio(archive);
    const digests = (files: { url: string; sha256: string }[]) => files.map((f) => `${f.url} ${f.sha256}`).sort();
    assert.deepEqual(digests(captures), digests(news.entries));
    for (const { stated, sha256, date } of captures) {
      assert.equal(stated, `sha256:${sha256}`);
      assert.ok(Date.parse(date) > Date.UTC(2025, 0));
    }
    assert.equal(captures.find(({ url }) => url.endsWith(".svg"))?.contentType, "image/svg+xml");
    assert.doesNotMatch(archive.toString("latin1"), /secret|content-encoding/i);
  }
});

test("an export is not sent again until the channel changes", async () => {
  const first = await worker.visitor(exportPath(news, "opml"));
  assert.match(await first.text(), /xmlUrl=".*\/export\/atom"/);
  const headers = { "If-None-Match": first.headers.get("ETag") ?? "" };
  assert.equal((await worker.visitor(exportPath(news, "opml"), { headers })).status, 304);
});

test("a posted CDF is converted, and bad requests name their cause", async () => {
  const post = (query: string, body: string) => worker.visitor(`/api/export?${query}`, { method: "POST", body });
  const cdf = String(site.files["/news.cdf"]);
  assert.match(
    await (await post("to=atom&url=https://a.test/n.cdf", cdf)).text(),
    /href="https:\/\/a.test\/sums.html"/,
  );
  for (const [response, status, cause] of [
    [await post("to=warc", cdf), 400, /crawled first/],
    [await post("to=atom", htmlPage("Not Found")), 422, /an HTML page/],
    [await worker.visitor(exportPath(news, "rss")), 404, /not a format/],
    [await worker.visitor("/api/digest?format=xls"), 400, /json or csv/],
  ] as const) {
    assert.match((await expectJson<{ detail: string }>(response, status)).detail, cause);
  }
});

interface Digest {
  omitted?: number;
  channels: { id: string; error?: string }[];
  items: { id: string; title: string; summary: string; section?: string; copy: string }[];
}

const digestOf = async (answer: Promise<Response>) => expectJson<Digest>(await answer);

test("the digest opens in a spreadsheet, and its JSON stays exact", { skip: lacksFeedparser }, async () => {
  const { items } = await digestOf(worker.visitor("/api/digest"));
  assert.deepEqual(
    items.map(({ title, summary, section }) => [title, summary, section]),
    [
      [awkwardTitle, awkwardText, undefined],
      ["Gale", "Stay in port.", "Sea"],
    ],
  );
  assert.match(await (await worker.visitor(items[1]?.copy ?? "")).text(), /Stay in port/);
  for (const sheet of [
    await bytesOf(worker.visitor("/api/digest?format=csv"), "text/csv"),
    await channelbar("digest", `${site.url}/news.cdf`, "--format", "csv", "--state", join(folder, "state")),
  ]) {
    assert.deepEqual(
      spreadsheet(sheet).map(({ id, title, summary }) => [id, title, summary]),
      [
        [items[0]?.id, `'${awkwardTitle}`, awkwardText],
        [items[1]?.id, "Gale", "Stay in port."],
      ],
    );
  }
});

test("a visitor sees nothing of a private channel", async () => {
  const paths = [
    "/api/digest",
    `/api/digest?channel=${diary.id}`,
    "/api/digest?q=confidential&format=csv",
    "/api/channels.opml",
  ];
  for (const path of paths) {
    const owners = await worker.owner(path);
    assert.match(await owners.text(), /Diary/);
    assert.equal(owners.headers.get("Cache-Control"), "private, no-store");
    assert.doesNotMatch(await (await worker.visitor(path)).text(), new RegExp(`diary|confidential|${diary.id}`, "i"));
  }
  for (const format of ["atom", "opml", "cdf", "netcaster", "netcaster-page", "warc"]) {
    const owners = await worker.owner(exportPath(diary, format));
    assert.equal(owners.status, 200);
    assert.doesNotMatch(await owners.text(), /secret|authorization/i);
    assert.equal((await worker.visitor(exportPath(diary, format))).status, 404);
  }
});

test("a digest past its limit says so", async (t) => {
  const items = Array.from({ length: 10_001 }, (_, i) => `<ITEM HREF="${i}.html" PRECACHE="NO"/>`);
  site.files["/long.cdf"] = `<CHANNEL HREF="home.html">${items.join("")}</CHANNEL>`;
  const { id } = await worker.subscribe(`${site.url}/long.cdf`);
  t.after(() => worker.owner(`/api/channels/${id}`, { method: "DELETE" }));
  const path = `/api/digest?channel=${id}&channel=${news.id}`;
  const whole = await digestOf(worker.owner(path));
  assert.deepEqual([whole.items.length, whole.omitted, whole.items[0]?.title], [10_000, 3, awkwardTitle]);
  assert.match((await expectJson<{ detail: string }>(await worker.owner(`${path}&format=csv`), 422)).detail, /10,000/);
  assert.equal((await worker.owner(`${path}&format=csv&limit=5`)).status, 200);
});

test("a provider that is down keeps its items, and a changed one keeps their identifiers", async () => {
  const path = `/api/digest?channel=${news.id}`;
  const { items } = await digestOf(worker.visitor(path));
  const cdf = String(site.files["/news.cdf"]);
  site.files["/news.cdf"] = (response) => response.writeHead(500).end();
  await worker.owner(`/api/channels/${news.id}/refresh?wait=60`, { method: "POST" });
  await until("the failure to show", async () => (await digestOf(worker.owner(path))).channels[0]?.error);
  assert.deepEqual((await digestOf(worker.visitor(path))).items, items);

  site.files["/news.cdf"] = cdf.replace(awkwardTitle, "Renamed");
  await worker.refresh(news.id);
  const after = await digestOf(worker.visitor(path));
  assert.deepEqual(after.items, [{ ...items[0], title: "Renamed" }, items[1]]);
  assert.equal(after.channels[0]?.error, undefined);
});
