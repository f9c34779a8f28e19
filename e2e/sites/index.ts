// Sites that other people's programs make: Debian's manuals and DokuWiki, and what npm's generators build.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { commandLine } from "../support/readers.ts";
import type { Manifest } from "../support/worker.ts";
import { chapters } from "./content.ts";

const here = dirname(fileURLToPath(import.meta.url));
const modules = join(here, "node_modules");
const run = promisify(execFile);

export const pythonManual = "/usr/share/doc/python3.11/html";
export const rustDocs = "/usr/share/doc/rust-doc/html";
export const dokuwiki = "/usr/share/dokuwiki";

/** A test's `skip`: CI must have the package. */
export const lacks = (path: string, debianPackage: string) =>
  !existsSync(path) && !process.env.CI && `needs Debian's ${debianPackage}`;

/** These flags keep a crawl from the outside hosts that real sites name. */
export const excluded = ["https://*", "http://[!1]*"];
export const guard = excluded.flatMap((glob) => ["--exclude", glob]);

export async function crawlInto(dir: string, url: string, ...flags: string[]) {
  const args = ["crawl", url, "--out", dir, ...guard, ...flags];
  // Containers seldom allow Chromium's sandbox.
  const { stdout } = await run(commandLine, args, { env: { ...process.env, CHANNELBAR_NO_SANDBOX: "1" } });
  const manifest: Manifest = JSON.parse(await readFile(join(dir, "manifest.json"), "utf8"));
  return { manifest, printed: stdout };
}

async function writeFiles(dir: string, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(dir, name)), { recursive: true });
    await writeFile(join(dir, name), text);
  }
}

const builders = {
  async hexo(dir: string) {
    const posts = chapters(40).map(({ slug, title, markdown }, n) => [
      `source/_posts/${slug}.md`,
      `---\ntitle: ${title}\ndate: 2025-${(n % 12) + 1}-${(n % 27) + 1} 12:00:00\ntags: [tag${n % 5}]\n---\n${markdown}`,
    ]);
    const config = "title: Harbour\nurl: http://127.0.0.1\ntheme: landscape\npublic_dir: site\n";
    await writeFiles(dir, { "_config.yml": config, ...Object.fromEntries(posts) });
    await cp(join(here, "package.json"), join(dir, "package.json"));
    await symlink(modules, join(dir, "node_modules"));
    await run(process.execPath, [join(modules, "hexo/bin/hexo"), "generate"], { cwd: dir });
    // The theme's icons come from another host, which no test may ask.
    for (const name of await readdir(join(dir, "site"), { recursive: true })) {
      const page = join(dir, "site", name);
      if (name.endsWith(".html"))
        await writeFile(page, (await readFile(page, "utf8")).replace(/<link[^>]*"https:[^>]*>/g, ""));
    }
  },

  async vitepress(dir: string) {
    const pages = chapters(6);
    const sidebar = pages.map(({ slug, title }) => ({ text: title, link: `/guide/${slug}` }));
    await writeFiles(dir, {
      ".vitepress/config.mjs": `export default ${JSON.stringify({ title: "Harbour", outDir: "site", themeConfig: { sidebar } })}`,
      "index.md":
        "---\nlayout: home\nhero:\n  name: Harbour\n  actions:\n    - text: Start\n      link: /guide/tides\n---\n",
      ...Object.fromEntries(
        pages.map(({ slug, title, markdown }) => [`guide/${slug}.md`, `# ${title}\n\n${markdown}`]),
      ),
    });
    await run(process.execPath, [join(modules, "vitepress/bin/vitepress.js"), "build", dir]);
  },

  async docsify(dir: string) {
    const pages = chapters(11);
    await writeFiles(join(dir, "site"), {
      "index.html": `<!DOCTYPE html><html><head><meta charset="UTF-8"><title>Harbour</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="stylesheet" href="core.css"></head>
<body><div id="app">Loading…</div>
<script>window.$docsify = { name: "Harbour", loadSidebar: true, subMaxLevel: 2, alias: { "/.*/_sidebar.md": "/_sidebar.md" } }</script>
<script src="docsify.js"></script></body></html>`,
      "README.md": "# Harbour\n\nThe harbour's notices start with [the depths at low water](guide/tides.md#depths).\n",
      "_sidebar.md": `- [Home](/)\n${pages.map(({ slug, title }) => `- [${title}](/guide/${slug}.md)\n`).join("")}`,
      ...Object.fromEntries(
        pages.map(({ slug, title, markdown }) => [`guide/${slug}.md`, `# ${title}\n\n${markdown}`]),
      ),
    });
    await cp(join(modules, "docsify/dist/docsify.min.js"), join(dir, "site/docsify.js"));
    await cp(join(modules, "docsify/dist/themes/core.min.css"), join(dir, "site/core.css"));
  },

  async react(dir: string) {
    const pages = chapters(5);
    await writeFiles(join(dir, "site"), {
      "index.html": `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><link rel="stylesheet" href="/app.css">
<script type="module" src="/app.js"></script></head>
<body><noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div></body></html>`,
      "app.css": `body { display: flex; gap: 2em; font: 18px sans-serif } nav a { display: block } .active { font-weight: bold }
@media (prefers-color-scheme: dark) { body { background: #123; color: white } nav a { color: #9cf } }
@media (max-width: 500px) { body { flex-direction: column } }`,
      "api/index.json": JSON.stringify(pages.map(({ slug, title }) => ({ slug, title }))),
      ...Object.fromEntries(pages.map((page) => [`api/${page.slug}.json`, JSON.stringify(page)])),
    });
    const [entry, outfile] = [join(here, "app.jsx"), join(dir, "site/app.js")];
    await build({ entryPoints: [entry], outfile, bundle: true, minify: true, jsx: "automatic", logLevel: "error" });
  },
};

/** Gives the folder of a generator's site, which is built once. Remove e2e/sites/built to build it afresh. */
export async function builtSite(name: keyof typeof builders): Promise<string> {
  const dir = join(here, "built", name);
  if (!existsSync(join(dir, "done"))) {
    if (!existsSync(modules)) await run("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: here });
    await rm(dir, { recursive: true, force: true });
    await builders[name](dir);
    await writeFile(join(dir, "done"), "");
  }
  return join(dir, "site");
}

/** Runs DokuWiki with its own data, and with nothing on that would make it ask another host. */
export async function startDokuwiki(): Promise<{ origin: string; close(): Promise<void> }> {
  const dir = await mkdtemp(join(tmpdir(), "dokuwiki-"));
  for (const name of "attic cache index locks log media media_attic media_meta meta tmp".split(" ")) {
    await mkdir(join(dir, "data", name), { recursive: true });
  }
  await writeFiles(dir, {
    "first.php": `<?php define("DOKU_CONF", "${dir}/");`,
    "local.php": `<?php $conf["savedir"] = "${dir}/data"; $conf["updatecheck"] = 0; $conf["dnslookups"] = 0; $conf["indexdelay"] = 0;`,
    "data/pages/start.txt": "====== Harbour ======\n\nRead about [[tides]], [[moorings]] and [[fog]].\n",
    ...Object.fromEntries(
      chapters(3).map(({ slug, title, sentence }) => [
        `data/pages/${slug}.txt`,
        `====== ${title} ======\n\n${sentence}\n`,
      ]),
    ),
  });
  const settings = ["-d", `auto_prepend_file=${dir}/first.php`];
  const php = spawn("php", [...settings, "-S", "127.0.0.1:0", "-t", dokuwiki], { stdio: ["ignore", "ignore", "pipe"] });
  const [started] = await once(createInterface(php.stderr), "line");
  return {
    origin: /http:\/\/[\d.:]+/.exec(started)?.[0] ?? started,
    async close() {
      php.kill();
      await once(php, "exit");
      await rm(dir, { recursive: true });
    },
  };
}
