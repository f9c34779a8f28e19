// What the worker does unasked: updates by alarm, and carrying on after workerd has been killed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { channelOf, startOrigin } from "./support/origin.ts";
import { expectJson, type Manifest, type Status, startWorker, until } from "./support/worker.ts";

test("an update happens by alarm, with no request, also after a restart", async (t) => {
  const worker = await startWorker({ settings: { MIN_INTERVAL_MINUTES: "0.01" } });
  const origin = await startOrigin({ "/news.cdf": channelOf(["/page.html"]), "/page.html": "first" });
  t.after(() => Promise.all([worker.close(), origin.close()]));
  const { id, entries } = await worker.subscribe(`${origin.url}/news.cdf`, { intervalMinutes: 0.03 });

  for (const text of ["second", "third"]) {
    if (text === "third") {
      await worker.kill();
      await worker.start();
    }
    origin.files["/page.html"] = text;
    origin.requests.length = 0;
    // A second visit shows that the first one's update has ended.
    await until("two updates", () => origin.requests.filter((path) => path === "/page.html").length >= 2);
    assert.equal(await (await worker.owner(entries[0]?.copy ?? "")).text(), text);
  }
  assert.equal((await worker.status(id)).lastError, "");
});

test("a crawl that is killed half-way is finished, and the old copy is served meanwhile", async (t) => {
  const paths = Array.from({ length: 400 }, (_, at) => `/${at}.html`);
  const origin = await startOrigin({ "/news.cdf": channelOf(paths) });
  const publish = (edition: string) => {
    for (const path of paths) origin.files[path] = `${edition} ${path} `.repeat(600);
  };
  const worker = await startWorker();
  t.after(() => Promise.all([worker.close(), origin.close()]));

  /** Kills workerd when the crawl asks for a page well into the channel, and starts it again. */
  async function interrupt(start: () => Promise<Response>, meanwhile?: () => Promise<void>): Promise<Manifest> {
    const page = origin.files["/300.html"] ?? "";
    origin.files["/300.html"] = () => {};
    origin.requests.length = 0;
    const { id } = (await (await start()).json()) as Status;
    await until("the crawl to be under way", () => origin.requests.includes("/300.html"));
    // serve saves its progress every five seconds, and the worker at the end of each slice.
    if (worker.host === "serve") await sleep(8000);
    await worker.kill();
    origin.requests.length = 0;
    await worker.start();
    await until("the crawl to go on by itself", () => origin.requests.includes("/300.html"));
    await meanwhile?.();
    await worker.kill();
    origin.files["/300.html"] = page;
    await worker.start();
    await until("the crawl to end", async () => (await worker.status(id)).state === "ready");
    assert.ok(!origin.requests.includes("/100.html"), "the crawl began again from the start");
    return expectJson(await worker.owner(`/api/channels/${id}/manifest`));
  }

  async function assertServes({ entries }: Manifest, edition: string): Promise<void> {
    assert.equal(entries.length, paths.length);
    for (const { url, copy } of entries.filter((_, at) => at % 7 === 0)) {
      assert.equal(await (await worker.owner(copy)).text(), `${edition} ${new URL(url).pathname} `.repeat(600));
    }
  }

  publish("old");
  const old = await interrupt(() => worker.owner("/api/channels", { json: { url: `${origin.url}/news.cdf` } }));
  await assertServes(old, "old");

  publish("new");
  const refresh = () => worker.owner(`/api/channels/${old.id}/refresh`, { method: "POST" });
  await assertServes(await interrupt(refresh, () => assertServes(old, "old")), "new");

  await worker.owner(`/api/channels/${old.id}`, { method: "DELETE" });
  await until("KV to be empty, also of what the killed slices wrote", async () => (await worker.keys()).length === 0);
});
