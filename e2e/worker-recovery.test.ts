// Ordinary faults of origins and clients, which must not stop or delay anybody else.
import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { channelOf, startOrigin } from "./support/origin.ts";
import { expectJson, startWorker, type Worker } from "./support/worker.ts";

let worker: Worker;
before(async () => {
  worker = await startWorker({ settings: { FETCH_TIMEOUT_SECONDS: "5" } });
});
after(() => worker.close());

test("a server that closes each connection after one answer, without saying so, loses no request", async (t) => {
  const paths = Array.from({ length: 60 }, (_, at) => `/${at}.html`);
  const server = createServer((socket) => {
    socket.on("error", () => {});
    socket.once("data", (request) => {
      const path = String(request).split(" ")[1] ?? "";
      const body = path.includes(".cdf") ? channelOf(paths) : `<p>The page at ${path}`;
      socket.write(`HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
      setImmediate(() => socket.destroy());
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  for (let round = 0; round < 10; round++) {
    const { port } = server.address() as AddressInfo;
    const { entries, skipped } = await worker.subscribe(`http://127.0.0.1:${port}/${round}.cdf`);
    assert.deepEqual([entries.length, skipped], [paths.length, []]);
  }
});

test("a download that flows may outlast the timeout, and bodies are decoded as a browser would", async (t) => {
  const text = "<p>Packed";
  const encoded = { br: brotliCompressSync(text), deflate: deflateSync(text), "gzip, gzip": gzipSync(gzipSync(text)) };
  const paths = Object.keys(encoded).map((_, at) => `/${at}.html`);
  const origin = await startOrigin({
    "/news.cdf": channelOf(["/slow.gif", ...paths]),
    "/slow.gif": async (_, response) => {
      for (let piece = 0; piece < 14; piece++, await sleep(500)) response.write(Buffer.alloc(200_000));
      response.end();
    },
  });
  t.after(() => origin.close());
  for (const [at, [coding, body]] of Object.entries(encoded).entries()) {
    origin.files[`/${at}.html`] = (_, response) => response.writeHead(200, { "Content-Encoding": coding }).end(body);
  }
  const { entries } = await worker.subscribe(`${origin.url}/news.cdf`);
  assert.deepEqual(
    entries.map(({ size }) => size),
    [2_800_000, text.length, text.length, text.length],
  );
});

test("visitors who stall in sending a file, or in reading its report, do not block the owner's check", async (t) => {
  const file = `<CHANNEL>${"<ITEM/>".repeat(30_000)}</CHANNEL>`;
  const post = (length: number, body: string): Socket => {
    const { host, port } = new URL(worker.url);
    const socket = connect(Number(port), "127.0.0.1").on("error", () => {});
    socket.pause().write(`POST /api/check HTTP/1.1\r\nHost: ${host}\r\nContent-Length: ${length}\r\n\r\n${body}`);
    t.after(() => socket.destroy());
    return socket;
  };
  post(8_000_000, "<");
  for (const _ of [1, 2]) post(8_000_000, " ".repeat(6_000_000));
  post(file.length, file);
  await sleep(2000);
  const body = `<CHANNEL><TITLE>Mine</TITLE>${" ".repeat(5_000_000)}</CHANNEL>`;
  const answer = await worker.owner("/api/check", { method: "POST", body, signal: AbortSignal.timeout(60_000) });
  assert.equal((await expectJson<{ channel: { title: string } }>(answer)).channel.title, "Mine");
});
