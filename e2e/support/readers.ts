// Other people's readers of the exported formats, and the command line.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { WARCParser } from "warcio";

export const commandLine = fileURLToPath(new URL("../../dist/channelbar", import.meta.url));

/** What the command line prints. It must exit with 0. */
export async function channelbar(...args: string[]): Promise<Buffer> {
  return (await promisify(execFile)(commandLine, args, { encoding: "buffer", maxBuffer: 1 << 30 })).stdout;
}

/** Debian's feedparser belongs to the system's Python, not to whichever comes first on the path. */
export const python = "/usr/bin/python3";

/** A reason to skip a test, or false. */
export const lacksFeedparser = spawnSync(python, ["-c", "import feedparser"]).status !== 0 && "feedparser is absent";

function runPython<Result>(program: string, input: Uint8Array): Result {
  const { status, stdout, stderr } = spawnSync(python, ["-c", program], { input, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

export interface ParsedFeed {
  /** Empty unless feedparser found the file ill-formed. */
  fault: string;
  title: string;
  entries: { title: string | null; link: string; updated: string | null }[];
}

export function feedparser(file: Uint8Array): ParsedFeed {
  const program = `
import feedparser, io, json, sys, time
feed = feedparser.parse(io.BytesIO(sys.stdin.buffer.read()))
date = lambda e: time.strftime("%Y-%m-%dT%H:%M", e.updated_parsed) if "updated_parsed" in e else None
entries = [dict(title=e.get("title"), link=e.link, updated=date(e)) for e in feed.entries]
print(json.dumps(dict(fault=str(feed.get("bozo_exception", "")), title=feed.feed.title, entries=entries)))`;
  return runPython(program, file);
}

/** The rows of a sheet, by its headings, as Python's reader of Excel's CSV gives them. */
export function spreadsheet(file: Uint8Array): Record<string, string>[] {
  const program = `
import csv, io, json, sys
print(json.dumps(list(csv.DictReader(io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", newline=""), strict=True))))`;
  return runPython(program, file);
}

export interface Capture {
  url: string;
  type: string;
  date: string;
  contentType: string;
  /** The digest that the record states, and the one of the payload that warcio read. */
  stated: string;
  sha256: string;
}

export async function warcio(archive: Uint8Array): Promise<Capture[]> {
  const captures: Capture[] = [];
  for await (const record of new WARCParser([archive])) {
    if (record.warcType === "warcinfo") continue;
    captures.push({
      url: record.warcTargetURI ?? "",
      type: record.warcType,
      date: record.warcDate ?? "",
      contentType: record.httpHeaders?.headers.get("content-type") ?? record.warcContentType ?? "",
      stated: record.warcPayloadDigest ?? "",
      sha256: createHash("sha256")
        .update(await record.readFully(true))
        .digest("hex"),
    });
  }
  return captures;
}
