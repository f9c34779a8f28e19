/** Generated feeds, sitemaps and pages. */

const paragraph = (i: number) =>
  `<p>On day ${i} the <a href="/tides?d=${i}&amp;full=1">tide</a> turned at six, and the ferry waited outside the bar for it — as usual.</p>\n`;

/** About 2.5 KB. */
export const postBody = (i: number) => paragraph(i).repeat(20);

const escaped = (html: string) => html.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const dateOf = (i: number) => new Date(Date.UTC(2024, 0, 1, -i));
const linkOf = (i: number) => `https://quay.test/log/${i % 97}/notice-${i}.html`;
const each = <Part>(count: number, part: (i: number) => Part) => Array.from({ length: count }, (_, i) => part(i));

export const sources = {
  RSS: (count: number) =>
    `<?xml version="1.0"?><rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Quay</title>${each(
      count,
      (i) => `<item><title>Notice ${i}</title><link>${linkOf(i)}</link><guid>${i}</guid>
        <pubDate>${dateOf(i).toUTCString()}</pubDate><description>${escaped(paragraph(i))}</description>
        <content:encoded><![CDATA[${postBody(i)}]]></content:encoded></item>`,
    ).join("\n")}</channel></rss>`,
  Atom: (count: number) =>
    `<feed xmlns="http://www.w3.org/2005/Atom"><title>Quay</title>${each(
      count,
      (i) => `<entry><title>Notice ${i}</title><link href="${linkOf(i)}"/><id>urn:quay:${i}</id>
        <updated>${dateOf(i).toISOString()}</updated><content type="html">${escaped(postBody(i))}</content></entry>`,
    ).join("\n")}</feed>`,
  "JSON Feed": (count: number) =>
    JSON.stringify({
      version: "https://jsonfeed.org/version/1.1",
      title: "Quay",
      items: each(count, (i) => ({
        id: `${i}`,
        url: linkOf(i),
        title: `Notice ${i}`,
        date_published: dateOf(i),
        content_html: postBody(i),
      })),
    }),
  Sitemap: (count: number) =>
    `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${each(
      count,
      (i) => `<url><loc>${linkOf(i)}</loc><lastmod>${dateOf(i).toISOString().slice(0, 10)}</lastmod></url>`,
    ).join("\n")}</urlset>`,
  Page: (count: number) =>
    `<!doctype html><title>Quay</title><ul>${each(count, (i) => `<li><a href="${linkOf(i)}">Notice ${i}</a>`).join("\n")}</ul>`,
};
