// Deploys to Cloudflare. wrangler signs in and creates the KV namespace; this adds the owner's token.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { experimental_readRawConfig, unstable_readConfig } from "wrangler";
import { root, signInLink } from "./local.ts";

/** Cloudflare's error for a KV namespace whose title is taken. */
const NAMESPACE_EXISTS = 10014;

const flags = process.argv.slice(2);
const { values, tokens } = parseArgs({
  strict: false,
  tokens: true,
  options: { name: { type: "string" }, env: { type: "string", short: "e" }, config: { type: "string", short: "c" } },
});
const { name: givenName, env, config = "wrangler.toml" } = values as Record<string, string | undefined>;
const configFile = resolve(root, config);
const name = givenName ?? unstable_readConfig({ config: configFile, env }).name;
/** The flags that choose the worker, which `wrangler secret` needs too. */
const target = ["--config", configFile, ...(env ? ["--env", env] : []), ...(givenName ? ["--name", givenName] : [])];

/** The token of this worker's last deploy from this clone. Cloudflare never shows a secret again. */
const isFirstWorker = name === experimental_readRawConfig({ config: configFile }).rawConfig.name;
const tokenFile = join(dirname(configFile), isFirstWorker ? ".owner-token" : `.owner-token.${name}`);

const scratch = mkdtempSync(join(tmpdir(), "channelbar-deploy-"));
const output = join(scratch, "output.ndjson");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

function wrangler(parameters: string[], input?: string): boolean {
  const env = { ...process.env, WRANGLER_OUTPUT_FILE_PATH: output };
  const stdin = input === undefined ? "inherit" : "pipe";
  return (
    spawnSync("wrangler", parameters, { cwd: root, env, input, stdio: [stdin, "inherit", "inherit"] }).status === 0
  );
}

function list(parameters: string[], failure: string): Record<string, string>[] {
  const { status, stdout, stderr } = spawnSync("wrangler", parameters, { cwd: root, encoding: "utf8" });
  if (status === 0) return JSON.parse(stdout.slice(stdout.search(/^\[/m)));
  console.error(`${stderr}\n${failure}`);
  process.exit(1);
}

/** What wrangler has written of its own work so far. */
function reports(): { targets?: string[]; code?: number }[] {
  const lines = existsSync(output) ? readFileSync(output, "utf8").trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line));
}

/** A deploy that failed after it made the namespace leaves it behind, and wrangler then fails to make it again. */
function deployWithExistingNamespace(): boolean {
  const namespaces = list(["kv", "namespace", "list", "--config", configFile], "The namespaces could not be listed.");
  const left = namespaces.find(({ title }) => title === `${name}-snapshots`);
  if (!left) return false;
  console.log(`Deploying again with the KV namespace ${left.title}, which an earlier deploy left behind.`);
  const { rawConfig } = experimental_readRawConfig({ config: configFile });
  const { kv_namespaces: bindings = [] } = (env && rawConfig.env?.[env]) || rawConfig;
  for (const binding of bindings) if (binding.binding === "SNAPSHOTS") binding.id = left.id;
  // It lies beside the real one, whose paths are relative. Later deploys inherit the binding from the worker.
  const recovery = join(dirname(configFile), ".wrangler-recovery.json");
  writeFileSync(recovery, JSON.stringify(rawConfig));
  const given = tokens.find((token) => token.kind === "option" && token.name === "config");
  const others = [...flags];
  if (given?.kind === "option") others.splice(given.index, given.inlineValue ? 1 : 2);
  const deployed = wrangler(["deploy", ...others, "--config", recovery]);
  rmSync(recovery);
  return deployed;
}

function hasToken(): boolean {
  const failure = "The worker is deployed, but its secrets could not be listed, so its token is unchanged.";
  return list(["secret", "list", "--format", "json", ...target], failure).some(({ name }) => name === "OWNER_TOKEN");
}

function deployedOrigin(): string {
  const [first] = reports().flatMap(({ targets }) => targets ?? []);
  return `https://${first?.replace(/^https:\/\//, "").split(/[/ ]/)[0] ?? "YOUR-WORKER"}`;
}

// Until the token is set nobody is the owner, so deploying first opens nothing.
const deployed =
  wrangler(["deploy", ...flags]) ||
  (reports().some(({ code }) => code === NAMESPACE_EXISTS) && deployWithExistingNamespace());
if (!deployed) process.exit(1);
if (flags.includes("--dry-run")) process.exit(0);

const given = process.env.OWNER_TOKEN?.trim();
let token = given || (existsSync(tokenFile) ? readFileSync(tokenFile, "utf8").trim() : undefined);
if (given || !hasToken()) {
  token ??= randomBytes(32).toString("base64url");
  if (!wrangler(["secret", "put", "OWNER_TOKEN", ...target], token)) process.exit(1);
  writeFileSync(tokenFile, `${token}\n`, { mode: 0o600 });
}

console.log(`\nSign in as the owner:\n  ${signInLink(deployedOrigin(), token ?? "YOUR-TOKEN")}`);
console.log(
  token
    ? `\nThe token is kept in ${tokenFile}. Whoever has it, or this link, is the owner.`
    : "\nThe worker keeps the token that it had. To replace it, deploy with OWNER_TOKEN set.",
);
