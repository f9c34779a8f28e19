// Deploys to Cloudflare. wrangler signs in and creates the KV namespace; this adds the owner's token.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root, signInLink } from "./local.ts";

/** The token of the last deploy from this clone. Cloudflare never shows a secret again. */
const tokenFile = join(root, ".owner-token");
const flags = process.argv.slice(2);
const dryRun = flags.includes("--dry-run");

const scratch = mkdtempSync(join(tmpdir(), "channelbar-deploy-"));
const output = join(scratch, "output.ndjson");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Flags that choose the worker, and so must also be given to `wrangler secret`. */
function targetFlags(): string[] {
  const names = /^(--name|--env|-e|--config|-c)$/;
  return flags.filter((flag, at) => names.test(flag.split("=")[0] ?? "") || names.test(flags[at - 1] ?? ""));
}

function wrangler(parameters: string[], input?: string): void {
  const env = { ...process.env, WRANGLER_OUTPUT_FILE_PATH: output };
  const stdin = input === undefined ? "inherit" : "pipe";
  const { status } = spawnSync("wrangler", parameters, { cwd: root, env, input, stdio: [stdin, "inherit", "inherit"] });
  if (status !== 0) process.exit(status ?? 1);
}

function hasToken(): boolean {
  const parameters = ["secret", "list", "--format", "json", ...targetFlags()];
  const { status, stdout, stderr } = spawnSync("wrangler", parameters, { cwd: root, encoding: "utf8" });
  if (status === 0) return stdout.includes('"OWNER_TOKEN"');
  console.error(`${stderr}\nThe worker is deployed, but its secrets could not be listed, so its token is unchanged.`);
  process.exit(1);
}

function deployedOrigin(): string {
  const lines = existsSync(output) ? readFileSync(output, "utf8").trim().split("\n") : [];
  const targets: string[] = lines.flatMap((line) => JSON.parse(line).targets ?? []);
  const host = targets[0]?.replace(/^https:\/\//, "").split(/[/ ]/)[0];
  return `https://${host ?? "YOUR-WORKER"}`;
}

// Until the token is set nobody is the owner, so deploying first opens nothing.
wrangler(["deploy", ...flags]);
if (dryRun) process.exit(0);

const given = process.env.OWNER_TOKEN?.trim();
let token = given || (existsSync(tokenFile) ? readFileSync(tokenFile, "utf8").trim() : undefined);
if (given || !hasToken()) {
  token ??= randomBytes(32).toString("base64url");
  writeFileSync(tokenFile, `${token}\n`, { mode: 0o600 });
  wrangler(["secret", "put", "OWNER_TOKEN", ...targetFlags()], token);
}

console.log(`\nSign in as the owner:\n  ${signInLink(deployedOrigin(), token ?? "YOUR-TOKEN")}`);
console.log(
  token
    ? `\nThe token is kept in ${tokenFile}. Whoever has it, or this link, is the owner.`
    : "\nThe worker keeps the token that it had. To replace it, deploy with OWNER_TOKEN set.",
);
