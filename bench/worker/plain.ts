// The peer: a crawler as a competent author would write it in plain JavaScript. It finds links with HTMLRewriter,
// hashes each body, and stores one KV key per URL without holding up a fetch. An index of validators and links makes
// its updates conditional. It has no checkpoints, and serves what it stored as it is, with a cache in memory.

const IN_FLIGHT = 6;
const CACHE_BYTES = 10 << 20;

type Index = Record<string, { etag: string | null; links: string[] }>;

function linksOfStyle(css: string): string[] {
  const found = css.matchAll(/url\(\s*["']?([^"')\s]+)|@import\s+["']([^"']+)/g);
  return Array.from(found, ([, url, sheet]) => url ?? sheet ?? "");
}

const whole = (value: string) => [value];
const candidates = (srcset: string) => srcset.split(",").map((candidate) => candidate.trim().split(/\s/)[0] ?? "");
const attributes = {
  href: whole,
  src: whole,
  background: whole,
  poster: whole,
  "data-src": whole,
  srcset: candidates,
  "data-srcset": candidates,
  style: (css: string) => linksOfStyle(css.replaceAll("&quot;", '"')),
};

async function linksOf(body: ArrayBuffer, type: string): Promise<string[]> {
  if (type.includes("css")) return linksOfStyle(new TextDecoder().decode(body));
  if (!type.includes("html")) return [];
  const links: string[] = [];
  let css = "";
  const rewriter = new HTMLRewriter().on("style", {
    text: ({ text }) => {
      css += text;
    },
  });
  for (const [name, read] of Object.entries(attributes)) {
    rewriter.on(`[${name}]`, { element: (element) => void links.push(...read(element.getAttribute(name) ?? "")) });
  }
  await rewriter.transform(new Response(body)).arrayBuffer();
  return [...links, ...linksOfStyle(css)];
}

async function crawl(start: string, store: KVNamespace, update: boolean): Promise<number> {
  const { origin } = new URL(start);
  const index = (update && (await store.get<Index>(`index ${start}`, "json"))) || {};
  const seen = new Set([start]);
  const queue = [start];
  const writes: Promise<unknown>[] = [];

  async function keep(url: string, body: ArrayBuffer, type: string): Promise<void> {
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
    const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    await store.put(url, body, { metadata: { type, sha256 } });
  }

  async function visit(url: string): Promise<void> {
    const etag = index[url]?.etag;
    const response = await fetch(url, { headers: etag ? { "If-None-Match": etag } : {} });
    const body = await response.arrayBuffer();
    if (response.ok) {
      const type = response.headers.get("content-type") ?? "";
      writes.push(keep(url, body, type));
      const targets = (await linksOf(body, type)).map((link) => URL.parse(link.replaceAll("&amp;", "&"), url));
      const links = targets.flatMap((target) => (target?.origin === origin ? target.href.split("#", 1) : []));
      index[url] = { etag: response.headers.get("etag"), links: [...new Set(links)] };
    }
    for (const link of index[url]?.links ?? []) {
      if (!seen.has(link)) queue.push(link);
      seen.add(link);
    }
  }

  const running = new Set<Promise<unknown>>();
  for (let next = 0; next < queue.length || running.size > 0; await Promise.race(running)) {
    while (next < queue.length && running.size < IN_FLIGHT) {
      const work: Promise<unknown> = visit(queue[next++] ?? "").then(() => running.delete(work));
      running.add(work);
    }
  }
  if (writes.length > 0) writes.push(store.put(`index ${start}`, JSON.stringify(index)));
  return (await Promise.all(writes)).length;
}

const cache = new Map<string, { body: ArrayBuffer; type: string }>();
let cachedBytes = 0;

async function read(url: string, store: KVNamespace): Promise<Response> {
  let file = cache.get(url);
  if (!file) {
    const { value, metadata } = await store.getWithMetadata<{ type: string }>(url, "arrayBuffer");
    if (!value) return new Response(null, { status: 404 });
    file = { body: value, type: metadata?.type ?? "" };
    if (!cache.has(url)) cachedBytes += value.byteLength;
    cache.set(url, file);
    for (const [oldest, { body }] of cache) {
      if (cachedBytes <= CACHE_BYTES) break;
      cachedBytes -= body.byteLength;
      cache.delete(oldest);
    }
  }
  return new Response(file.body, { headers: { "Content-Type": file.type } });
}

export default {
  async fetch(request: Request, env: { SNAPSHOTS: KVNamespace }): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const url = searchParams.get("url") ?? "";
    if (pathname === "/api/read") return read(url, env.SNAPSHOTS);
    return Response.json({ writes: await crawl(url, env.SNAPSHOTS, pathname === "/api/update") });
  },
};
