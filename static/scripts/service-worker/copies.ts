// Reads the copies that wasm/reader/internal/offline writes: one cache for each channel, whose index names its files.

declare const self: ServiceWorkerGlobalScope;

interface Index {
  version: number;
  snapshot: string;
  /** From a path under /copy/ to the key of its answer. */
  files: Record<string, string>;
  /** From a path under /copy/ to the one that it redirects to. */
  redirects: Record<string, string>;
}

const formatVersion = 1;
const indexes = new Map<string, Index>();

/** Browsers escape more characters in a path than the URL standard does, so paths are compared as this one writes them. */
function byAddress(paths: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(paths).map(([path, value]) => [new URL(path, self.location.href).href, value]),
  );
}

function match(channel: string, key: string): Promise<Response | undefined> {
  return caches.match(`/device/${key}`, { cacheName: `channelbar-copy ${channel}`, ignoreVary: true });
}

/** The index is looked up for each request, since a sync may have replaced it, but parsed only when it is new. */
async function currentIndex(channel: string): Promise<Index | undefined> {
  const stored = await match(channel, "index");
  if (!stored) {
    indexes.delete(channel);
    return undefined;
  }
  let index = indexes.get(channel);
  if (index?.snapshot !== stored.headers.get("Channelbar-Snapshot")) {
    index = (await stored.json()) as Index;
    if (index.version !== formatVersion) return undefined;
    index = { ...index, files: byAddress(index.files), redirects: byAddress(index.redirects) };
    indexes.set(channel, index);
  }
  return index;
}

/** The answer, headers and all, that the instance gave for this path when the copy was synced. */
export async function fromDevice(request: Request, path: string): Promise<Response | undefined> {
  const channel = path.split("/")[1] ?? "";
  const index = await currentIndex(channel);
  const address = self.registration.scope + path;
  const target = index?.redirects[address];
  if (target) return Response.redirect(new URL(target, self.location.origin).href);
  const key = index?.files[address];
  const response = key ? await match(channel, key) : undefined;
  return response && withRange(response, request.headers.get("Range"));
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
