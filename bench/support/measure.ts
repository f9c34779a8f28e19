/** Paired runs, medians and tables, shared by all benchmarks. */

export function median(values: number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** The milliseconds that the work takes. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export interface Results<Name extends string> {
  median(name: Name): number;
  /** The median of a's figure divided by b's in the same round. For times, ratio(peer, ours) is how much faster we are. */
  ratio(a: Name, b: Name): number;
}

/**
 * Runs the contestants in turn, round after round, so that a change in the machine's load hits all alike.
 * Each returns its own figure, which lets it keep set-up and checking out of the time. BENCH_ROUNDS overrides rounds.
 */
export async function paired<Name extends string>(
  contestants: Record<Name, () => number | Promise<number>>,
  { rounds = 5, warmUps = 1 } = {},
): Promise<Results<Name>> {
  const names = Object.keys(contestants) as Name[];
  const figures: Record<Name, number>[] = [];
  for (let round = -warmUps; round < Number(process.env.BENCH_ROUNDS ?? rounds); round++) {
    const row = {} as Record<Name, number>;
    for (const name of round % 2 ? [...names].reverse() : names) row[name] = await contestants[name]();
    if (round >= 0) figures.push(row);
  }
  return {
    median: (name) => median(figures.map((row) => row[name])),
    ratio: (a, b) => median(figures.map((row) => row[a] / row[b])),
  };
}

const rounded = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export const duration = (ms: number) => (ms >= 1000 ? `${rounded(ms / 1000)} s` : `${rounded(ms)} ms`);
export const times = (ratio: number) => `${rounded(ratio)}x`;
export const megabytes = (bytes: number) => `${rounded(bytes / 1e6)} MB`;

export function printTable(title: string, headings: string[], rows: (string | number)[][]): void {
  const line = (cells: (string | number)[]) => `| ${cells.join(" | ")} |`;
  console.log([`\n### ${title}\n`, line(headings), line(headings.map(() => "---")), ...rows.map(line)].join("\n"));
}
