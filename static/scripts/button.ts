// Turns every link to a CDF into a subscribe button that leads to the instance this script came from.
// data-style, on the script or on a link, picks the art; "none" on a link leaves it alone.

const script = document.currentScript as HTMLScriptElement;
const instance = new URL(script.dataset.instance?.replace(/\/?$/, "/") ?? ".", script.src);
const styles = ["classic", "badge", "modern", "desktop"];

function leadsToChannel(link: HTMLAnchorElement): boolean {
  return (
    /^https?:$/.test(link.protocol) &&
    (/\.cdf$/i.test(link.pathname) || link.type === "application/x-cdf" || "channel" in link.dataset)
  );
}

function makeButton(link: HTMLAnchorElement): void {
  const style = link.dataset.style ?? script.dataset.style ?? "";
  if (style === "none" || link.hasAttribute("download")) return;
  link.href = `${new URL("subscribe.html", instance)}?${new URLSearchParams({ url: link.href })}`;
  link.removeAttribute("type");
  delete link.dataset.channel;

  const image = new Image();
  image.alt = `Subscribe: ${link.textContent?.trim() || link.querySelector("img")?.alt || "this channel"}`;
  image.referrerPolicy = "no-referrer";
  // The link keeps its own content unless the art loads, which the page's policy may forbid.
  image.onload = () => link.replaceChildren(image);
  image.src = new URL(`buttons/${styles.includes(style) ? style : styles[0]}.svg`, script.src).href;
}

function makeButtons(): void {
  for (const link of document.querySelectorAll("a")) {
    if (leadsToChannel(link)) makeButton(link);
  }
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", makeButtons);
else makeButtons();
