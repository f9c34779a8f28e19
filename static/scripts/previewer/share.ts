// Share links. The text travels in the fragment, which browsers send to no server.

import { newSource, type SourceText } from "./source.ts";

const version = "1";
const maxTextBytes = 8 << 20;
/** Chromium opens no longer URL. */
const maxLinkLength = 2 << 20;

export async function shareLink({ name, url, text, crlf }: SourceText): Promise<string> {
  const packed = new Blob([crlf ? text.replaceAll("\n", "\r\n") : text])
    .stream()
    .pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const fields = new URLSearchParams({ v: version, name, url: withoutPassword(url) });
  fields.set("text", base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""));
  const link = new URL(`#${fields}`, location.href).href;
  if (link.length > maxLinkLength) throw new Error("This file is too large for a link. Download it instead.");
  return link;
}

function withoutPassword(address: string): string {
  if (!URL.canParse(address)) return "";
  return Object.assign(new URL(address), { username: "", password: "" }).href;
}

/** The file in a share link's fragment; nothing if the fragment is not one. */
export async function readShared(fragment: string): Promise<SourceText | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  const packed = fields.get("text");
  if (packed === null) return undefined;
  if (fields.get("v") !== version) throw new Error("This link was made by a newer version of Channelbar.");
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      size += chunk.length;
      if (size > maxTextBytes) next.error();
      else next.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    const text = await new Response(unpacked).text();
    return newSource(fields.get("name") || "channel.cdf", fields.get("url") ?? "", text, true);
  } catch {
    const cause = size > maxTextBytes ? "holds more than the 8 MiB that a CDF may have" : "is damaged or cut short";
    throw new Error(`This link ${cause}.`);
  }
}
