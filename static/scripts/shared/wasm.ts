// Loads Go programs. The page or worker must have loaded wasm_exec.js, which defines Go.

declare const Go: new () => {
  env: Record<string, string>;
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
};

/** Fetches and compiles a module, by a URL relative to the page. */
export async function compile(url: string): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} could not be loaded: the server answered ${response.status}.`);
  // Streaming needs this media type, which plain file servers often do not know.
  return WebAssembly.compileStreaming(new Response(response.body, { headers: { "Content-Type": "application/wasm" } }));
}

/** Runs a Go program until its main blocks; by then it has set whatever globals it offers. */
export async function start(module: WebAssembly.Module, onExit?: () => void): Promise<void> {
  const go = new Go();
  // See "Memory under wasm" in docs/architecture.md.
  go.env = { GODEBUG: "gcstoptheworld=2", GOGC: "400" };
  void go.run(await WebAssembly.instantiate(module, go.importObject)).then(onExit);
}

const started = new Map<string, Promise<void>>();

/** Compiles and starts a program, once. After a failure the next call tries again. */
export function load(url: string): Promise<void> {
  let loading = started.get(url);
  if (!loading) {
    loading = compile(url).then((module) => start(module));
    loading.catch(() => started.delete(url));
    started.set(url, loading);
  }
  return loading;
}
