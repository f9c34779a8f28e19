// A seeded generator of files that multiply: long values times many items, nesting, escapes and bad bytes.
import { gzipSync } from "node:zlib";

export interface Input {
  name: string;
  kind: "cdf" | "feed" | "sitemap" | "page";
  body: Buffer;
}

/** Just under the largest body that the worker takes. */
const full = (8 << 20) - 4096;

/** Every page that the files list lies under this path, but for /page.html. */
export const listedUnder = "/x/";

export function* multiplying(seed: number, origin: string): Generator<Input> {
  let state = seed;
  const between = (least: number, most: number): number => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return least + Math.floor((state / 2 ** 32) * (most - least + 1));
  };
  const oneOf = (...choices: string[]): string => choices[between(0, choices.length - 1)] ?? "";
  /** Text that grows when it is written as XML or JSON. */
  const growing = (bytes: number): string => oneOf('"', ">", "\\", '">').repeat(bytes).slice(0, bytes);
  const folder = (bytes: number): string => `${origin}${listedUnder}${"a/".repeat(bytes / 2)}`;
  const many = (count: number, item: (i: number) => string): string =>
    Array.from({ length: count }, (_, i) => item(i)).join("");
  const filled = (piece: string): string => piece.repeat(Math.floor(full / Buffer.byteLength(piece, "latin1")));
  const input = (kind: Input["kind"], name: string, text: string): Input => ({
    name: `${kind}: ${name}`,
    kind,
    body: Buffer.from(text, "latin1"),
  });

  const item = (i: number): string => `<ITEM HREF="${listedUnder}${i}"/>`;
  const cdf = (name: string, inner: string, attributes = ""): Input =>
    input("cdf", name, `<CHANNEL HREF="/page.html"${attributes}>${inner}</CHANNEL>`);
  const title = (bytes: number): string => `<TITLE>${growing(bytes)}</TITLE>`;
  yield cdf(
    "a long section over many items",
    `<CHANNEL>${title(between(15_000, 25_000))}${many(10_000, item)}</CHANNEL>`,
  );
  yield cdf("a long title over the most items", title(1 << 20) + many(between(65_000, 70_000), item));
  for (const bytes of [between(6000, 8000), between(150, 220)]) {
    const items = many(20_000, (i) => `<ITEM HREF="${i}"/>`);
    yield cdf(`a BASE of ${bytes} bytes over many items`, items, ` BASE="${folder(bytes)}"`);
  }
  yield cdf("a long BASE over items with no URL", "<ITEM/>".repeat(50_000), ` BASE="${folder(1 << 20)}"`);
  yield cdf("deep sections", many(60, () => `<CHANNEL>${title(5000)}`) + many(40_000, item) + "</CHANNEL>".repeat(60));
  yield cdf("nested without end", filled("<CHANNEL>"));
  yield cdf("one title", `${title(full - 100)}${item(0)}`);
  yield cdf(
    "long abstracts",
    many(8000, (i) => `<ITEM HREF="${listedUnder}${i}"><ABSTRACT>${growing(980)}</ABSTRACT></ITEM>`),
  );
  yield cdf(
    "URLs to be escaped",
    many(4000, (i) => `<ITEM HREF="${listedUnder}${i}${"a b".repeat(680)}"/>`),
  );
  for (const piece of ["<a>", "<a b c>", "<!---->", "</a>"]) yield cdf(`small elements, ${piece}`, filled(piece));
  yield cdf(
    "many names",
    many(1_100_000, (i) => `<a${i.toString(36)}>`),
  );
  yield cdf("faults", `<TITLE>${filled(oneOf("&", "\x01", "&x;", "a\x01"))}</TITLE>`);
  yield cdf(
    "faulty items",
    many(30_000, (i) => `<item href=${listedUnder}${i} lastmod=1997.1.${i} level=9>`),
  );
  yield input("cdf", "bad bytes", filled("\x81"));
  yield cdf("bad bytes in a title", `<TITLE>${"a\x81".repeat(between(1_500_000, 2_000_000))}</TITLE>`);

  const rss = (name: string, inner: string, attributes = ""): Input =>
    input("feed", name, `<rss${attributes}><channel><title>T</title><link>/page.html</link>${inner}</channel></rss>`);
  const post = (i: number, inner = ""): string => `<item><link>${listedUnder}${i}</link>${inner}</item>`;
  const text = (bytes: number): string => `<description><![CDATA[${"<p>Tide ".repeat(bytes / 8)}]]></description>`;
  yield rss(
    "long posts",
    many(2000, (i) => post(i, text(between(3300, 4000)))),
  );
  yield rss(
    "the most posts",
    many(19_900, (i) => post(i, `<pubDate>${i} soon</pubDate>${text(280)}`)),
  );
  yield rss("one post", post(0, `<description>${filled(oneOf("&", "&lt;", "<b>"))}</description>`));
  yield rss(
    "long titles",
    many(4000, (i) => post(i, `<title>${growing(2000)}</title>`)),
  );
  yield rss(
    "a long base",
    many(19_000, (i) => `<item><link>${i}</link></item>`),
    ` xml:base="${folder(7000)}"`,
  );
  yield rss("small elements", post(0, filled(oneOf("<a:b/>", "<link>a", "<image>", '<enclosure url="a"/>'))));
  yield rss("attributes", `<item ${filled("a=b ")}><link>/page.html</link></item>`);
  yield rss("bad bytes", post(0, `<description>${filled("\x81")}</description>`));
  yield input("feed", "Atom's plain text", `<feed><entry><content>${filled("\n&")}</content></entry></feed>`);
  const json = (name: string, items: string): Input => input("feed", name, `{"title":"T","items":[${items}{}]}`);
  yield json("JSON values", filled(oneOf("1,", "{},", "[],")));
  yield json("nested JSON", filled(oneOf("[", '{"a":')));
  yield json(
    "JSON posts",
    many(19_000, (i) => `{"id":${i},"content_text":"${"<\\n".repeat(130)}"},`),
  );

  const urlset = (name: string, inner: string): Input =>
    input("sitemap", name, `<urlset><url><loc>${origin}/page.html</loc></url>${inner}</urlset>`);
  const url = (path: string): string =>
    `<url><loc>${origin}${listedUnder}${path}</loc><lastmod>2024-01-02</lastmod></url>`;
  yield urlset(
    "45,000 URLs",
    many(45_000, (i) => url(`section-${i % 100}/page-${i}.html`)),
  );
  yield urlset(
    "deep paths",
    many(49_000, (i) => url(many(4, (depth) => `${i}/${depth}/`))),
  );
  const packed = urlset(
    "compressed",
    many(2500, (i) => url(`${i}${"a".repeat(8000)}`)),
  );
  yield { ...packed, body: gzipSync(packed.body) };

  const link = (i: number): string => `<a href="${i}">${i}</a>`;
  yield input("page", "a long base", `<html><base href="${folder(7000)}">${many(25_000, link)}`);
  yield input("page", "many tags", `<html><title>T</title>${filled(oneOf("<p>", "<div>", "<p><b>"))}`);
  for (const piece of ["< ", "\x81", "&amp;"]) {
    yield input("page", `one text of ${encodeURI(piece)}`, `<html><title>T</title><p>${filled(piece)}`);
  }
  // The crawl reads the text of a page of up to 5 MiB.
  yield input("page", "one text that grows", `<html><title>T</title><p>${"\x80\x80 ".repeat(1_700_000)}`);
  yield input("page", "many paragraphs", `<html><title>T</title>${"<p>a".repeat(1_300_000)}`);
  yield input("page", "many words", `<html><title>T</title>${many(450_000, (i) => `<p>w${i.toString(36)} x`)}`);
}
