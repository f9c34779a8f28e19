import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { lacksFeedparser } from "../e2e/support/readers.ts";
import { channelFile, type Form } from "./support/channels.ts";
import { nativeFeedparser, startWasmFeedparser } from "./support/feedparser.ts";
import { duration, megabytes, paired, printTable, timed, times } from "./support/measure.ts";

const dir = mkdtempSync(join(tmpdir(), "channelbar-bench-"));
process.on("exit", () => rmSync(dir, { recursive: true }));

const goRoot = execFileSync("go", ["env", "GOROOT"], { encoding: "utf8" }).trim();
const build = (name: string, env = {}) =>
  execFileSync("go", ["build", "-o", join(dir, name), "./readcheck"], {
    cwd: "bench",
    env: { ...process.env, ...env },
  });
build("readcheck");
build("readcheck.wasm", { GOOS: "js", GOARCH: "wasm" });
const platforms = {
  native: [join(dir, "readcheck")],
  wasm: [process.execPath, join(goRoot, "lib/wasm/wasm_exec_node.js"), join(dir, "readcheck.wasm")],
};

function saved(items: number, form: Form) {
  const path = join(dir, `${form}-${items}.cdf`);
  writeFileSync(path, channelFile(items, form));
  return { path, items };
}

type File = ReturnType<typeof saved>;

function checked(output: string, file: File) {
  const result = JSON.parse(output);
  assert.equal(result.items, file.items);
  return result as { ms: number; bytes: number };
}

function measure([program = "", ...args]: string[], file: File) {
  // Under wasm, Go collects garbage as it does in the product.
  const env = program === process.execPath ? { GODEBUG: "gcstoptheworld=2" } : {};
  return checked(execFileSync(program, [...args, file.path], { encoding: "utf8", env }), file);
}

const wasmFeedparser = lacksFeedparser ? undefined : await startWasmFeedparser();

const peerRows = [];
for (const form of ["clean", "wordy"] as const) {
  const file = saved(2000, form);
  const results = await paired({
    native: () => measure([...platforms.native, "check"], file).ms,
    nativeXML: () => measure([...platforms.native, "xml"], file).ms,
    wasm: () => measure([...platforms.wasm, "check"], file).ms,
    wasmXML: () => measure([...platforms.wasm, "xml"], file).ms,
    nativeFeedparser: () => (lacksFeedparser ? Number.NaN : measure(nativeFeedparser, file).ms),
    wasmFeedparser: () => (wasmFeedparser ? checked(wasmFeedparser(file.path), file).ms : Number.NaN),
  });
  for (const platform of ["native", "wasm"] as const) {
    peerRows.push([
      form,
      platform,
      duration(results.median(platform)),
      times(results.ratio(`${platform}XML`, platform)),
      ...([`${platform}Feedparser`, "nativeFeedparser"] as const).map((peer) =>
        lacksFeedparser ? "not installed" : times(results.ratio(peer, platform)),
      ),
    ]);
  }
}
printTable(
  "Reading and checking 2,000 items",
  ["File", "Platform", "Time", "Against encoding/xml decoding", "Against feedparser", "Against native feedparser"],
  peerRows,
);

const growthRows = [];
for (const [job, form, platform] of [
  ["check", "clean", "native"],
  ["check", "clean", "wasm"],
  ["check", "faulty", "native"],
  ["check", "faulty", "wasm"],
  ["fix", "faulty", "native"],
  ["format", "faulty", "native"],
] as const) {
  const bytes = { small: 0, large: 0 };
  const run = (size: keyof typeof bytes, file: File) => () => {
    const result = measure([...platforms[platform], job], file);
    bytes[size] = result.bytes;
    return result.ms;
  };
  const results = await paired(
    { small: run("small", saved(1500, form)), large: run("large", saved(15000, form)) },
    { rounds: 3, warmUps: 0 },
  );
  growthRows.push([
    `${job}, ${form}, ${platform}`,
    `${duration(results.median("small"))}, ${megabytes(bytes.small)}`,
    `${duration(results.median("large"))}, ${megabytes(bytes.large)}`,
    times(results.ratio("large", "small")),
    times(bytes.large / bytes.small),
  ]);
}
printTable("Ten times the items", ["Job", "1,500 items", "15,000 items", "Time", "Memory allocated"], growthRows);

const commandRows = [];
for (const [args, form, expected] of [
  [["check"], "clean", /Checked 1 file/],
  [["check"], "faulty", /Checked 1 file/],
  [["check", "--out", join(dir, "fixed")], "faulty", /Fixed/],
  [["fmt"], "faulty", /<\/CHANNEL>\n$/],
  [["inspect"], "clean", /"diagnostics"/],
  [["schedule"], "clean", /Four times a day/],
] as const) {
  const row = [`${args.join(" ").replace(/--out.*/, "--fix")}, ${form}`];
  for (const items of [20, 2000, 20000]) {
    const { path } = saved(items, form);
    const run = () => spawnSync("dist/channelbar", [...args, path], { encoding: "utf8", maxBuffer: 1 << 28 }).stdout;
    assert.match(run(), expected);
    row.push(duration((await paired({ command: () => timed(run) })).median("command")));
  }
  commandRows.push(row);
}
printTable("The command line, start to exit", ["Command", "20 items", "2,000 items", "20,000 items"], commandRows);
