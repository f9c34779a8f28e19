import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { channelFile, type Form } from "./support/channels.ts";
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

function measure([program = "", ...args]: string[], file: { path: string; items: number }) {
  const result = JSON.parse(execFileSync(program, [...args, file.path], { encoding: "utf8", env: {} }));
  assert.equal(result.items, file.items);
  return result as { ms: number; bytes: number };
}

const feedparser = [
  "/usr/bin/python3",
  "-c",
  `import feedparser, json, sys, time
data = open(sys.argv[1], "rb").read()
start = time.perf_counter()
items = len(feedparser.parse(data).entries)
print(json.dumps({"ms": (time.perf_counter() - start) * 1000, "items": items}))`,
];
const hasFeedparser = spawnSync("/usr/bin/python3", ["-c", "import feedparser"]).status === 0;

const peerRows = [];
for (const form of ["clean", "wordy"] as const) {
  const file = saved(2000, form);
  const results = await paired(
    {
      native: () => measure([...platforms.native, "check"], file).ms,
      nativeXML: () => measure([...platforms.native, "xml"], file).ms,
      wasm: () => measure([...platforms.wasm, "check"], file).ms,
      wasmXML: () => measure([...platforms.wasm, "xml"], file).ms,
      feedparser: () => (hasFeedparser ? measure(feedparser, file).ms : Number.NaN),
    },
    { warmUps: 0 },
  );
  for (const platform of ["native", "wasm"] as const) {
    peerRows.push([
      form,
      platform,
      duration(results.median(platform)),
      times(results.ratio(`${platform}XML`, platform)),
      hasFeedparser ? times(results.ratio("feedparser", platform)) : "not installed",
    ]);
  }
}
printTable(
  "Reading and checking 2,000 items",
  ["File", "Platform", "Time", "Against encoding/xml decoding", "Against feedparser"],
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
  const run = (size: keyof typeof bytes, file: ReturnType<typeof saved>) => () => {
    const result = measure([...platforms[platform], job], file);
    bytes[size] = result.bytes;
    return result.ms;
  };
  const results = await paired(
    { small: run("small", saved(2000, form)), large: run("large", saved(20000, form)) },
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
printTable("Ten times the items", ["Job", "2,000 items", "20,000 items", "Time", "Memory allocated"], growthRows);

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
