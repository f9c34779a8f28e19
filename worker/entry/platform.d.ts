declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}

/** Defined by wasm_exec.js. */
declare class Go {
  importObject: { gojs: Record<string, (stackPointer: number) => void> };
  env: Record<string, string>;
  mem: DataView;
  exited?: boolean;
  run(instance: WebAssembly.Instance): Promise<void>;
}

interface Env {
  ASSETS: Fetcher;
  SNAPSHOTS: KVNamespace;
  CHANNELS: DurableObjectNamespace;
  DIRECTORY: DurableObjectNamespace;
  COMPUTE: DurableObjectNamespace;
  READ_LIMIT?: RateLimit;
  WORK_LIMIT?: RateLimit;
  WRITE_LIMIT?: RateLimit;
  MAIL?: SendEmail;
}
