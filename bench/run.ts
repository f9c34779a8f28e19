import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus, totalmem } from "node:os";

const suffix = ".bench.ts";
const all = readdirSync("bench")
  .filter((file) => file.endsWith(suffix))
  .map((file) => file.slice(0, -suffix.length));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${all.join(", ")}.`);
  process.exit(2);
}

const go = execFileSync("go", ["env", "GOVERSION"], { encoding: "utf8" }).trim();
console.log(
  `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${go}, Node ${process.version}`,
);
for (const name of chosen) {
  console.log(`\n## ${name}`);
  const { status } = spawnSync(process.execPath, ["--import", "tsx", `bench/${name}${suffix}`], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
