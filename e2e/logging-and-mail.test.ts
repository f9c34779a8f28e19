import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { startOrigin } from "./support/origin.ts";
import { expectJson, startWorker, until } from "./support/worker.ts";

// Miniflare saves each mail below the temporary folder.
const outbox = await mkdtemp(join(tmpdir(), "channelbar-mail-"));
process.env.TMPDIR = outbox;

const origin = await startOrigin({
  "/news.cdf": `<CHANNEL><TITLE>Quay</TITLE><LOGTARGET HREF="hits" METHOD="POST"/>
    <ITEM HREF="tides.html"><LOG VALUE="document:view"/><USAGE VALUE="Email"/></ITEM></CHANNEL>`,
  "/tides.html": "<p>High water at six.</p>",
});
const site = origin.url;
const worker = await startWorker({ settings: { MAIL_FROM: "bar@a.test", MAIL_TO: "owner@a.test" } });
const { id } = await worker.subscribe(`${site}/news.cdf`, { public: true });

after(async () => {
  await worker.close();
  await origin.close();
  await rm(outbox, { recursive: true });
});

test("logs that arrive together, some of them twice, are each counted once", async () => {
  const post = (second: number) =>
    worker.visitor(`/log/${id}`, {
      method: "POST",
      headers: { "Encoding-Type": "gzip" },
      body: gzipSync(
        `#Fields: s-URI ${site}/tides.html #Fields: c-context c-cache c-date c-time c-duration N 1 01-02-1998 06:41:${10 + second} 00:01:15 `,
      ),
    });
  await Promise.all(Array.from({ length: 30 }, async (_, i) => expectJson(await post(i % 20))));
  assert.deepEqual(await expectJson(await worker.owner(`/api/channels/${id}/hits`)), {
    hits: [{ url: `${site}/tides.html`, day: "1998-01-02", online: 0, offline: 20 }],
  });
});

test("the mail for an update is handed over", async () => {
  const path = `/api/channels/${id}/mail`;
  await expectJson(await worker.owner(path, { method: "PUT", json: { mode: "page" } }));
  origin.files["/tides.html"] = "<p>High water at seven.</p>";
  await worker.refresh(id);
  const state = await until("the mail", async () => {
    const answer = await expectJson<{ lastSent?: string; lastError?: string }>(await worker.owner(path));
    return answer.lastSent || answer.lastError ? answer : undefined;
  });
  assert.equal(state.lastError, undefined);
  const mails = await worker.mails(outbox);
  assert.equal(mails.length, 1);
  assert.match(mails[0] ?? "", /Subject: Quay: 1 changed[\s\S]*\[-six-\]\{\+seven\+\}[\s\S]*High water at seven/);
});
