// Reads the copies that wasm/reader/internal/offline writes: one cache for each channel, whose index names its files.

declare const self: ServiceWorkerGlobalScope;

interface Index {
  version: number;
  /** From a path under /copy/ to the key of its answer. */
  files: Record<string, string>;
  /** From a path under /copy/ to the one that it redirects to. */
  redirects: Record<string, string>;
}

const newestVersion = 2;
const encodingHeader = "Channelbar-Encoding";
const folder = new URL(self.registration.scope).pathname;
const indexes = new Map<string, { label: string | null; index: Promise<Index | undefined> }>();

/** Browsers escape more characters in a path than the URL standard does, so paths are compared as this one writes them. */
function byAddress(paths: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(paths).map(([path, value]) => [new URL(path, self.location.href).href, value]),
  );
}

function match(channel: string, key: string): Promise<Response | undefined> {
  const cacheName = `channelbar-copy ${channel}${folder === "/" ? "" : ` ${folder}`}`;
  return caches.match(`/device/${key}`, { cacheName, ignoreVary: true });
}

function bodyOf({ body, headers }: Response): ReadableStream | null {
  return body && headers.has(encodingHeader) ? body.pipeThrough(new DecompressionStream("gzip")) : body;
}

async function parse(stored: Response): Promise<Index | undefined> {
  const index = (await new Response(bodyOf(stored)).json()) as Index;
  if (index.version > newestVersion) return undefined;
  return { ...index, files: byAddress(index.files), redirects: byAddress(index.redirects) };
}

/** The index is looked up for each request, since a sync may have replaced it, but parsed only when it is new. */
async function currentIndex(channel: string): Promise<Index | undefined> {
  const stored = await match(channel, "index");
  if (!stored) {
    indexes.delete(channel);
    return undefined;
  }
  const label = stored.headers.get("Channelbar-Snapshot");
  if (indexes.get(channel)?.label !== label) indexes.set(channel, { label, index: parse(stored) });
  return indexes.get(channel)?.index;
}

/** Firefox checks an answer that was made here against the page's policy as if it came from this script's address. */
export function answerWith(body: BodyInit | null, status: number, stored: HeadersInit): Response {
  const headers = new Headers(stored);
  for (const name of [encodingHeader, "Content-Encoding", "Content-Length"]) headers.delete(name);
  const policy = headers.get("Content-Security-Policy") ?? "sandbox";
  headers.set("Content-Security-Policy", policy.replace(/\/copy\/[^/\s]+\/(?=[\s;]|$)/g, `$& ${self.location.href}`));
  return new Response(body, { status, headers });
}

/** The answer, headers and all, that the instance gave for this path when the copy was synced. */
export async function fromDevice(request: Request, path: string): Promise<Response | undefined> {
  const channel = path.split("/")[1] ?? "";
  const index = await currentIndex(channel);
  const address = self.registration.scope + path;
  const target = index?.redirects[address];
  if (target) return Response.redirect(new URL(target, self.location.origin).href);
  const key = index?.files[address];
  const stored = key ? await match(channel, key) : undefined;
  return stored && withRange(answerWith(bodyOf(stored), stored.status, stored.headers), request.headers.get("Range"));
}

/** Audio and video can be sought only through range requests. */
async function withRange(response: Response, range: string | null): Promise<Response> {
  const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(range ?? "") ?? [];
  if (!from) return response;
  const body = await response.blob();
  const part = body.slice(Number(from), to ? Number(to) + 1 : undefined);
  if (part.size === 0) return new Response(null, { status: 416, headers: { "Content-Range": `bytes */${body.size}` } });
  const headers = new Headers(response.headers);
  headers.set("Content-Range", `bytes ${from}-${Number(from) + part.size - 1}/${body.size}`);
  headers.set("Content-Length", String(part.size));
  return new Response(part, { status: 206, headers });
}
