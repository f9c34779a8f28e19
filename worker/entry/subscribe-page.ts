/** Puts the link to the CDF into the subscribe page, for browsers that run none of its scripts. */
export async function subscribePage(request: Request, assets: Fetcher): Promise<Response> {
  const channel = URL.parse(new URL(request.url).searchParams.get("url") ?? "");
  if (!channel || !/^https?:$/.test(channel.protocol)) return assets.fetch(request);
  const asset = await assets.fetch(request.url);
  const page = new HTMLRewriter()
    .on("a#channel-file", { element: (link) => void link.setAttribute("href", channel.href.replaceAll("&", "&amp;")) })
    .on("#direct", { element: (section) => void section.removeAttribute("hidden") })
    .on("form.ask, p#no-link", { element: (unneeded) => void unneeded.remove() })
    .transform(asset);
  page.headers.delete("ETag");
  return page;
}
