// The memory of `channelbar serve`: idle with ten channels, and with 1,000 of which 50 update at once beside readers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { channelOf } from "../e2e/support/origin.ts";
import { expectJson, type Manifest, startWorker } from "../e2e/support/worker.ts";
import { duration, megabytes, printTable, timed } from "./support/measure.ts";

const [LARGE, PAGES, SMALL_PAGES] = [50, 300, 10];
const paragraphs = Array.from(
  { length: 997 },
  () => `<p>${randomBytes(1500).toString("base64").replace(/.{7}/g, "$& ")}`,
);
let edition = 0;
const origin = createServer((request, response) => {
  const [channel = 0, page] = request.url?.match(/\d+/g)?.map(Number) ?? [];
  if (request.url === "/robots.txt") return void response.writeHead(404).end();
  const pages = Array.from({ length: channel < LARGE ? PAGES : SMALL_PAGES }, (_, i) => `${i}.html`);
  if (page === undefined) return void response.end(channelOf(pages));
  const text = Array.from({ length: 10 }, (_, i) => paragraphs[(channel * 31 + page * (i + 1) + i + edition) % 997]);
  response.setHeader("Content-Type", "text/html");
  setTimeout(() => response.end(`<title>${channel} ${page}</title>${text.join("")}`), 20);
}).listen(0, "127.0.0.1");
await once(origin, "listening");
const address = (channel: number) => `http://127.0.0.1:${(origin.address() as AddressInfo).port}/${channel}/news.cdf`;

const instance = await startWorker({ host: "serve", program: `${process.cwd()}/dist/channelbar` });
process.on("exit", () => instance.process?.kill());
const resident = () => 1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", String(instance.process?.pid)]));
const rows: string[][] = [];

async function measure(label: string, work: () => Promise<unknown>): Promise<void> {
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(peak, resident());
  }, 200);
  const ms = await timed(work);
  clearInterval(watch);
  rows.push([label, duration(ms), megabytes(Math.max(peak, resident()))]);
}

async function idle(label: string): Promise<void> {
  await sleep(60_000);
  rows.push([label, "", megabytes(resident())]);
}

const manifests: Manifest[] = [];
function subscribeUpTo(count: number): Promise<unknown> {
  let next = manifests.length;
  const subscribeInTurn = async () => {
    for (let channel = next++; channel < count; channel = next++) {
      manifests[channel] = await instance.subscribe(address(channel));
    }
  };
  return Promise.all(Array.from({ length: LARGE }, subscribeInTurn));
}

await measure(`Subscribing to 10 channels of ${PAGES} pages`, () => subscribeUpTo(10));
await idle("A minute later");
await measure(`Subscribing to 40 more, and 950 of ${SMALL_PAGES} pages`, () => subscribeUpTo(1000));

let [reads, updating] = [0, true];
async function read(): Promise<void> {
  while (updating) {
    const { entries } = manifests[(++reads * 7) % manifests.length];
    const answer = await instance.owner(entries[reads % entries.length].copy);
    assert.equal(answer.status, 200, await answer.text());
  }
}
edition++;
await measure(`Updating ${LARGE} at once, every page changed, beside 8 readers`, async () => {
  const readers = Array.from({ length: 8 }, read);
  for (const { complete } of await Promise.all(manifests.slice(0, LARGE).map(({ id }) => instance.refresh(id)))) {
    assert.ok(complete);
  }
  updating = false;
  await Promise.all(readers);
});
await measure("Listing the 1,000", async () => {
  assert.equal((await expectJson<{ channels: [] }>(await instance.owner("/api/channels"))).channels.length, 1000);
});
await idle("A minute later");

printTable(
  `channelbar serve, with pages of 23 kB; the readers got ${reads} of them`,
  ["", "Time", "Resident memory"],
  rows,
);
await instance.close();
origin.close();
