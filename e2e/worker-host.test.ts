// The joint between Go and workerd, tested with the small program in worker/probe.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Turns } from "../worker/entry/turns.ts";
import { root } from "../worker/scripts/local.ts";
import { expectJson, startWorker, type Worker } from "./support/worker.ts";

let probe: Worker;

before(async () => {
  const program = join(root, "dist/tools/probe.wasm");
  const env = { ...process.env, GOOS: "js", GOARCH: "wasm" };
  execFileSync("go", ["build", "-ldflags=-s -w", "-o", program, "./worker/probe"], { cwd: root, env });
  probe = await startWorker({ wasm: readFileSync(program) });
});
after(() => probe.close());

const textOf = async (path: string, init?: RequestInit) => (await probe.visitor(path, init)).text();

test("workerd keeps the platform's contract", async () => {
  const lines = (await textOf("/api/contract")).trim().split("\n");
  assert.ok(lines.length >= 23, lines.join("\n"));
  assert.deepEqual(
    lines.filter((line) => !line.endsWith(": <nil>")),
    [],
  );
});

test("requests that wait at the same time each go on in their own context", async () => {
  const client = async (_: unknown, client: number) => {
    for (let round = 0; round < 10; round++) {
      const text = `Wed, ${client},${round}`;
      assert.equal(await textOf(`/api/echo?${client}`, { headers: { text } }), `/api/echo?${client} ${text}`);
    }
  };
  await Promise.all(Array.from({ length: 50 }, client));
});

test("requests for one value wait for each other, and each gets it, or learns that it is missing", async () => {
  await textOf("/api/load?key=none&then=shared");
  for (const [key, expected] of Object.entries({ shared: "stored", missing: "" })) {
    const asked = Array.from({ length: 30 }, (_, client) => textOf(`/api/load?key=${key}&then=${client}`));
    assert.deepEqual(new Set(await Promise.all(asked)), new Set([expected]));
  }
});

test("work on one key waits its turn, but not for ever", async () => {
  const turns = new Turns();
  const order: string[] = [];
  const note = (name: string) => async () => void order.push(name);
  const slow = () => sleep(20).then(note("first"));
  await Promise.all([turns.take("a", slow), turns.take("a", note("second")), turns.take("b", note("other key"))]);
  void turns.take("a", () => new Promise(() => {}));
  await turns.take("a", note("after a lost turn"));
  assert.deepEqual(order, ["other key", "first", "second", "after a lost turn"]);
});

test("a path arrives as it was sent, and a header that JavaScript would refuse is dropped", async () => {
  assert.equal(await textOf("/api//a%2Fb/100%/%zz?q=%&r?"), "//a%2Fb/100%/%zz?q=%&r?");
  const answer = await probe.visitor("/api/header");
  assert.deepEqual([answer.status, answer.headers.get("text")], [200, null]);
});

test("a large answer is streamed in bounded memory, and one that fails is broken off", async () => {
  let size = 0;
  for await (const chunk of (await probe.visitor("/api/stream?pieces=1500")).body ?? []) size += chunk.length;
  assert.equal(size, 150_000_000);
  assert.ok(Number(await textOf("/api/memory")) < 48 << 20);
  assert.equal((await probe.visitor("/api/stream?pieces=1&panic")).status, 500);
  const uncompressed = { headers: { "Accept-Encoding": "identity" } };
  await assert.rejects(textOf("/api/stream?pieces=20&length=3000000&panic", uncompressed));

  await (await probe.visitor("/api/stream?pieces=1000000")).body?.cancel();
  assert.equal(await textOf("/api/after"), "/after");
});

test("when the Go program dies, the requests in flight are answered and the next one starts it again", async () => {
  let waiting: Response | undefined;
  void probe.visitor("/api/wait").then((answer) => {
    waiting = answer;
  });
  while (!waiting) await expectJson(await probe.visitor("/api/exit"), 503);
  assert.equal(waiting.status, 503);
  assert.equal(await textOf("/api/again"), "/again");
});
