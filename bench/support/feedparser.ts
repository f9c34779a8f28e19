/** feedparser reading a channel file, natively and under wasm. Both use the copy that Debian installs. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { python } from "../../e2e/support/readers.ts";

/** The last whose Python has the cgi module, which Debian's feedparser needs. */
const PYODIDE = "pyodide@0.27.7";

const timer = `import feedparser, json, time
def parse(path):
    data = open(path, "rb").read()
    start = time.perf_counter()
    items = len(feedparser.parse(data).entries)
    return json.dumps({"ms": (time.perf_counter() - start) * 1000, "items": items})
`;

export const nativeFeedparser = [python, "-c", `${timer}import sys; print(parse(sys.argv[1]))`];

/** Gives a function from a file's path to the JSON that nativeFeedparser would print. */
export async function startWasmFeedparser(): Promise<(path: string) => string> {
  const folder = resolve("dist/tools/pyodide");
  execFileSync("npm", ["install", "--prefix", folder, "--no-save", "--ignore-scripts", "--silent", PYODIDE]);
  const pyodide = await createRequire(`${folder}/`)("pyodide").loadPyodide();
  const locate = "import feedparser; print(feedparser.__path__[0] + '/..', end='')";
  pyodide.mountNodeFS("/packages", resolve(execFileSync(python, ["-c", locate], { encoding: "utf8" })));
  pyodide.runPython(`import sys; sys.dont_write_bytecode = True; sys.path.append("/packages")\n${timer}`);
  return (path) => {
    pyodide.FS.writeFile("/channel.cdf", readFileSync(path));
    return pyodide.runPython(`parse("/channel.cdf")`);
  };
}
