// Loads Go programs. The page or worker must have loaded wasm_exec.js, which defines Go.

declare const Go: new () => {
  env: Record<string, string>;
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
};

const GZIP_START = 0x1f;

/** Fetches and compiles a module, by a URL relative to the page. */
export async function compile(url: string): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} could not be loaded: the server answered ${response.status}.`);
  // Streaming needs this media type, which plain file servers often do not know.
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(response.body && (await unpacked(response.body)), { headers }));
}

/** `channelbar publish` writes each module as gzip, since plain file servers would send all of it as it is. */
async function unpacked(body: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<ReadableStream> {
  const [start, whole] = body.tee();
  const reader = start.getReader();
  const { value } = await reader.read();
  void reader.cancel();
  return value?.[0] === GZIP_START ? whole.pipeThrough(new DecompressionStream("gzip")) : whole;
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
