import assert from "node:assert/strict";
import { startOrigin } from "../e2e/support/origin.ts";
import { expectJson, startWorker } from "../e2e/support/worker.ts";
import { channelFile } from "./support/channels.ts";
import { duration, paired, printTable, timed } from "./support/measure.ts";

const loggedItems = 100;
const item = (i: number) => `<ITEM HREF="${i}.html" PRECACHE="NO"><LOG VALUE="document:view"/></ITEM>`;
const origin = await startOrigin({
  "/news.cdf": `<CHANNEL HREF="index.html"><LOGTARGET HREF="hits" METHOD="POST"/>
    ${Array.from({ length: loggedItems }, (_, i) => item(i)).join("")}</CHANNEL>`,
  "/index.html": "<p>Home</p>",
});
const worker = await startWorker({ settings: { PLAN: "paid" } });
const { id } = await worker.subscribe(`${origin.url}/news.cdf`);

let batch = 0;

async function upload(hits: number): Promise<number> {
  let body = `#Remark: batch ${batch}\n`;
  for (let i = 0; i < hits; i++) {
    body += `#Fields: s-URI\n${origin.url}/${i % loggedItems}.html\n#Fields: c-context c-cache c-date c-time c-duration\n`;
    body += `N 1 01-${10 + (i % 7)}-1998 06:41:09 00:${10 + (batch % 50)}:${10 + Math.floor(batch / 50)}\n`;
  }
  batch++;
  return timed(async () => {
    const receipt = await expectJson<{ counted: number }>(await worker.owner(`/log/${id}`, { method: "POST", body }));
    assert.equal(receipt.counted, hits);
  });
}

function check(items: number): Promise<number> {
  const body = channelFile(items);
  return timed(async () => {
    const report = await (await worker.owner("/api/check", { method: "POST", body })).text();
    assert.equal(report.split('"kind":"item"').length - 1, items);
  });
}

try {
  const rows = [];
  for (const [name, sizes, run] of [
    ["POST /api/check, items", [20, 2000, 20000], check],
    ["POST /log, views", [5, 500, 5000], upload],
  ] as const) {
    const row: string[] = [`${name}: ${sizes.join(", ")}`];
    for (const size of sizes) {
      row.push(duration((await paired({ route: () => run(size) }, { warmUps: 3 })).median("route")));
    }
    rows.push(row);
  }
  printTable("One request on workerd", ["Route", "Small", "Large", "Ten times that"], rows);
} finally {
  await worker.close();
  await origin.close();
}
