// `channelbar serve` as a process, with a mail server of its own.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";

export interface ServeOptions {
  program: string;
  /** 0 takes a free one. */
  port: number;
  data: string;
  /** The whole of its environment. */
  env: Record<string, string>;
  /** Takes its warnings and errors. */
  onLog?: (line: string) => void;
}

export interface Serving {
  origin: string;
  process: ChildProcess;
  /** What it printed at the start. */
  greeting: string;
}

export async function runServe({ program, port, data, env, onLog = console.error }: ServeOptions): Promise<Serving> {
  const flags = ["--listen", `127.0.0.1:${port}`, "--data", data, "--log-level", "warn"];
  const child = spawn(program, ["serve", ...flags], { env, cwd: "/", stdio: ["ignore", "pipe", "pipe"] });
  const logged: string[] = [];
  createInterface(child.stderr).on("line", (line) => {
    logged.push(line);
    onLog(line);
  });
  const greeting = await new Promise<string>((resolve, reject) => {
    child.stdout.once("data", (text) => resolve(String(text)));
    child.once("error", reject).once("close", () => reject(new Error(`serve has ended: ${logged.join("\n")}`)));
  });
  return { origin: greeting.match(/running at (\S+)\/ /)?.[1] ?? "", process: child, greeting };
}

/** The keys of the values in a data folder. */
export async function storedKeys(data: string): Promise<string[]> {
  const files = await readdir(join(data, "values"), { recursive: true, withFileTypes: true });
  return files.flatMap((file) => (file.isFile() ? [decodeURIComponent(file.name)] : [])).sort();
}

/** Takes mail by SMTP for as long as the tests run, and gives the SMTP_URL. */
export async function receiveMail(onMail: (message: string) => void): Promise<string> {
  const converse = (socket: Socket) => {
    let message: string[] | undefined;
    socket.on("error", () => {}).write("220 ready\r\n");
    createInterface({ input: socket, crlfDelay: Number.POSITIVE_INFINITY }).on("line", (line) => {
      if (message && line !== ".") return void message.push(line.replace(/^\./, ""));
      if (message) onMail(message.join("\r\n"));
      message = line === "DATA" ? [] : undefined;
      socket.write(message ? "354 go on\r\n" : line === "QUIT" ? "221 bye\r\n" : "250 ok\r\n");
    });
  };
  const server = createServer(converse).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `smtp://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
