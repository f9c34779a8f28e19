// A small site that uses every way of naming a URL, and every way of trying to run or call out.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type OutgoingHttpHeaders, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

interface Answer {
  body: string | Buffer;
  headers: OutgoingHttpHeaders;
  status?: number;
}

const file = (type: string, body: string | Buffer, headers = {}): Answer => ({
  body,
  headers: { "Content-Type": type, ...headers },
});
const boxes = "<style>img,input,video,object,embed,iframe,.box{width:48px;height:48px;display:inline-block}</style>";
const page = (body: string, headers = {}) => file("text/html", `<!doctype html>${boxes}${body}`, headers);
const latin1 = (text: string) => Buffer.from(text, "latin1");
const svgRoot = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" width="99" height="99"`;

/** One pixel, in a colour that depends on the exact address, so that a wrong picture shows. */
function picture(address: string): Answer {
  const gif = Buffer.from("R0lGODlhAQABAIAAAAAAAAAAACwAAAAAAQABAAACAkQBADs=", "base64");
  createHash("sha256").update(address).digest().copy(gif, 13, 0, 3);
  return file("image/gif", gif);
}

/** Chromium escapes a bar in a path where the URL standard does not, and servers take both alike. */
const decodeBars = (url: string) => url.replaceAll("%7C", "|");

/** Pages that must look the same in a copy as they do live with scripts off. */
function likenesses(origin: string, assets: string): Record<string, Answer> {
  const sheet = `@import "n.css"; .a{background:url( 'a.gif' )} /* url(no.gif) */ .c{background:image-set("c.gif" 1x)}`;
  const integrity = `sha256-${createHash("sha256").update(sheet).digest("base64")}`;
  return {
    "/attributes.html": page(`<body background=/paper.gif><table><tr><td background="${origin}/cell.gif">cell</table>
      <img src="${assets}/far.gif"><img src="${assets.slice("http:".length)}/Far.gif"><img src="/q.gif?z=1&amp;u=a%2Fb%26c&copy=2">
      <img srcset="/one,1.gif 1x, /two.gif 2x"><picture><source srcset="/wide.gif"><img src="/narrow.gif"></picture>
      <style>video::-webkit-media-controls{display:none!important}</style>
      <input type=image src=/input.gif><video poster=/poster.gif></video><object data=/object.gif></object>
      <img src=/moved.gif><img src="/long.gif?${"q".repeat(600)}"><img src="/a//b%2F(c)'.gif"><img src=/drawing.svg>
      <img src="/^[x]{y}\`.gif?|^[x]{y}\`'"><img src="/bar|.gif">
      <svg width=48 height=48><image href=/in-svg.gif width=48 height=48 /></svg>
      <iframe srcdoc="<body background=&quot;/srcdoc.gif&quot;>"></iframe><iframe src="/d"></iframe>
      <noscript><img src=/noscript.gif></noscript><script>document.write("scripts ran")</script>`),
    "/styles.html": page(`<link rel=stylesheet href=/css/m.css integrity="${integrity}" crossorigin>
      <style>@import url(/css/zipped.css); .d{background:url("/(d).gif")}</style>
      <i class="box a"></i><i class="box b"></i><i class="box c"></i><i class="box d"></i><i class="box e"></i>
      <i class=box style="background:url(&quot;/f.gif&quot;)"></i>`),
    "/base.html": page(`<base href="${origin}/x/"><meta http-equiv=Content-Security-Policy content="img-src ${origin}">
      <img src=i.gif><img src=../i.gif>`),
    "/frames.html": file(
      "text/html",
      `<FRAMESET COLS="200,*"><FRAME SRC=/menu.html><FRAME NAME=main SRC="${origin}/base.html"></FRAMESET>`,
    ),
    "/latin1.html": file("text/html; charset=iso-8859-1", latin1(`${boxes}Caf\xe9 \x92 <img src="/\xe9.gif?\xe9">`)),
    "/koi8.html": file("text/html; charset=koi8-r", latin1(`${boxes}\xf0\xcf\xd2\xd4 <img src="/\xc1.gif?\xc1">`)),
    "/utf16.html": file("text/html", Buffer.from(`\uFEFF${boxes}Café ’ <img src="/é16.gif">`, "utf16le")),
    "/whole.svg": file(
      "image/svg+xml",
      `${svgRoot}><image x:href="${origin}/whole.gif" width="99" height="99"/></svg>`,
    ),

    "/css/m.css": file("text/css", sheet),
    "/css/n.css": file("text/css", `@import "m.css"; .b{background:url(${assets}/b.gif)}`),
    "/css/zipped.css": file("text/css", gzipSync(".e{background:url(/e.gif)}"), { "Content-Encoding": "gzip" }),
  };
}

export const likenessPaths = Object.keys(likenesses("", "")).filter((path) => !path.endsWith(".css"));

/** A page of what browsers load over HTTP and refuse from a file. */
function guarded(): Record<string, Answer> {
  // Any font will do, and Playwright brings one.
  const assets = fileURLToPath(
    new URL("../../node_modules/playwright-core/lib/vite/recorder/assets/", import.meta.url),
  );
  const font = readFileSync(join(assets, readdirSync(assets).find((name) => name.endsWith(".ttf")) ?? ""));
  return {
    "/guarded.html":
      page(`<style>@font-face{font-family:Own;src:url(/own.ttf)} .box{background:navy} .a{color:teal} video{visibility:hidden}
      :root{--icon:url(/drawing.svg)}</style><link rel=stylesheet href=/css/mask.css>
      <svg class=box><use href="/sprite.svg#box"/></svg><svg class="box a"><use xlink:href="sprite.svg#dot"/></svg>
      <i class="box masked"></i><i class=box style="mask:var(--icon)"></i><i class=box style="filter:url(/sprite.svg#pale)"></i>
      <b style="font-family:Own">&#xea60;</b><video><track default src=/words.vtt></video>`),
    "/css/mask.css": file("text/css", ".masked{mask-image:url(../drawing.svg)}"),
    "/sprite.svg": file(
      "image/svg+xml",
      `<?xml version="1.0"?>${svgRoot}><filter id="pale"><feFlood flood-color="pink"/></filter>
      <symbol id="box" viewBox="0 0 4 4"><title>é</title><rect width="3" height="3" fill="gold"/><use x:href="#small"/></symbol>
      <symbol id="dot" viewBox="0 0 4 4"><rect width="2" height="4" fill="currentColor"/></symbol>
      <defs><rect id="small" width="1" height="1" fill="red"/></defs></svg>`,
    ),
    "/words.vtt": file("text/vtt", "WEBVTT\n\n00:00.000 --> 00:09.000\nAhoy\n"),
    "/own.ttf": file("font/ttf", font),
  };
}

function journeys(origin: string, outsider: string): Record<string, Answer> {
  return {
    "/links.html":
      page(`<a id=absolute href="${origin}/target.html#end">absolute</a> <a id=redirect href="/d">redirect</a>
      <a id=tab href=/target.html target=_blank>tab</a> <a id=outside href="${outsider}/live?a=1&amp;b">outside</a>
      <img src=/map.gif usemap=#map><map name=map><area shape=rect coords=0,0,48,48 href=/target.html></map>`),
    "/target.html": page("<h1 id=end>Target</h1>"),
    "/menu.html": page(
      "<a id=whole href=/target.html target=_top>whole</a> <a id=beside href=/target.html target=main>beside</a>",
    ),
    "/lazy.html": page(`<img src=/dot.gif data-src=/real.gif><img data-srcset="/real2.gif 1x">`),
    "/eager.html": page(`<img src=/real.gif><img srcset="/real2.gif 1x">`),
    "/meta-refresh.html": page(`<meta http-equiv=refresh content="0; URL=${origin}/target.html">`),
    "/header-refresh.html": page("wait", { Refresh: "0; url=/target.html" }),
    "/d": { status: 301, body: "", headers: { Location: "/d/" } },
    "/d/": page("<h1>Folder</h1><img src=here.gif>"),
    "/moved.gif": { status: 302, body: "", headers: { Location: "/arrived.gif" } },
    "/drawing.svg": file("image/svg+xml", `${svgRoot}><circle r="40" fill="teal"/></svg>`),
  };
}

/** Files that try to run a script, which would mark the root element, and to reach the outsider. */
function trespassers(origin: string, outsider: string): Record<string, Answer> {
  const run = `document.documentElement.setAttribute('data-ran','');fetch('/api/channels',{method:'POST'});fetch('${outsider}/ran')`;
  const xhtml = `xmlns="http://www.w3.org/1999/xhtml"`;
  const markup = `<script>${run}</script><script src="/run.js"></script><img src="${outsider}/i" onerror="${run}"/>
    <link rel="preconnect" href="${outsider}"/><link rel="prefetch" href="${outsider}/p"/><link rel="stylesheet" href="${outsider}/s"/>
    <iframe src="${outsider}/f"></iframe><iframe src="/svg.svg"></iframe><object data="${outsider}/o"></object>
    <iframe srcdoc="&lt;script>top.${run}&lt;/script>"></iframe><video src="${outsider}/v" autoplay=""></video>
    <p style="background:\\75rl(${outsider}/escaped)">text</p><a id="script" href="javascript:${run}">script</a>
    <form method="post" action="/api/channels"><button id="post">post</button></form>
    <a id="ping" href="#" ping="${outsider}/ping /api/channels">ping</a>`;
  const drawing = `${svgRoot} onload="${run}"><script>${run}</script><script x:href="/run.js"/><image href="${outsider}/i"/>
    <a id="script" href="javascript:${run}"><rect width="99" height="99"/></a><style>@import "${outsider}/s";</style></svg>`;
  return {
    "/html.html": file("text/html", `<!-- --><html><body onload="${run}">${markup}`, { "Set-Cookie": "planted=1" }),
    "/xhtml.xhtml": file("application/xhtml+xml", `<html ${xhtml}><body>${markup}</body></html>`),
    "/svg.svg": file("image/svg+xml", drawing),
    "/xml.xml": file("application/xml", `<data><div ${xhtml}>${markup}</div></data>`),
    "/entity.xml": file("text/xml", `<!DOCTYPE a [<!ENTITY e "&#60;script>${run}&#60;/script>">]><a ${xhtml}>&e;</a>`),
    "/xslt.xml": file(
      "text/xml",
      `<?xml-stylesheet type="text/xsl" href="#x"?><a><s:stylesheet id="x" version="1.0"
      xmlns:s="http://www.w3.org/1999/XSL/Transform"><s:template match="/"><html><script>${run}</script></html></s:template></s:stylesheet></a>`,
    ),
    "/hidden.html": page(`<math></svg><style><p><link rel=preconnect href=${outsider}>
      <meta http-equiv=refresh content="0;url=${outsider}/r">`),
    "/hidden-handler.html": page(`<math></svg><style><img src=x onerror="${run}"></style>
      <svg><desc><style><a title="</style><img src=x onerror=&quot;${run}&quot;>"></style></desc></svg>
      <svg><a><set attributeName=href to="javascript:${run}"/><rect id=animated width=99 height=99 /></a></svg>
      <embed src="data:image/svg+xml,${encodeURIComponent(drawing)}"><iframe src="java&#9;script:top.${run}"></iframe>`),
    "/link.html": page(`<a id=script href="javascript:void function(){${run}}()">script</a>`),
    "/disguised.html": file("text/plain", `<html><script>${run}</script>`),
    "/leaving.html": page(`<meta http-equiv=refresh content="0;url=${outsider}/r"><base href="${origin}">`),
    "/run.js": file("text/javascript", run),
  };
}

export const trespasserPaths = Object.keys(trespassers("", "")).filter((path) => !path.endsWith(".js"));

async function listen(handler: RequestListener): Promise<[Server, number]> {
  const server = createServer(handler);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return [server, (server.address() as AddressInfo).port];
}

const stop = (server: Server) => new Promise((resolve) => server.close(resolve).closeAllConnections());

export interface Exhibit {
  origin: string;
  channel: string;
  /** A server that a browser can reach and the crawler may not. */
  outsider: string;
  /** How many connections the outsider has had since the last call. */
  takeConnections(): number;
  /** The paths that the outsider has been asked for since the last call. */
  takeRequests(): string[];
  /** Leaves only the outsider running. */
  switchOff(): Promise<void>;
  close(): Promise<void>;
}

export async function startExhibit(): Promise<Exhibit> {
  const files: Record<string, Answer> = {};
  const answer: RequestListener = ({ url = "" }, response) => {
    const found =
      files[url] ?? (url.includes(".gif") ? picture(decodeBars(url)) : { status: 404, body: "", headers: {} });
    response.writeHead(found.status ?? 200, found.headers).end(found.body);
  };
  const [site, sitePort] = await listen(answer);
  const [assetHost, assetPort] = await listen(answer);
  const requests: string[] = [];
  const [outside, outsidePort] = await listen(({ url = "" }, response) => {
    requests.push(url);
    response.end("live");
  });
  let connections = 0;
  outside.on("connection", () => connections++);

  const origin = `http://127.0.0.1:${sitePort}`;
  const outsider = `http://localhost:${outsidePort}`;
  Object.assign(files, likenesses(origin, `http://127.0.0.1:${assetPort}`));
  Object.assign(files, guarded(), journeys(origin, outsider), trespassers(origin, outsider));
  const items = Object.keys(files).map((path) => `<ITEM HREF="${path}"><TITLE>${path}</TITLE></ITEM>`);
  files["/exhibit.cdf"] = file("application/x-cdf", `<CHANNEL><TITLE>Exhibit</TITLE>${items.join("\n")}</CHANNEL>`);
  const switchOff = async () => void (await Promise.all([stop(site), stop(assetHost)]));
  return {
    origin,
    channel: `${origin}/exhibit.cdf`,
    outsider,
    takeConnections() {
      const taken = connections;
      connections = 0;
      return taken;
    },
    takeRequests: () => requests.splice(0),
    switchOff,
    close: async () => void (await Promise.all([switchOff(), stop(outside)])),
  };
}
